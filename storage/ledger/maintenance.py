"""The ledger as a whole."""

from collections.abc import Sequence

import sqlalchemy as sa

from storage.ledger.engine import Reader, Transaction
from storage.ledger.tables.access import customers


def table_names(db: Reader) -> list[str]:
    return [name for name, kind in db.execute(sa.text("SHOW FULL TABLES")) if kind == "BASE TABLE"]


def has_rows(db: Reader, table: str) -> bool:
    return db.execute(sa.select(1).select_from(sa.table(table)).limit(1)).first() is not None


def has_customers(db: Reader) -> bool:
    return customers.name in table_names(db) and has_rows(db, customers.name)


def drop_tables(tx: Transaction, names: Sequence[str]) -> None:
    if names:
        tx.execute(sa.text("DROP TABLE " + ", ".join(f"`{name}`" for name in names)))
