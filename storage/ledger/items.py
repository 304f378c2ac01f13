"""A customer's active memories as Mem0's API and LangGraph's store see them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from storage.ledger.engine import Reader, Transaction
from storage.ledger.schema import select_for, unexpired
from storage.ledger.tables.access import customers
from storage.ledger.tables.conversations import messages
from storage.ledger.tables.items import items
from storage.ledger.tables.memory import evidence, memories

MESSAGE_PREFIX = "mem0-"  # Of the id of each message that came through Mem0's API.
SCOPES = ("agent_id", "app_id", "run_id")


@dataclass(frozen=True, slots=True)
class Entry:
    """An active memory, with its item if it has one. Without one, `space` is None."""

    memory_id: int
    customer: str
    key: str
    content: str
    expires_at: datetime | None
    space: str | None
    agent_id: str | None
    app_id: str | None
    run_id: str | None
    role: str | None
    namespace: str | None
    name: str | None
    data: dict[str, Any] | None
    searchable: bool | None
    created_at: datetime
    updated_at: datetime
    superseded: bool  # A memory that was drawn from the same message has been replaced since.


_m, _cited, _sibling, _other = memories.c, evidence.alias(), evidence.alias(), memories.alias()
_IS_ACTIVE = _m.active_key.is_not(None) & unexpired(_m.expires_at)
_OWN = _m.customer_id == sa.bindparam("customer_id")
_ITS_ITEM = (items.c.customer_id == _m.customer_id) & (items.c.key == _m.key)
_SUPERSEDED = sa.exists().where(
    _cited.c.memory_id == _m.id,
    _cited.c.said_at == _m.last_said_at,
    _sibling.c.message_id == _cited.c.message_id,
    _other.c.id == _sibling.c.memory_id,
    _other.c.status == "superseded",
)
# A memory drawn only from messages that are items themselves would show the same words twice.
_STANDS_ALONE = (
    sa.select(evidence.c.id)
    .outerjoin(messages)
    .where(evidence.c.memory_id == _m.id, ~sa.func.coalesce(messages.c.ref, "").startswith(MESSAGE_PREFIX))
    .exists()
)
_ENTRIES = (
    select_for(
        Entry,
        items,
        memory_id=_m.id,
        customer=customers.c.ref,
        key=_m.key,
        content=_m.content,
        expires_at=_m.expires_at,
        created_at=sa.func.coalesce(items.c.created_at, _m.valid_from),
        updated_at=sa.func.coalesce(items.c.updated_at, _m.last_said_at),
        superseded=_SUPERSEDED,
    )
    .select_from(memories.join(customers).outerjoin(items, _ITS_ITEM))
    .where(_OWN, _IS_ACTIVE, items.c.id.is_not(None) | _STANDS_ALONE)
)
_BY_IDS = _ENTRIES.where(_m.id.in_(sa.bindparam("ids")))
_BY_KEY = _ENTRIES.where(_m.active_key == sa.bindparam("key"))
_STAMPS = sa.select(_m.id, _m.evidence_count).where(_OWN, _IS_ACTIVE).order_by(_m.id)
_KEY_AT = sa.select(items.c.key).where(
    items.c.customer_id == sa.bindparam("customer_id"), items.c.address == sa.bindparam("address")
)
_KEEP_VECTOR = memories.update().where(
    _m.id == sa.bindparam("memory_id"), _m.status == "active", _m.content == sa.bindparam("embedded")
)


def entries(db: Reader, customer_id: int, ids: Sequence[int] | None = None) -> list[Entry]:
    rows = db.execute(_ENTRIES if ids is None else _BY_IDS, {"customer_id": customer_id, "ids": ids})
    return [Entry(*row) for row in rows]


def under(db: Reader, customer_id: int, prefix: str) -> list[Entry]:
    query = _ENTRIES.where(items.c.namespace.startswith(prefix, autoescape=True))
    return [Entry(*row) for row in db.execute(query, {"customer_id": customer_id})]


def get(db: Reader, customer_id: int, key: str) -> Entry | None:
    row = db.execute(_BY_KEY, {"customer_id": customer_id, "key": key}).first()
    return Entry(*row) if row else None


def key_at(db: Reader, customer_id: int, address: bytes) -> str | None:
    return db.execute(_KEY_AT, {"customer_id": customer_id, "address": address}).scalar()


def holders(db: Reader, key: str) -> list[str]:
    """The customers who have an item under a key. There are several only if an export was imported under a new id."""
    query = sa.select(customers.c.ref).join_from(items, customers).where(items.c.key == key, items.c.space == "mem0")
    return list(db.execute(query.order_by(items.c.id)).scalars())


def place_of(db: Reader, memory_id: int) -> tuple[str, str] | None:
    """A memory's customer and key."""
    row = db.execute(
        sa.select(customers.c.ref, _m.key).join_from(memories, customers).where(_m.id == memory_id)
    ).first()
    return (row[0], row[1]) if row else None


def _owners(db: Reader, condition: sa.ColumnElement[bool], limit: int) -> list[str]:
    query = sa.select(customers.c.ref).join_from(items, customers).where(condition).distinct()
    return list(db.execute(query.limit(limit)).scalars())


