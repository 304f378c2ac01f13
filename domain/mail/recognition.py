"""The work of the mail queue: read a mail's attachments, and find its orders."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from typing import Any

from domain.mail import files, orders
from domain.mail.reading import orders as rules
from domain.mail.reading.flags import Flag
from domain.mail.reading.masking import masked
from storage.ledger import mail_orders, mails
from storage.ledger.engine import Transaction
from storage.ledger.mails import Attachment, Mail
from storage.ledger.outbox import Event, Outcome
from storage.mailbox import limits
from storage.mailbox.limits import Unreadable
from storage.settings import settings


@dataclass(frozen=True)
class ReadFile:
    source: rules.Source
    problem: str | None = None
    holds_secrets: bool = False

    @property
    def is_missed(self) -> bool:
        """A logo without words is no loss."""
        return self.problem not in (None, "no_text")


def read_files(attachments: list[Attachment], content_of: Callable[[int], bytes | None]) -> Iterator[ReadFile]:
    """One file that cannot be read does not keep the others from it."""
    from storage.mailbox.scans import Pages

    pages, room = Pages(), limits.CHARACTERS
    for file in attachments:
        if file.text is not None:
            yield ReadFile(rules.Source(file.text, file.number), file.problem, file.holds_secrets)
            continue
        try:
            reading = files.recognised(file.filename, content_of(file.number) or b"", pages)
            limits.check(len(reading.text), room, "too_much_text")
        except Unreadable as refusal:
            yield ReadFile(rules.Source("", file.number), refusal.code)
        else:
            text, room = masked(reading.text), room - len(reading.text)
            yield ReadFile(rules.Source(text, file.number, reading.unsure), holds_secrets=text != reading.text)


def _orders_in(mail: Mail, read: list[ReadFile]) -> list[dict[str, Any]]:
    sent = mail.sent_at.astimezone(settings().timezone).date() if mail.sent_at else None
    found = rules.read(rules.Source(f"{mail.subject}\n\n{mail.text}"), [file.source for file in read], sent)
    missed = [Flag(None, "unread_attachment")] if any(file.is_missed for file in read) else []
    return [asdict(rules.Order(order.fields, order.flags + missed)) | {"mail_id": mail.id} for order in found]


def read(tx: Transaction, event: Event) -> Outcome:
    if (mail := mails.get(tx, event.payload["mail"])) is None or mail.status != "received":
        return {"result": "dropped"}
    id = mail.id
    read = list(read_files(mails.attachments_of(tx, id), lambda number: mails.content_of(tx, id, number)))
    try:
        found, problem = _orders_in(mail, read), next((file.problem for file in read if file.is_missed), None)
        problem = problem or (None if found else "no_order")
    except Unreadable as refusal:
        found, problem = [], refusal.code
    # The slow work held no lock, so the mail may have been deleted or read meanwhile.
    if (mail := mails.get(tx, id, lock=True)) is None or mail.status != "received":
        return {"result": "dropped"}
    for number, file in enumerate(read, 1):
        values = {"text": file.source.text, "problem": file.problem, "holds_secrets": file.holds_secrets}
        mails.update_attachment(tx, id, number, **values)
    mail_orders.add_many(tx, orders.checked(tx, found))
    mails.update(tx, id, status="attention" if problem else "read", problem=problem)
    return {"result": "read", "orders": len(found)}
