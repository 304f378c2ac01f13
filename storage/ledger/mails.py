"""Mails and their attachments."""

from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.dialects.mysql import insert

from storage.ledger.engine import Reader, Transaction
from storage.ledger.paging import Page, Window, page
from storage.ledger.schema import select_for
from storage.ledger.tables.mail import attachments, digests, mails


@dataclass(frozen=True, slots=True)
class Summary:
    id: int
    status: str
    problem: str | None
    subject: str
    sender: str
    sender_name: str
    sent_at: datetime | None
    created_at: datetime


@dataclass(frozen=True, slots=True)
class Mail(Summary):
    text: str
    cursor_id: int | None
    uid: int | None


@dataclass(frozen=True, slots=True)
class Attachment:
    number: int
    filename: str
    media_type: str
    size: int
    text: str | None
    problem: str | None
    holds_secrets: bool
    kept: bool


def reserve(tx: Transaction, digest: bytes) -> tuple[bool, int | None]:
    """Whether this digest is new. If not, the mail that has it, unless that was removed. Waits for a rival's commit."""
    # The digest has a fixed length, so IGNORE has nothing to truncate.
    if tx.execute(insert(digests).prefix_with("IGNORE"), {"digest": digest}).rowcount:
        return True, None
    return False, tx.execute(sa.select(digests.c.mail_id).where(digests.c.digest == digest)).scalar()


def add(tx: Transaction, digest: bytes, **row: object) -> int:
    id: int = tx.execute(mails.insert(), row).lastrowid
    tx.execute(digests.update().where(digests.c.digest == digest).values(mail_id=id))
    return id


def get(db: Reader, id: int | None, lock: bool = False) -> Mail | None:
    query = select_for(Mail, mails).where(mails.c.id == id)
    row = db.execute(query.with_for_update() if lock else query).first()
    return Mail(*row) if row else None


def listed(db: Reader, status: str | None, window: Window) -> Page[Summary]:
    query = select_for(Summary, mails)
    query = query.where(mails.c.status == status) if status else query
    return page(db, Summary, query, window, mails.c.id, newest_first=True)


def update(tx: Transaction, id: int, **values: object) -> None:
    tx.execute(mails.update().where(mails.c.id == id).values(values))


def remove(tx: Transaction, id: int) -> None:
    tx.execute(mails.delete().where(mails.c.id == id))


def link(tx: Transaction, id: int, customer_id: int | None) -> None:
    update(tx, id, customer_id=customer_id)
    tx.execute(attachments.update().where(attachments.c.mail_id == id).values(customer_id=customer_id))


def add_attachment(tx: Transaction, mail_id: int, number: int, **row: object) -> None:
    tx.execute(attachments.insert(), {"mail_id": mail_id, "number": number, **row})


def _one(mail_id: int, number: int) -> sa.ColumnElement[bool]:
    return (attachments.c.mail_id == mail_id) & (attachments.c.number == number)


def update_attachment(tx: Transaction, mail_id: int, number: int, **values: object) -> None:
    tx.execute(attachments.update().where(_one(mail_id, number)).values(values))


def attachments_of(db: Reader, mail_id: int) -> list[Attachment]:
    query = select_for(Attachment, attachments, kept=attachments.c.content.is_not(None))
    return [Attachment(*row) for row in db.execute(query.where(attachments.c.mail_id == mail_id).order_by("number"))]


def content_of(db: Reader, mail_id: int, number: int) -> bytes | None:
    return db.execute(sa.select(attachments.c.content).where(_one(mail_id, number))).scalar()


def drop_secret_files(tx: Transaction, mail_id: int) -> None:
    tx.execute(
        attachments.update().where(attachments.c.mail_id == mail_id, attachments.c.holds_secrets).values(content=None)
    )
