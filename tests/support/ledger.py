"""Looking into the ledger, and turning its clock."""

import sqlalchemy as sa

from storage.ledger.engine import transactional
from storage.ledger.outbox import OUTBOXES
from tasks.drain import drain as deliver_all


@transactional
def sql(tx, statement, /, **values):
    result = tx.execute(sa.text(statement), values)
    return [tuple(row) for row in result] if result.returns_rows else result.rowcount


def internal_id(customer):
    return sql("SELECT id FROM customers WHERE ref = :ref", ref=customer)[0][0]


def count(table, customer):
    return sql(f"SELECT COUNT(*) FROM {table} WHERE customer_id = :id", id=internal_id(customer))[0][0]


def dump():
    """Every row of every table, as text."""
    tables = [name for name, kind in sql("SHOW FULL TABLES") if kind == "BASE TABLE"]
    return {name: repr(sql(f"SELECT * FROM `{name}`")) for name in tables}


def drain():
    """Handle what is due through the real delivery code. Returns the errors."""
    return [error for batch in deliver_all() for _, error in batch.failures]


def skip_waits():
    for table in OUTBOXES:
        sql(f"UPDATE {table.name} SET due_at = NOW(6) WHERE status = 'pending'")


def drop_unfinished_events():
    for table in OUTBOXES:
        sql(f"DELETE FROM {table.name} WHERE status <> 'done'")
