"""Facts, the present profile, and its snapshots."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from storage.ledger.engine import Reader, Transaction
from storage.ledger.memories import Memory
from storage.ledger.paging import Page, Window, page
from storage.ledger.schema import select_for
from storage.ledger.tables.profile import facts, profiles, snapshots


@dataclass(frozen=True, slots=True)
class Profile:
    version: int = 0
    investor_type: str | None = None
    fields: dict[str, Any] = field(default_factory=dict)
    updated_at: datetime | None = None


_CURRENT = select_for(Profile, profiles).where(profiles.c.customer_id == sa.bindparam("customer_id"))
_PROMOTED = sa.select(facts.c.memory_id).where(facts.c.customer_id == sa.bindparam("customer_id"))


def promoted(db: Reader, customer_id: int) -> set[int]:
    """The ids of the memories that are facts."""
    return set(db.execute(_PROMOTED, {"customer_id": customer_id}).scalars())


def add_facts(tx: Transaction, customer_id: int, memories: Sequence[Memory]) -> None:
    if memories:
        rows = [{"customer_id": customer_id, "key": m.key, "value": m.value, "memory_id": m.id} for m in memories]
        tx.execute(facts.insert(), rows)


def drop_facts(tx: Transaction, memory_ids: Collection[int]) -> None:
    if memory_ids:
        tx.execute(facts.delete().where(facts.c.memory_id.in_(memory_ids)))


def current(db: Reader, customer_id: int) -> Profile:
    row = db.execute(_CURRENT, {"customer_id": customer_id}).first()
    return Profile(*row) if row else Profile()


def save(tx: Transaction, customer_id: int, profile: Profile) -> None:
    """Store a new version of the profile, and make it the current snapshot."""
    row = {"customer_id": customer_id, **asdict(profile)}
    if not tx.execute(profiles.update().where(profiles.c.customer_id == customer_id), row).rowcount:
        tx.execute(profiles.insert(), row)
    tx.execute(snapshots.update().where(snapshots.c.current_of == customer_id).values(is_current=False))
    row["created_at"] = row.pop("updated_at")
    tx.execute(snapshots.insert(), {**row, "is_current": True})


def versions(db: Reader, customer_id: int, window: Window) -> Page[Profile]:
    query = select_for(Profile, snapshots, updated_at=snapshots.c.created_at)
    query = query.where(snapshots.c.customer_id == customer_id)
    return page(db, Profile, query, window, snapshots.c.id, newest_first=True)
