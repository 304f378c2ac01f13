"""Customers. Their row is the lock under which all of their data changes, and holds the revision that caches follow."""

from collections.abc import Iterable
from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy.dialects.mysql import insert

from storage.ledger.engine import Reader, Transaction
from storage.ledger.schema import select_for
from storage.ledger.tables.access import customers


@dataclass(frozen=True, slots=True)
class Customer:
    id: int
    ref: str
    revision: int
    reset_revision: int


_CUSTOMERS = select_for(Customer, customers)
_BY_REF = _CUSTOMERS.where(customers.c.ref == sa.bindparam("ref"))
_BY_IDS = _CUSTOMERS.where(customers.c.id.in_(sa.bindparam("ids"))).order_by(customers.c.id)
_LOCK = _BY_IDS.with_for_update()
_CREATE_OR_REVISE = insert(customers).inline().on_duplicate_key_update(revision=customers.c.revision + 1)
_REVISE = customers.update().where(customers.c.id.in_(sa.bindparam("ids"))).values(revision=customers.c.revision + 1)


def find(db: Reader, ref: str) -> Customer:
    """The customer, or for an unknown one a stand-in with id 0, which owns no rows."""
    row = db.execute(_BY_REF, {"ref": ref}).first()
    return Customer(*row) if row else Customer(0, ref, 0, 0)


def get(db: Reader, id: int) -> Customer:
    return Customer(*db.execute(_BY_IDS, {"ids": [id]}).one())


def open_for_write(tx: Transaction, ref: str) -> Customer:
    """Lock the customer and raise their revision, creating them on their first write."""
    tx.execute(_CREATE_OR_REVISE, {"ref": ref, "revision": 1})
    return find(tx, ref)


def lock(tx: Transaction, ids: Iterable[int]) -> dict[int, Customer]:
    """Lock customers, in id order so that two batches cannot deadlock."""
    return {row.id: Customer(*row) for row in tx.execute(_LOCK, {"ids": sorted(set(ids))})}


def revise(tx: Transaction, ids: Iterable[int]) -> dict[int, Customer]:
    """Lock customers and raise their revisions."""
    ordered = sorted(set(ids))
    tx.execute(_REVISE, {"ids": ordered})
    return lock(tx, ordered)


def ids_after(db: Reader, after: int, limit: int) -> list[int]:
    query = sa.select(customers.c.id).where(customers.c.id > after).order_by(customers.c.id).limit(limit)
    return list(db.execute(query).scalars())


def reset(tx: Transaction, id: int) -> Customer:
    """Raise a locked customer's revision, and declare every copy made before it void."""
    raised = get(tx, id).revision + 1
    tx.execute(customers.update().where(customers.c.id == id).values(revision=raised, reset_revision=raised))
    return get(tx, id)


def newest_id(db: Reader) -> int:
    return db.execute(sa.select(sa.func.max(customers.c.id))).scalar() or 0
