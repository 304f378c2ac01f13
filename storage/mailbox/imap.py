"""Reading a folder over IMAP. Nothing on the server is changed, not even a mail's unread mark."""

import imaplib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from storage.errors import Failure
from storage.mailbox import limits, tls
from storage.settings.mail import mail_settings


def mailbox_name(folder: str) -> str:
    return f"{mail_settings().imap_user}@{mail_settings().imap_host}/{folder}"


@contextmanager
def _refusal(code: str) -> Iterator[None]:
    try:
        yield
    except (OSError, imaplib.IMAP4.abort) as error:
        raise Failure(tls.code_of("IMAP", error)) from error
    except imaplib.IMAP4.error as error:
        raise Failure(code) from error


class Folder:
    def __init__(self, client: Any, name: str) -> None:
        self._client = client
        with _refusal("IMAP_FOLDER_REFUSED"):
            self.uid_validity = int(client.select_folder(name, readonly=True)[b"UIDVALIDITY"])

    def uids_after(self, last: int) -> list[int]:
        with _refusal("IMAP_SEARCH_REFUSED"):
            # `n:*` always holds the last mail, however low its UID.
            return sorted(uid for uid in self._client.search(["UID", f"{last + 1}:*"]) if uid > last)

    def fetch(self, uid: int) -> tuple[bytes, bool] | None:
        """A mail and whether it is whole: of one that is too large, only the header. None if it has been deleted."""
        with _refusal("IMAP_FETCH_REFUSED"):
            size = self._client.fetch([uid], ["RFC822.SIZE"]).get(uid, {}).get(b"RFC822.SIZE", 0)
            part = "" if size <= limits.MAIL_BYTES else "HEADER"
            content = self._client.fetch([uid], [f"BODY.PEEK[{part}]"]).get(uid, {}).get(f"BODY[{part}]".encode())
            if content is not None:
                return content, not part
            if uid in self._client.search(["UID", str(uid)]):
                raise Failure("IMAP_FETCH_REFUSED")
        return None


@contextmanager
def opened(folder: str) -> Iterator[Folder]:
    from imapclient import IMAPClient

    config = mail_settings()
    direct = config.imap_security == "tls"
    with _refusal("IMAP_UNAVAILABLE"):
        options = {"ssl": direct, "ssl_context": tls.context(), "timeout": config.mail_timeout_seconds}
        client = IMAPClient(config.imap_host, config.imap_port, **options)
    try:
        with _refusal("IMAP_TLS_REFUSED"):
            if not direct:
                client.starttls(tls.context())
        with _refusal("IMAP_LOGIN_REFUSED"):
            client.login(config.imap_user, config.imap_password and config.imap_password.get_secret_value())
            if client.has_capability("ID"):  # 163.com refuses SELECT to a client that has not named itself.
                client.id_({"name": "keepbook"})
        yield Folder(client, folder)
        with suppress(OSError, imaplib.IMAP4.error):
            client.logout()
    finally:
        with suppress(OSError):
            client.shutdown()
