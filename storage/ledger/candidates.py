"""Candidates that await an admin, across customers."""

from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from storage.ledger.engine import Reader
from storage.ledger.memories import Memory
from storage.ledger.paging import Page, Window, page
from storage.ledger.schema import select_for, unexpired
from storage.ledger.tables.access import customers
from storage.ledger.tables.memory import memories


@dataclass(frozen=True, slots=True)
class Verified(Memory):
    customer_ref: str
    confirmed_at: datetime


def verified(db: Reader, window: Window) -> Page[Verified]:
    query = select_for(Verified, memories, customer_ref=customers.c.ref).join_from(memories, customers)
    query = query.where(memories.c.status == "verified", unexpired(memories.c.expires_at))
    return page(db, Verified, query, window, memories.c.id)


def confirming_issuer(db: Reader, id: int) -> str | None:
    """Who issued the key that confirmed a candidate."""
    return db.execute(sa.select(memories.c.confirming_issuer).where(memories.c.id == id)).scalar()
