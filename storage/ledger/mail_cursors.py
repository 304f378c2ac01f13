"""How far each mailbox has been read."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy.dialects.mysql import insert

from storage.ledger.engine import Reader, Transaction
from storage.ledger.schema import select_for
from storage.ledger.tables.mail import cursors


@dataclass(frozen=True, slots=True)
class Cursor:
    id: int
    mailbox: str
    status: str
    uid_validity: int
    last_uid: int
    trying_uid: int | None
    tries: int
    error: str | None
    fetched_at: datetime | None


_CURSORS = select_for(Cursor, cursors)


def named(db: Reader, mailboxes: Collection[str]) -> list[Cursor]:
    return [Cursor(*row) for row in db.execute(_CURSORS.where(cursors.c.mailbox.in_(mailboxes)).order_by(cursors.c.id))]


def ensure(tx: Transaction, mailbox: str) -> Cursor:
    if not named(tx, [mailbox]):
        tx.execute(insert(cursors).on_duplicate_key_update(id=cursors.c.id), {"mailbox": mailbox})
    return named(tx, [mailbox])[0]


def lock(tx: Transaction, id: int) -> Cursor | None:
    row = tx.execute(_CURSORS.where(cursors.c.id == id).with_for_update()).first()
    return Cursor(*row) if row else None


def update(tx: Transaction, id: int, **values: object) -> None:
    tx.execute(cursors.update().where(cursors.c.id == id).values(values))


def move_past(tx: Transaction, id: int, uid: int) -> None:
    update(tx, id, status="ok", last_uid=uid, trying_uid=None, tries=0, error=None)
