"""How far each mailbox has been read, and what the mail worker last found in good health."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.dialects.mysql import insert

from storage.ledger.engine import Reader, Transaction
from storage.ledger.schema import NOW, select_for
from storage.ledger.tables.access import api_keys
from storage.ledger.tables.mail import checks, cursors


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


@dataclass(frozen=True, slots=True)
class Check:
    name: str
    error: str | None
    checked_at: datetime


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


def last_checks(db: Reader) -> dict[str, Check]:
    return {row.name: Check(*row) for row in db.execute(select_for(Check, checks))}


def record_check(tx: Transaction, name: str, error: str | None) -> None:
    values = {"error": error, "checked_at": NOW}
    tx.execute(insert(checks).values(name=name, **values).on_duplicate_key_update(values))


def roles_of(db: Reader, staff: str) -> frozenset[str]:
    """The roles of a staff member's keys that are still valid."""
    keys = api_keys.c
    valid = keys.revoked_at.is_(None) & (keys.expires_at.is_(None) | (keys.expires_at > NOW))
    held = db.execute(sa.select(keys.roles).where(keys.subject == staff, keys.kind == "staff", valid)).scalars()
    return frozenset(role for roles in held for role in roles)
