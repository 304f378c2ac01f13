"""Putting exported rows back under new ids."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError

from storage.ledger import rows, walk
from storage.ledger.customers import Customer
from storage.ledger.engine import DEADLOCK, OUTAGES, Transaction, error_number
from storage.ledger.rows import Row
from storage.ledger.tables.conversations import messages
from storage.ledger.tables.facts import exact_facts

NewIds = Mapping[str, Mapping[Any, Any]]  # By table, then by old id.
Adapter = Callable[[Row, NewIds], None]

DUPLICATE = 1062


class BadRow(Exception):
    def __init__(self, place: str, reason: str) -> None:
        super().__init__(place)
        self.place = place
        self.reason = reason


def put_back(
    tx: Transaction, owner: Customer, tables: Mapping[str, list[Row]], adapters: Mapping[str, Adapter]
) -> None:
    new_ids: dict[str, dict[Any, Any]] = defaultdict(dict)
    for name, table in walk.owned().items():
        columns = {column.name: column for column in rows.portable(table)}
        for number, exported in enumerate(tables.get(name, ())):
            place = f"{name}.{number}"
            row = {key: _value(columns.get(key), value, new_ids, f"{place}.{key}") for key, value in exported.items()}
            row["customer_id"] = owner.id
            if name in adapters:
                _adapt(adapters[name], row, new_ids, place)
            if table is messages:
                row["revision"] = owner.revision
            if table is exact_facts:  # Its address names the customer, whose id may be another now.
                row["entity_id"] = owner.ref
            if table.autoincrement_column is not None:
                row.pop("id", None)
            made = _insert(tx, table, row, place)
            new_ids[name][exported.get("id")] = row.get("id", made)


def _value(column: sa.Column[Any] | None, exported: Any, new_ids: NewIds, place: str) -> Any:
    if column is None:
        raise BadRow(place, "No such column.")
    try:
        value = rows.decode(column, exported)
    except (ValueError, TypeError, ArithmeticError) as error:
        raise BadRow(place, "Not a value that this column takes.") from error
    parents = [key.column for key in column.foreign_keys if key.column.table.name in walk.owned()]
    if value is None or not parents or parents[0].name != "id":
        return value
    # Never left as it is, where it would point at another customer's row.
    known = new_ids[parents[0].table.name]
    if value not in known and not any(key.ondelete == "SET NULL" for key in column.foreign_keys):
        raise BadRow(place, "Refers to a row that the file does not hold.")
    return known.get(value)


def _adapt(adapter: Adapter, row: Row, new_ids: NewIds, place: str) -> None:
    try:
        adapter(row, new_ids)
    except (KeyError, TypeError) as error:
        raise BadRow(place, "A column is missing or empty.") from error
    except BadRow as error:  # An adapter knows the column alone.
        raise BadRow(f"{place}.{error.place}", error.reason) from error


def _insert(tx: Transaction, table: sa.Table, row: Row, place: str) -> int:
    try:
        return tx.execute(table.insert(), row).lastrowid
    except DBAPIError as error:
        if error.connection_invalidated or error_number(error) in {DEADLOCK, *OUTAGES}:
            raise
        clash = error_number(error) == DUPLICATE
        raise BadRow(place, "The ledger has it already." if clash else "A column is missing or too long.") from error
