"""Exact facts on any entity."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.mysql import insert

from storage import clock
from storage.ledger.engine import Reader, Transaction
from storage.ledger.paging import Page, Window, page
from storage.ledger.schema import select_for
from storage.ledger.tables.facts import exact_facts as facts


@dataclass(frozen=True, slots=True)
class Fact:
    id: int
    attribute: str
    value: Any
    version: int
    deleted: bool
    updated_at: datetime


_FACTS = select_for(Fact, facts)
_OF_ENTITY = _FACTS.where(facts.c.entity_type == sa.bindparam("type"), facts.c.entity_id == sa.bindparam("entity"))
_ONE = _OF_ENTITY.where(facts.c.attribute == sa.bindparam("attribute"))
_OF_CUSTOMER = _FACTS.where(facts.c.customer_id == sa.bindparam("customer_id"))
_RESERVE = insert(facts).on_duplicate_key_update(version=facts.c.version)


def get(db: Reader, type: str, entity: str, attribute: str) -> Fact | None:
    row = db.execute(_ONE, {"type": type, "entity": entity, "attribute": attribute}).first()
    return Fact(*row) if row else None


def lock(tx: Transaction, type: str, entity: str, attribute: str, customer_id: int | None) -> Fact:
    """Lock a fact. One that was never written comes as deleted, at version 0."""
    name = {"entity_type": type, "entity_id": entity, "attribute": attribute, "customer_id": customer_id}
    tx.execute(_RESERVE, name | {"version": 0, "deleted": True, "updated_at": clock.now()})
    return Fact(*tx.execute(_ONE, {"type": type, "entity": entity, "attribute": attribute}).one())


def put(tx: Transaction, old: Fact, value: Any, deleted: bool = False) -> Fact:
    """Write the version after `old`, which the caller has locked."""
    state = {"value": value, "version": old.version + 1, "deleted": deleted, "updated_at": clock.now()}
    tx.execute(facts.update().where(facts.c.id == old.id), state)
    return Fact(old.id, old.attribute, **state)


def remove(tx: Transaction, id: int) -> None:
    tx.execute(facts.delete().where(facts.c.id == id))


def listed(db: Reader, type: str, entity: str, window: Window) -> Page[Fact]:
    return page(db, Fact, _OF_ENTITY.where(~facts.c.deleted).params(type=type, entity=entity), window, facts.c.id)


def of_customer(db: Reader, customer_id: int) -> list[Fact]:
    return [Fact(*row) for row in db.execute(_OF_CUSTOMER, {"customer_id": customer_id})]


def latest(db: Reader, customer_id: int, limit: int) -> list[Fact]:
    query = _OF_CUSTOMER.where(~facts.c.deleted).order_by(facts.c.updated_at.desc()).limit(limit)
    return [Fact(*row) for row in db.execute(query, {"customer_id": customer_id})]
