"""JSON values by namespace and key, as LangGraph's `BaseStore` has them."""

import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from domain.access import guard, policy
from domain.access.callers import Caller
from domain.conversations.intake import MAX_CHARACTERS
from domain.conversations.secrets import mask, mask_all
from domain.delivery import receipts
from domain.errors import NotFound
from domain.forgetting import requests
from domain.items import filters, finding, notes
from domain.vocabulary.model import NOTE
from storage import clock
from storage.ledger import customers, items
from storage.ledger.customers import Customer
from storage.ledger.engine import Reader, Transaction, reading, transactional
from storage.ledger.items import Entry


@dataclass(frozen=True)
class Item:
    namespace: list[str]
    key: str
    value: dict[str, Any]
    created_at: datetime
    updated_at: datetime
    score: float | None


def _path(namespace: Sequence[str]) -> str:
    return "".join(f"{label}." for label in namespace)


def _item(entry: Entry, score: float | None = None) -> Item:
    labels = (entry.namespace or "").split(".")[:-1]
    return Item(labels, entry.name or "", entry.data or {}, entry.created_at, entry.updated_at, score)


def _lines(value: Any, name: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        yield from (line for field, inner in value.items() for line in _lines(inner, field.replace("_", " ")))
    elif isinstance(value, list):
        yield from (line for inner in value for line in _lines(inner, name))
    elif value is not None:
        yield str(value) if name in ("", "text", "content", "memory", "data") else f"{name}: {value}"


def put(
    caller: Caller,
    customer: str,
    namespace: Sequence[str],
    key: str,
    value: dict[str, Any],
    text: str | None = None,
    searchable: bool = True,
) -> receipts.Ids:
    """Store a value. Its note says `text`, or else all that the value holds."""
    notes.require_writer(caller, customer)
    data = mask_all(value)
    # A secret known only by its field's name would not be seen in a text that the caller drew from that field.
    said = mask(text) if text and text.strip() and data == value else "\n".join(_lines(data))
    said = said.strip()[:MAX_CHARACTERS] or "(empty)"
    columns = {"namespace": _path(namespace), "name": key, "data": data, "searchable": searchable}
    return _put(caller, customer, columns, said, notes.embed([said])[0])


@transactional
def _put(
    tx: Transaction, caller: Caller, customer: str, columns: dict[str, Any], text: str, vector: bytes | None
) -> receipts.Ids:
    owner = customers.open_for_write(tx, customer)
    now, address = clock.now(), notes.address("store", columns["namespace"], columns["name"])

    def work(receipt: str) -> None:
        if key := items.key_at(tx, owner.id, address):
            items.change(tx, owner.id, key, {**columns, "updated_at": now})
        else:
            key = f"{NOTE}{uuid.uuid4()}"  # A new one after a deletion, since a forgotten key stays forgotten.
            times = {"created_at": now, "updated_at": now}
            items.add(tx, owner.id, key, {**columns, **times, "space": "store", "address": address})
        if (held := items.get(tx, owner.id, key)) is None or held.content != text:
            notes.write(tx, owner.id, [(key, notes.Note(text, vector, now))], receipt)

    return receipts.accept(tx, caller, "item.written", customer, work)


def _at(db: Reader, owner: Customer, namespace: Sequence[str], name: str) -> Entry:
    key = items.key_at(db, owner.id, notes.address("store", _path(namespace), name))
    if key is None or (entry := items.get(db, owner.id, key)) is None:
        raise NotFound("item")
    return entry


@reading
def get(db: Reader, caller: Caller, customer: str, namespace: Sequence[str], key: str) -> Item:
    return _item(_at(db, guard.open_for_read(db, caller, customer, "item"), namespace, key))


def delete(caller: Caller, customer: str, namespace: Sequence[str], key: str) -> receipts.Ids:
    def find(db: Reader) -> Entry:
        guard.require(db, caller, policy.FORGET, customer)
        return _at(db, customers.find(db, customer), namespace, key)

    return requests.forget(caller, customer, [reading(find)().memory_id])


def _owners(db: Reader, caller: Caller, customer: str | None, prefix: str) -> list[Customer]:
    if customer is not None:
        return [guard.open_for_read(db, caller, customer, "items")]
    guard.require(db, caller, policy.READ)
    named = finding.within_reach(items.owners_under(db, prefix, finding.MAX_CUSTOMERS + 1), "namespace")
    return [customers.find(db, ref) for ref in named]


@reading
def search(
    db: Reader,
    caller: Caller,
    customer_id: str | None = None,
    namespace: Sequence[str] = (),
    query: str = "",
    filter: dict[str, Any] | None = None,
    limit: int = 10,
    offset: int = 0,
) -> tuple[list[Item], list[str]]:
    """Items under a namespace, best first for a query and otherwise newest first, and what was down."""
    prefix, passes = _path(namespace), filters.for_store(filter or {})
    owners = _owners(db, caller, customer_id, prefix)
    if not query.strip():
        found = [entry for owner in owners for entry in items.under(db, owner.id, prefix) if passes(entry.data)]
        found.sort(key=lambda entry: (entry.updated_at, entry.memory_id), reverse=True)
        return [_item(entry) for entry in found[offset : offset + limit]], []

    def wanted(entry: Entry) -> bool:
        return bool(entry.searchable and entry.namespace and entry.namespace.startswith(prefix) and passes(entry.data))

    hits, degraded = finding.search(db, owners, query, wanted, offset + limit)
    return [_item(*hit) for hit in hits[offset:]], degraded


@reading
def namespaces(db: Reader, caller: Caller, customer_id: str | None = None, namespace: Sequence[str] = ()) -> list[Any]:
    """The namespaces that start with the given labels."""
    if customer_id is None:
        guard.require(db, caller, policy.READ)
    owner = None if customer_id is None else guard.open_for_read(db, caller, customer_id, "items").id
    return sorted(path.split(".")[:-1] for path in items.namespaces(db, owner, _path(namespace)))
