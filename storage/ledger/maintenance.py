"""The ledger as a whole."""

import sqlalchemy as sa

from storage.ledger.engine import Reader, Transaction
from storage.ledger.tables.access import customers


def table_names(db: Reader) -> list[str]:
    return [name for name, kind in db.execute(sa.text("SHOW FULL TABLES")) if kind == "BASE TABLE"]


def has_customers(db: Reader) -> bool:
    return customers.name in table_names(db) and db.execute(sa.select(customers.c.id).limit(1)).first() is not None


def drop_tables(tx: Transaction) -> None:
    """Make room for a backup. One from an older release has fewer tables, and its migrations will add the rest."""
    if names := table_names(tx):
        tx.execute(sa.text("DROP TABLE " + ", ".join(f"`{name}`" for name in names)))
