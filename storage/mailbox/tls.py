"""Verified TLS, which neither imaplib nor smtplib gives by default."""

import ssl

from storage.settings.mail import mail_settings


def context() -> ssl.SSLContext:
    return ssl.create_default_context(cafile=mail_settings().mail_ca_file)


def code_of(protocol: str, error: Exception) -> str:
    """A fixed word for a failed connection: a server's own reply may quote an address."""
    untrusted = isinstance(error, ssl.SSLCertVerificationError)
    return f"{protocol}_CERTIFICATE_UNTRUSTED" if untrusted else f"{protocol}_UNAVAILABLE"
