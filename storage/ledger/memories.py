"""Memories, one row a version, with their evidence and conflicts."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from storage.ledger.engine import Reader, Transaction
from storage.ledger.paging import Page, Window, page
from storage.ledger.schema import NOW, select_for, unexpired
from storage.ledger.tables.conversations import conversations, messages
from storage.ledger.tables.memory import conflicts, evidence, memories


@dataclass(frozen=True, slots=True)
class Memory:
    id: int
    key: str
    value: Any
    details: dict[str, Any]
    content: str
    confidence: float
    status: str
    version: int
    evidence_count: int
    valid_from: datetime
    valid_to: datetime | None
    last_said_at: datetime
    expires_at: datetime | None


@dataclass(frozen=True, slots=True)
class Evidence:
    """One statement that a key has a value. Until it is stored, `id` and `memory_id` are None."""

    key: str
    value: Any
    details: dict[str, Any]
    quote: str
    confidence: float
    said_at: datetime
    expires_at: datetime | None
    source: str
    source_id: str
    message_id: int | None = None
    id: int | None = None
    memory_id: int | None = None


@dataclass(frozen=True, slots=True)
class Citation:
    """Evidence as a reader sees it, under the caller's own ids."""

    memory_id: int
    source: str
    source_id: str
    quote: str
    confidence: float
    said_at: datetime
    message_ref: str | None
    conversation_ref: str | None


@dataclass(frozen=True, slots=True)
class Conflict:
    key: str
    old_memory_id: int
    new_memory_id: int
    created_at: datetime


# A memory is expired from the moment its time passes, whether or not the job that records it has run.
_LAPSED = (memories.c.status == "active") & (memories.c.expires_at <= NOW)
_STATUS = sa.case((_LAPSED, "expired"), else_=memories.c.status)
_ALL = select_for(Memory, memories, status=_STATUS).where(memories.c.status != "invalidated")
_OWN = memories.c.customer_id == sa.bindparam("customer_id")
_IS_ACTIVE = memories.c.active_key.is_not(None) & unexpired(memories.c.expires_at)
_ACTIVE = _ALL.where(_OWN, _IS_ACTIVE).order_by(memories.c.id)
_OF_KEYS = _ALL.where(_OWN, memories.c.key.in_(sa.bindparam("keys"))).order_by(memories.c.version, memories.c.id)
_EVIDENCE = (
    select_for(Evidence, evidence, value=memories.c.value)
    .join_from(evidence, memories)
    .where(evidence.c.customer_id == sa.bindparam("customer_id"))
)
_EVIDENCE_OF_KEY = _EVIDENCE.where(evidence.c.key == sa.bindparam("key"))
_UPDATE = memories.update().where(memories.c.id == sa.bindparam("memory_id"))
_EVIDENCE_COLUMNS = [name for name in Evidence.__slots__ if name not in ("value", "id")]


def active(db: Reader, customer_id: int) -> list[Memory]:
    return [Memory(*row) for row in db.execute(_ACTIVE, {"customer_id": customer_id})]


def get(db: Reader, customer_id: int, id: int) -> Memory | None:
    row = db.execute(_ALL.where(_OWN, memories.c.id == id), {"customer_id": customer_id}).first()
    return Memory(*row) if row else None


def listed(db: Reader, customer_id: int, statuses: Collection[str], window: Window) -> Page[Memory]:
    query = _ALL.where(memories.c.customer_id == customer_id, _STATUS.in_(statuses))
    return page(db, Memory, query, window, memories.c.id)


def held_at(db: Reader, customer_id: int, time: datetime, statuses: Collection[str], window: Window) -> Page[Memory]:
    """The versions that stood at a past time, by when they were said."""
    ends = (end.is_(None) | (end > time) for end in (memories.c.valid_to, memories.c.expires_at))
    query = _ALL.where(memories.c.customer_id == customer_id, memories.c.status.in_(statuses))
    return page(db, Memory, query.where(memories.c.valid_from <= time, *ends), window, memories.c.id)


def versions(db: Reader, customer_id: int, *keys: str) -> list[Memory]:
    return [Memory(*row) for row in db.execute(_OF_KEYS, {"customer_id": customer_id, "keys": keys})]


def evidence_for(db: Reader, customer_id: int, key: str) -> list[Evidence]:
    return [Evidence(*row) for row in db.execute(_EVIDENCE_OF_KEY, {"customer_id": customer_id, "key": key})]


def evidence_outside_messages(db: Reader, customer_id: int) -> list[Evidence]:
    query = _EVIDENCE.where(evidence.c.message_id.is_(None))
    return [Evidence(*row) for row in db.execute(query, {"customer_id": customer_id})]


