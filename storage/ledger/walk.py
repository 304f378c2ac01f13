"""A customer's rows in every table, found by walking the schema, so that a table added later is covered."""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import mysql

from storage.ledger import rows
from storage.ledger.engine import Reader, Transaction
from storage.ledger.outbox import OUTBOXES
from storage.ledger.rows import Row
from storage.ledger.tables import all_tables
from storage.ledger.tables.forgetting import withheld
from storage.ledger.tables.memory import memories

PAGE = 500
_FREE_TEXT = (sa.Text, mysql.MEDIUMTEXT, mysql.LONGTEXT, sa.JSON)


@cache
def owned() -> dict[str, sa.Table]:
    """The tables that hold customers' rows, each after those that it refers to."""
    return {str(t.name): t for t in all_tables().sorted_tables if "customer_id" in t.c and t not in OUTBOXES}


def erasable(sparing: Collection[str] = ()) -> list[sa.Table]:
    return [t for t in owned().values() if t.info["erasure"] == "delete" and t.name not in sparing]


def _pages(db: Reader, table: sa.Table, columns: list[Any], *conditions: Any) -> Iterator[list[Mapping[Any, Any]]]:
    """Rows in the order of their primary key, a page at a time, so that long texts are never all in memory."""
    key = list(table.primary_key)
    found = [tuple(row) for row in db.execute(sa.select(*key).where(*conditions).order_by(*key))]
    for start in range(0, len(found), PAGE):
        page = sa.select(*columns).where(sa.tuple_(*key).in_(found[start : start + PAGE]))
        yield list(db.execute(page.order_by(*key)).mappings())


def _portable_pages(db: Reader, table: sa.Table, customer_id: int, *conditions: Any) -> Iterator[list[Row]]:
    for page in _pages(db, table, rows.portable(table), table.c.customer_id == customer_id, *conditions):
        yield [rows.encode(row) for row in page]


def _in_use(table: sa.Table) -> sa.ColumnElement[bool]:
    if table is memories:
        return memories.c.status != "invalidated"
    return sa.false() if table is withheld else sa.true()


def read(db: Reader, table: sa.Table, customer_id: int) -> list[Row]:
    """The customer's rows as JSON, without what they had invalidated."""
    return [row for page in _portable_pages(db, table, customer_id, _in_use(table)) for row in page]


def withhold(tx: Transaction, table: sa.Table, customer_id: int, receipt: str, *conditions: Any) -> None:
    """Copy rows to where `invalidate` keeps them."""
    shared = {"customer_id": customer_id, "receipt": receipt, "source_table": table.name}
    for page in _portable_pages(tx, table, customer_id, *conditions):
        tx.execute(withheld.insert(), [{**shared, "row": row} for row in page])


def last_ids(db: Reader, customer_id: int) -> dict[str, int]:
    """The id of the customer's newest row in each erasable table that has any."""
    numbered = [t for t in erasable() if "id" in t.c and isinstance(t.c.id.type, sa.Integer)]
    newest = (
        sa.select(sa.literal(t.name), sa.func.max(t.c.id)).where(t.c.customer_id == customer_id) for t in numbered
    )
    return {name: id for name, id in db.execute(sa.union_all(*newest)) if id}


def remove(tx: Transaction, customer_id: int, sparing: Collection[str] = ()) -> int:
    deletes = (t.delete().where(t.c.customer_id == customer_id) for t in reversed(erasable(sparing)))
    return sum(tx.execute(delete).rowcount for delete in deletes)


def count_up_to(db: Reader, customer_id: int, last: Mapping[str, int], withheld_too: bool) -> int:
    """How many of the customer's rows are as old as `last_ids` gave. Newer ones were written since, and may stay."""
    left = 0
    for t in (t for t in erasable() if t.name in last):
        old = sa.select(sa.func.count()).where(t.c.customer_id == customer_id, t.c.id <= last[t.name])
        left += db.execute(old if withheld_too else old.where(_in_use(t))).scalar_one()
    return left


def scrub(tx: Transaction, table: sa.Table, customer_id: int, change: Callable[[Any], Any], keep: str | None) -> None:
    """Pass the customer's text and JSON through `change`. With a receipt in `keep`, changed rows are withheld first."""
    if not (texts := [c for c in table.c if isinstance(c.type, _FREE_TEXT) and c.info.get("scrubbed", True)]):
        return
    for page in _pages(tx, table, [*table.primary_key, *texts], table.c.customer_id == customer_id):
        for row in page:
            if changes := {c.name: new for c in texts if (new := change(row[c.name])) != row[c.name]}:
                this = [c == row[c.name] for c in table.primary_key]
                if keep:
                    withhold(tx, table, customer_id, keep, *this)
                tx.execute(table.update().where(*this).values(changes))
