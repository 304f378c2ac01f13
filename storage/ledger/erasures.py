"""Erasures under way and done, and the tombstones that they leave."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.mysql import insert

from storage.ledger.engine import Reader, Transaction
from storage.ledger.paging import Page, Window, page
from storage.ledger.schema import NOW, select_for
from storage.ledger.tables.access import customers
from storage.ledger.tables.delivery import domain_events
from storage.ledger.tables.forgetting import erasures, tombstones


@dataclass(frozen=True, slots=True)
class Record:
    id: int
    customer_id: int
    receipt: str
    mode: str
    scope: str
    results: dict[str, str]
    finished: bool


@dataclass(frozen=True, slots=True)
class Entry:
    """An erasure as an admin looks it up."""

    receipt: str
    customer_ref: str
    mode: str
    scope: str
    results: dict[str, str]
    finished: bool
    created_at: datetime


@dataclass(frozen=True, slots=True)
class Tombstone:
    mode: str
    last_message_id: int
    created_at: datetime


_RECORDS = select_for(Record, erasures)
_INSERT = insert(tombstones)
_LAY = _INSERT.on_duplicate_key_update({name: _INSERT.inserted[name] for name in Tombstone.__slots__})


def add(tx: Transaction, customer_id: int, receipt: str, mode: str, scope: str) -> int:
    row = {"customer_id": customer_id, "receipt": receipt, "mode": mode, "scope": scope, "results": {}}
    return tx.execute(erasures.insert(), row).lastrowid


def lock(tx: Transaction, id: int) -> Record:
    return Record(*tx.execute(_RECORDS.where(erasures.c.id == id).with_for_update()).one())


def change(tx: Transaction, ids: Sequence[int], **changes: Any) -> None:
    tx.execute(erasures.update().where(erasures.c.id.in_(ids)).values(changes))


def awaiting_purge(db: Reader, limit: int) -> list[Record]:
    query = _RECORDS.where(erasures.c.awaits_purge == sa.true()).order_by(erasures.c.id).limit(limit)
    return [Record(*row) for row in db.execute(query)]


def listed(db: Reader, window: Window) -> Page[Entry]:
    query = select_for(Entry, erasures, customer_ref=customers.c.ref)
    query = query.join_from(erasures, customers, customers.c.id == erasures.c.customer_id)
    return page(db, Entry, query, window, erasures.c.id, newest_first=True)


def any_since(db: Reader, customer_id: int, time: datetime) -> bool:
    later = sa.exists().where(erasures.c.customer_id == customer_id, erasures.c.created_at > time)
    return bool(db.execute(sa.select(later)).scalar())


def revive_dead(tx: Transaction, customer_id: int, event_types: Collection[str]) -> None:
    t = domain_events
    dead = t.update().where(t.c.status == "dead", t.c.event_type.in_(event_types), t.c.customer_id == customer_id)
    tx.execute(dead.values(status="pending", tries=0, due_at=NOW))


def lay(tx: Transaction, customer_id: int, digests: Iterable[bytes], stone: Tombstone) -> None:
    shared = {"customer_id": customer_id, **{name: getattr(stone, name) for name in Tombstone.__slots__}}
    if rows := [{**shared, "digest": digest} for digest in set(digests)]:
        tx.execute(_LAY, rows)


def standing(db: Reader, customer_id: int, digests: Collection[bytes]) -> dict[bytes, Tombstone]:
    query = select_for(Tombstone, tombstones).add_columns(tombstones.c.digest)
    rows = db.execute(query.where(tombstones.c.customer_id == customer_id, tombstones.c.digest.in_(digests)))
    return {row[-1]: Tombstone(*row[:-1]) for row in rows}
