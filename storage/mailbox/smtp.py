"""Sending over SMTP, with failures sorted by what may safely be done next."""

import smtplib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from email import policy
from email.header import Header
from email.message import EmailMessage
from email.utils import formatdate

from storage.errors import Failure
from storage.mailbox import tls
from storage.settings.mail import Account, mail_settings


class AccountDown(Failure):
    """Nothing was sent, and another account may work."""


class Deferred(Failure):
    """Nothing was sent, and the server asks for another try later."""


class Final(Failure):
    """The server refused for good, or the mail may have gone out. Only a person sends it again."""


def _compose(sender: str, recipient: str, subject: str, body: str, token: str) -> bytes:
    message = EmailMessage(policy.SMTP)
    message["From"], message["To"] = sender, recipient
    message["Date"], message["Auto-Submitted"] = formatdate(usegmt=True), "auto-generated"
    message["Message-ID"] = f"<{token}@{sender.partition('@')[2]}>"
    message.set_content(body, cte="base64")
    # Always encoded, and by hand: the policy would decode a subject that looks encoded, line breaks and all.
    encoded = Header(" ".join(subject.split()), "utf-8", header_name="Subject").encode(linesep="\r\n")
    return f"Subject: {encoded}\r\n".encode() + message.as_bytes()


def _check(reply: tuple[int, bytes], code: str) -> None:
    if not 200 <= reply[0] < 300:
        raise Deferred("SMTP_DEFERRED") if 400 <= reply[0] < 500 else Final(code)


class Connection:
    def __init__(self, client: smtplib.SMTP, sender: str) -> None:
        self._client, self._sender = client, sender

    def send(self, recipient: str, subject: str, body: str, token: str) -> None:
        content = _compose(self._sender, recipient, subject, body, token)
        try:
            self._client.rset()
            if self._client.mail(self._sender)[0] != 250:
                raise AccountDown("SMTP_SENDER_REFUSED")
            _check(self._client.rcpt(recipient), "SMTP_RECIPIENT_REFUSED")
        except OSError as error:
            raise AccountDown("SMTP_UNAVAILABLE") from error
        try:
            reply = self._client.data(content)
        except smtplib.SMTPDataError as error:
            reply = error.smtp_code, b""
        except OSError as error:
            raise Final("DELIVERY_UNKNOWN") from error
        _check(reply, "SMTP_MESSAGE_REFUSED")


@contextmanager
def _setting_up() -> Iterator[None]:
    try:
        yield
    except (smtplib.SMTPAuthenticationError, UnicodeError) as error:
        raise AccountDown("SMTP_LOGIN_REFUSED") from error
    except OSError as error:  # smtplib's own errors are among these.
        raise AccountDown(tls.code_of("SMTP", error)) from error


@contextmanager
def connected(account: Account) -> Iterator[Connection]:
    """Connect and log in, which is also an account's health check."""
    if not (account.host and account.sender):
        raise AccountDown("SMTP_SENDER_NOT_SET")
    timeout = mail_settings().mail_timeout_seconds
    with _setting_up():
        client = (
            smtplib.SMTP_SSL(account.host, account.port or 465, timeout=timeout, context=tls.context())
            if account.security == "tls"
            else smtplib.SMTP(account.host, account.port or 587, timeout=timeout)
        )
    with closing(client):
        with _setting_up():
            if account.security == "starttls":
                client.starttls(context=tls.context())
            client.ehlo()
            if account.user:
                client.login(account.user, account.password.get_secret_value())
        yield Connection(client, account.sender)
        with suppress(OSError):
            client.quit()
