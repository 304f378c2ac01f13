"""Reading and removing stored mail."""

from dataclasses import dataclass

from domain.access import guard, policy
from domain.access.callers import Caller
from domain.errors import NotFound, WrongState
from domain.mail import orders
from storage.ledger import mail_orders, mails
from storage.ledger.engine import Reader, Transaction, reading, transactional
from storage.ledger.mail_orders import Order
from storage.ledger.mails import Attachment, Mail, Summary
from storage.ledger.paging import Page, Window

STATUSES = ("received", "read", "attention", "refused")


@dataclass(frozen=True)
class Opened:
    mail: Mail
    attachments: list[Attachment]
    orders: list[Order]


def _found(db: Reader, caller: Caller, id: int, lock: bool = False) -> Mail:
    guard.require(db, caller, policy.HANDLE_MAIL)
    if (mail := mails.get(db, id, lock)) is None:
        raise NotFound("mail")
    return mail


@reading
def listed(db: Reader, caller: Caller, window: Window, status: str | None = None) -> Page[Summary]:
    guard.require(db, caller, policy.HANDLE_MAIL)
    guard.record(db, caller, "mails.read")
    return mails.listed(db, status, window)


@reading
def opened(db: Reader, caller: Caller, id: int) -> Opened:
    mail = _found(db, caller, id)
    guard.record(db, caller, "mail.read", mail=id)
    return Opened(mail, mails.attachments_of(db, id), mail_orders.of_mail(db, id))


@reading
def download(db: Reader, caller: Caller, id: int, number: int) -> tuple[str, bytes]:
    """An attachment's file name and bytes."""
    _found(db, caller, id)
    if (attachment := next((file for file in mails.attachments_of(db, id) if file.number == number), None)) is None:
        raise NotFound("attachment")
    if (content := mails.content_of(db, id, number)) is None:
        raise WrongState("file_dropped", "The file held secrets, and no order waits for it. Its masked text remains.")
    guard.record(db, caller, "mail.attachment_read", mail=id, attachment=number)
    return attachment.filename, content


@transactional
def acknowledge(tx: Transaction, caller: Caller, id: int) -> None:
    """Take a mail off the list of those that need attention."""
    if _found(tx, caller, id, lock=True).status == "received":
        raise WrongState("mail_unread", "This mail is still being read.")
    mails.update(tx, id, status="read")
    orders.settle_mail(tx, id)
    guard.record(tx, caller, "mail.acknowledged", mail=id)


@transactional
def delete(tx: Transaction, caller: Caller, id: int) -> None:
    """Remove a mail that no customer's erasure would reach."""
    _found(tx, caller, id, lock=True)
    if any(status == "confirmed" for status, _ in mail_orders.states_in(tx, id)):
        raise WrongState("mail_is_evidence", "An order in this mail is confirmed. It goes when its customer is erased.")
    mail_orders.remove_unconfirmed(tx, id)
    mails.remove(tx, id)
    guard.record(tx, caller, "mail.deleted", mail=id)