def raise_confidence(tx: Transaction, memory_id: int, floor: float) -> None:
    doubted = evidence.update().where(evidence.c.memory_id == memory_id, evidence.c.confidence < floor)
    tx.execute(doubted.values(confidence=floor))


def citations(db: Reader, memory_ids: Sequence[int]) -> list[Citation]:
    query = select_for(Citation, evidence, message_ref=messages.c.ref, conversation_ref=conversations.c.ref)
    query = query.select_from(evidence.outerjoin(messages).outerjoin(conversations))
    query = query.where(evidence.c.memory_id.in_(memory_ids)).order_by(evidence.c.said_at, evidence.c.id)
    return [Citation(*row) for row in db.execute(query)]


def add(tx: Transaction, customer_id: int, state: Mapping[str, Any]) -> int:
    return tx.execute(memories.insert(), {"customer_id": customer_id, **state}).lastrowid


def change(tx: Transaction, id: int, changes: Mapping[str, Any]) -> None:
    stale_vector = {"vector": None, "vector_model": None} if "content" in changes else {}
    tx.execute(_UPDATE, {"memory_id": id, **changes, **stale_vector})


def attach(tx: Transaction, customer_id: int, memory_id: int, items: Sequence[Evidence]) -> None:
    """Make `items` evidence for a memory: store the new ones, and move those that another version had."""
    owner = {"customer_id": customer_id, "memory_id": memory_id}
    if new := [item for item in items if item.id is None]:
        tx.execute(
            evidence.insert(), [{name: getattr(item, name) for name in _EVIDENCE_COLUMNS} | owner for item in new]
        )
    if moved := [item.id for item in items if item.id is not None and item.memory_id != memory_id]:
        tx.execute(evidence.update().where(evidence.c.id.in_(moved)).values(memory_id=memory_id))


def conflicts_of(db: Reader, customer_id: int, *keys: str) -> list[Conflict]:
    query = select_for(Conflict, conflicts).where(conflicts.c.customer_id == customer_id, conflicts.c.key.in_(keys))
    return [Conflict(*row) for row in db.execute(query.order_by(conflicts.c.id))]


def set_conflicts(tx: Transaction, customer_id: int, key: str, pairs: set[tuple[int, int]]) -> None:
    """Make the key's conflict rows the given (old, new) pairs, keeping those that already stand."""
    stored = {(c.old_memory_id, c.new_memory_id) for c in conflicts_of(tx, customer_id, key)}
    if outdated := stored - pairs:
        tx.execute(conflicts.delete().where(conflicts.c.new_memory_id.in_([new for _, new in outdated])))
    for old, new in sorted(pairs - stored):
        row = {"customer_id": customer_id, "key": key, "old_memory_id": old, "new_memory_id": new}
        tx.execute(conflicts.insert(), row)


def vectors(db: Reader, ids: Sequence[int], model: str) -> dict[int, bytes]:
    query = sa.select(memories.c.id, memories.c.vector).where(memories.c.id.in_(ids), memories.c.vector_model == model)
    return dict(db.execute(query).all())


def keep_vector(tx: Transaction, memory: Memory, vector: bytes, model: str) -> None:
    """Store a memory's vector, unless the memory changed while it was being embedded."""
    unchanged = _UPDATE.where(memories.c.status == "active", memories.c.content == memory.content)
    tx.execute(unchanged, {"memory_id": memory.id, "vector": vector, "vector_model": model})


def remove(tx: Transaction, ids: Collection[int]) -> None:
    """Remove versions that have no evidence left."""
    if ids:
        tx.execute(memories.delete().where(memories.c.id.in_(ids)))


def owners_of_lapsed(db: Reader, limit: int) -> list[int]:
    """The customer of each memory that has run out and is still stored as active."""
    return list(db.execute(sa.select(memories.c.customer_id).where(_LAPSED).limit(limit)).scalars())


def mark_lapsed(tx: Transaction, customer_id: int) -> list[int]:
    ids = list(tx.execute(sa.select(memories.c.id).where(_OWN, _LAPSED), {"customer_id": customer_id}).scalars())
    tx.execute(memories.update().where(memories.c.id.in_(ids)).values(status="expired"))
    return ids


def owners_with_active(db: Reader, among: Sequence[int], page_size: int = 1000) -> list[int]:
    owners = sa.select(memories.c.customer_id).where(memories.c.active_key.is_not(None)).distinct()
    pages = (list(among[start : start + page_size]) for start in range(0, len(among), page_size))
    return [id for ids in pages for id in db.execute(owners.where(memories.c.customer_id.in_(ids))).scalars()]
