"""All that is held on a customer, as JSON, and the way back in."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from domain.access import guard, policy
from domain.access.callers import COMMAND_LINE, Caller
from domain.delivery import receipts
from domain.errors import Invalid, WrongState
from domain.forgetting.subjects import subjects
from storage import clock
from storage.ledger import customers, erasures, restoring, walk
from storage.ledger.customers import Customer
from storage.ledger.engine import Reader, Transaction, transactional
from storage.ledger.rows import Row

FORMAT = "keepbook-export"
VERSION = 1

Tables = Mapping[str, list[Row]]


@dataclass(frozen=True)
class Restored:
    rows: int
    receipt: str | None  # None when they were all there already.


def _tables(db: Reader, customer_id: int) -> Tables:
    return {name: rows for name, table in walk.owned().items() if (rows := walk.read(db, table, customer_id))}


def _readable_tables(db: Reader, caller: Caller, owner: Customer) -> Tables:
    tables = dict(_tables(db, owner.id))
    for subject in subjects():
        for name in subject.not_for_customers if caller.kind == "customer" else ():
            tables.pop(name, None)
        for name, is_unreadable in (subject.unreadable(db, caller, owner) if subject.unreadable else {}).items():
            tables[name] = [row for row in tables.get(name, ()) if not is_unreadable(row)]
    return {name: rows for name, rows in tables.items() if rows}


@transactional
def export(tx: Transaction, caller: Caller, customer: str) -> dict[str, Any]:
    guard.require(tx, caller, policy.FORGET, customer)
    owner = customers.find(tx, customer)
    customers.lock(tx, [owner.id])  # So that all tables are of one moment.
    tables = _tables(tx, owner.id) if caller == COMMAND_LINE else _readable_tables(tx, caller, owner)
    guard.record(tx, caller, "customer.exported", customer, rows=sum(map(len, tables.values())))
    return {
        "format": FORMAT,
        "version": VERSION,
        "customer_id": customer,
        "exported_at": clock.now().isoformat(),
        "tables": tables,
        "subjects": {subject.name: subject.export(tx, owner) for subject in subjects() if subject.export},
    }


def _marks(tables: Tables) -> Counter[str]:
    """What tells rows apart whatever their ids: the time that each was made."""
    return Counter(
        f"{name} {row['created_at']}" for name, rows in tables.items() for row in rows if "created_at" in row
    )


@transactional
def restore(tx: Transaction, customer: str, exported_at: datetime, tables: Tables, extras: dict[str, Any]) -> Restored:
    """Take an export back, whole or not at all. It can state anything, so only the command line offers this."""
    if unknown := sorted(tables.keys() - walk.owned().keys()):
        raise Invalid(f"tables.{unknown[0]}", "No such table. Import it with the version of Keepbook that wrote it.")
    owner = customers.open_for_write(tx, customer)
    if erasures.any_since(tx, owner.id, exported_at):
        raise WrongState("forgotten", "This customer asked to forget something after this export was made.")
    count = sum(map(len, tables.values()))
    if present := _tables(tx, owner.id):
        if _marks(tables) <= _marks(present):
            return Restored(count, None)
        raise WrongState(
            "customer_exists",
            "This customer has other data, and an export is never merged. Give it a new id with --customer.",
        )
    owner = customers.reset(tx, owner.id)

    def work(receipt: str) -> receipts.Ids:
        adapters = {name: adapt for subject in subjects() for name, adapt in (subject.adapt or {}).items()}
        try:
            restoring.put_back(tx, owner, tables, adapters)
        except restoring.BadRow as error:
            raise Invalid(f"tables.{error.place}", error.reason) from error
        for subject in subjects():
            if subject.restore:
                subject.restore(tx, owner, extras.get(subject.name), receipt)
        return {"rows": count}

    return Restored(count, receipts.accept(tx, COMMAND_LINE, "customer.imported", customer, work)["receipt"])
