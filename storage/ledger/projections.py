"""What the projections should hold, for pages of customers."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.mysql import insert

from storage.ledger.engine import Reader, Transaction
from storage.ledger.outbox import EventType
from storage.ledger.schema import select_for, unexpired
from storage.ledger.tables.conversations import messages
from storage.ledger.tables.delivery import receipts
from storage.ledger.tables.memory import memories
from storage.ledger.tables.projections import cursors


@dataclass(frozen=True, slots=True)
class Projected:
    id: int
    customer_id: int
    key: str
    value: Any
    vector_model: str | None


def active_memories(db: Reader, customer_ids: Collection[int], prefixes: Collection[str] = ("",)) -> list[Projected]:
    m = memories.c
    query = select_for(Projected, memories).where(m.customer_id.in_(customer_ids))
    query = query.where(sa.or_(*map(m.active_key.startswith, prefixes)), unexpired(m.expires_at))
    return [Projected(*row) for row in db.execute(query)]


def messages_to_index(db: Reader, model: str, after: int, limit: int) -> list[int]:
    m = messages.c
    query = sa.select(m.id).where(m.id > after, m.searchable, m.vector_model.is_distinct_from(model))
    return list(db.execute(query.order_by(m.id).limit(limit)).scalars())


def cursor(db: Reader, name: str) -> int:
    return db.execute(sa.select(cursors.c.position).where(cursors.c.name == name)).scalar() or 0


def move_cursor(tx: Transaction, name: str, position: int) -> None:
    tx.execute(insert(cursors).values(name=name, position=position).on_duplicate_key_update(position=position))


def drop_waiting(tx: Transaction, kind: EventType, before: datetime, limit: int) -> int:
    """Remove old pending events, except the steps of permanent receipts. Returns how many went."""
    t = kind.table
    permanent = sa.exists().where(receipts.c.id == t.c.receipt, receipts.c.permanent)
    old = sa.select(t.c.id).where(t.c.status == "pending", t.c.event_type == kind.name, t.c.due_at < before, ~permanent)
    ids = tx.execute(old.limit(limit)).scalars().all()
    return tx.execute(t.delete().where(t.c.id.in_(ids))).rowcount