def owners_with(db: Reader, scope: str, value: str | None, limit: int) -> list[str]:
    """The customers who have a Mem0 item with this agent, app or run. With None, any such item will do."""
    return _owners(db, items.c.space == "mem0" if value is None else items.c[scope] == value, limit)


def owners_under(db: Reader, prefix: str, limit: int) -> list[str]:
    return _owners(db, items.c.namespace.startswith(prefix, autoescape=True), limit)


def namespaces(db: Reader, customer_id: int | None, prefix: str) -> list[str]:
    query = sa.select(items.c.namespace).where(items.c.namespace.startswith(prefix, autoescape=True)).distinct()
    return list(db.execute(query if customer_id is None else query.where(items.c.customer_id == customer_id)).scalars())


def totals(db: Reader, customer_id: int | None, scope: str) -> list[tuple[str, int, datetime, datetime]]:
    """For each user, agent, app or run: its name, its number of Mem0 items, and their first and last change."""
    name = customers.c.ref if scope == "user_id" else items.c[scope]
    query = sa.select(name, sa.func.count(), sa.func.min(items.c.created_at), sa.func.max(items.c.updated_at))
    query = query.join_from(items, customers).where(items.c.space == "mem0", name.is_not(None))
    if customer_id is not None:
        query = query.where(items.c.customer_id == customer_id)
    return [(row[0], row[1], row[2], row[3]) for row in db.execute(query.group_by(name).order_by(name))]


def add(tx: Transaction, customer_id: int, key: str, columns: Mapping[str, Any]) -> None:
    tx.execute(items.insert(), {"customer_id": customer_id, "key": key, **columns})


def change(tx: Transaction, customer_id: int, key: str, columns: Mapping[str, Any]) -> None:
    tx.execute(items.update().where(items.c.customer_id == customer_id, items.c.key == key).values(**columns))


def remove(tx: Transaction, customer_id: int, keys: Collection[str]) -> int:
    return tx.execute(items.delete().where(items.c.customer_id == customer_id, items.c.key.in_(keys))).rowcount


def versions_with(db: Reader, customer_id: int, confidence: float) -> list[tuple[str, str]]:
    """The key and text of each version of an item that has this confidence."""
    query = sa.select(_m.key, _m.content).join_from(items, memories, _ITS_ITEM)
    rows = db.execute(query.where(items.c.customer_id == customer_id, _m.confidence == confidence))
    return [(key, content) for key, content in rows]


def message_ids(db: Reader, conversation_id: int, refs: Sequence[str]) -> dict[str, int]:
    query = sa.select(messages.c.ref, messages.c.id).where(messages.c.conversation_id == conversation_id)
    return dict(db.execute(query.where(messages.c.ref.in_(refs))).all())


def drawn_only_from(db: Reader, customer_id: int, keys: Collection[str]) -> list[int]:
    """The active memories that have no evidence but the messages behind the notes with these keys."""
    behind = sa.exists().where(
        _cited.c.customer_id == customer_id, _cited.c.key.in_(keys), _cited.c.message_id == evidence.c.message_id
    )
    query = sa.select(_m.id).join_from(memories, evidence).where(_m.customer_id == customer_id, _IS_ACTIVE)
    return list(db.execute(query.group_by(_m.id).having(sa.func.min(behind) == 1)).scalars())


def notes_citing(db: Reader, customer_id: int, message_ids: Collection[int]) -> list[tuple[int, Any, bool]]:
    """The active notes that keep any of these messages whole: each one's id and details, and if it is superseded."""
    citing = sa.select(evidence.c.memory_id).where(evidence.c.message_id.in_(message_ids))
    query = sa.select(_m.id, _m.details, _SUPERSEDED).join_from(memories, items, _ITS_ITEM)
    rows = db.execute(query.where(_OWN, _IS_ACTIVE, _m.id.in_(citing)), {"customer_id": customer_id})
    return [(id, details, bool(superseded)) for id, details, superseded in rows]


def stamps(db: Reader, customer_id: int) -> list[tuple[int, int]]:
    """Each active memory's id and count of evidence. While both stay the same, so does its text."""
    return [(id, count) for id, count in db.execute(_STAMPS, {"customer_id": customer_id})]


def texts(db: Reader, ids: Sequence[int], model: str) -> list[tuple[int, str, str, bytes | None]]:
    """The id, key, text and vector of each memory. A vector of another model is left out."""
    query = sa.select(_m.id, _m.key, _m.content, sa.case((_m.vector_model == model, _m.vector))).where(_m.id.in_(ids))
    return [(id, key, content, vector) for id, key, content, vector in db.execute(query)]


def keep_vectors(tx: Transaction, made: Sequence[tuple[int, str, bytes]], model: str) -> None:
    """Store vectors, each with its memory's id and the text that it was made from, unless that has changed."""
    if made:
        rows = [{"memory_id": id, "embedded": text, "vector": v, "vector_model": model} for id, text, v in made]
        tx.execute(_KEEP_VECTOR, rows)
