"""Facts, the present profile, and its snapshots."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from storage.ledger.engine import Reader, Transaction
from storage.ledger.memories import Memory
from storage.ledger.paging import Page, Window, page
from storage.ledger.schema import NOW, select_for
from storage.ledger.tables.profile import facts, profiles, snapshots


@dataclass(frozen=True, slots=True)
class Profile:
    version: int = 0
    investor_type: str | None = None
    fields: dict[str, Any] = field(default_factory=dict)
    updated_at: datetime | None = None
    assessment_expires_at: datetime | None = None


_OWN = profiles.c.customer_id == sa.bindparam("customer_id")
_STORED = select_for(Profile, profiles).where(_OWN)
# An investor type goes the moment its assessment expires, whether or not the job that records it has run.
_IN_FORCE = sa.case((profiles.c.assessment_expires_at > NOW, profiles.c.investor_type))
_CURRENT = select_for(Profile, profiles, investor_type=_IN_FORCE).where(_OWN)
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


def stored(db: Reader, customer_id: int) -> Profile:
    """The profile as its last snapshot has it."""
    row = db.execute(_STORED, {"customer_id": customer_id}).first()
    return Profile(*row) if row else Profile()


def lapsed(db: Reader, investor_types: Collection[str], limit: int) -> list[int]:
    """Customers whose stored profile still shows the type of an assessment that has expired."""
    query = sa.select(profiles.c.customer_id).where(profiles.c.investor_type.in_(investor_types))
    return list(db.execute(query.where(profiles.c.assessment_expires_at <= NOW).limit(limit)).scalars())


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
