"""What the mail gates rest on: the last health checks, and the roles of whoever fetches."""

from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.dialects.mysql import insert

from storage.ledger.engine import Reader, Transaction
from storage.ledger.schema import NOW, select_for
from storage.ledger.tables.access import api_keys
from storage.ledger.tables.mail import checks


@dataclass(frozen=True, slots=True)
class Check:
    name: str
    error: str | None
    checked_at: datetime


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
