"""Reading exact facts, and changing them by compare-and-set. Those of type `customer` are that customer's data."""

from collections.abc import Container
from dataclasses import dataclass
from typing import Any

from domain.access import guard, policy
from domain.access.callers import Caller
from domain.conversations.secrets import mask, mask_all
from domain.errors import Invalid, NotFound, Stale
from storage.ledger import customers, exact_facts
from storage.ledger.engine import Reader, Transaction, reading, transactional
from storage.ledger.exact_facts import Fact
from storage.ledger.paging import Page, Window


@dataclass(frozen=True)
class Entity:
    type: str
    id: str

    @property
    def kind(self) -> str:
        """`Customer` must not be a way round the rules for `customer`."""
        return "customer" if self.type.strip().lower() == "customer" else self.type

    @property
    def customer(self) -> str | None:
        return self.id if self.kind == "customer" else None


def _open_for_read(db: Reader, caller: Caller, entity: Entity) -> None:
    if entity.customer is None:
        guard.require(db, caller, policy.SERVE)
    else:
        guard.open_for_read(db, caller, entity.customer, "facts")


def _open_for_write(tx: Transaction, caller: Caller, entity: Entity, attribute: str) -> Fact:
    guard.require(tx, caller, policy.WRITE_FACTS if entity.customer is None else policy.WRITE, entity.customer)
    if mask(attribute) != attribute:
        raise Invalid("attribute", "Holds what looks like a secret. Choose another name.")
    owner = None if entity.customer is None else customers.open_for_write(tx, entity.customer).id
    return exact_facts.lock(tx, entity.kind, entity.id, attribute, owner)


def _compare(present: Fact, expected: Container[str] | None) -> None:
    if expected is None and not present.deleted:
        raise Stale("version_required", f'This fact exists. To change it, send If-Match: "{present.version}".')
    if expected is not None and present.deleted:
        raise Stale("stale_version", "This fact does not exist. To create it, send no If-Match.")
    if expected is not None and str(present.version) not in expected:
        raise Stale("stale_version", f"This fact is now at version {present.version}. Read it again, and retry.")


@reading
def get(db: Reader, caller: Caller, entity: Entity, attribute: str) -> Fact:
    _open_for_read(db, caller, entity)
    fact = exact_facts.get(db, entity.kind, entity.id, attribute)
    if fact is None or fact.deleted:
        raise NotFound("fact")
    return fact


@reading
def listed(db: Reader, caller: Caller, entity: Entity, window: Window) -> Page[Fact]:
    _open_for_read(db, caller, entity)
    return exact_facts.listed(db, entity.kind, entity.id, window)


@transactional
def put(
    tx: Transaction, caller: Caller, entity: Entity, attribute: str, value: Any, expected: Container[str] | None
) -> Fact:
    """`expected` holds the versions that may be replaced, and is None for a first write."""
    present = _open_for_write(tx, caller, entity, attribute)
    _compare(present, expected)
    fact = exact_facts.put(tx, present, mask_all(value, attribute.replace("_", " ")))
    guard.record(tx, caller, "fact.written", entity.customer, fact=fact.id, version=fact.version)
    return fact


@transactional
def delete(tx: Transaction, caller: Caller, entity: Entity, attribute: str, expected: Container[str] | None) -> None:
    present = _open_for_write(tx, caller, entity, attribute)
    if present.deleted:
        raise NotFound("fact")
    if expected is not None:
        _compare(present, expected)
    exact_facts.put(tx, present, None, deleted=True)
    guard.record(tx, caller, "fact.deleted", entity.customer, fact=present.id)
