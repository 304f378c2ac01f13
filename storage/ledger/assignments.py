"""Which customers are assigned to which staff."""

import sqlalchemy as sa
from sqlalchemy.dialects.mysql import insert

from storage.ledger.engine import Reader, Transaction
from storage.ledger.tables.access import assignments

_PAIR = (assignments.c.staff == sa.bindparam("staff")) & (assignments.c.customer_ref == sa.bindparam("customer_ref"))
_EXISTS = sa.select(1).where(_PAIR)
_ADD = insert(assignments).on_duplicate_key_update(staff=assignments.c.staff)


def exists(db: Reader, staff: str, customer: str) -> bool:
    return db.execute(_EXISTS, {"staff": staff, "customer_ref": customer}).first() is not None


def add(tx: Transaction, staff: str, customer: str) -> None:
    tx.execute(_ADD, {"staff": staff, "customer_ref": customer})


def remove(tx: Transaction, staff: str, customer: str) -> None:
    tx.execute(assignments.delete().where(_PAIR), {"staff": staff, "customer_ref": customer})


def customers_of(db: Reader, staff: str, limit: int, after: str = "") -> list[str]:
    customer = assignments.c.customer_ref
    query = sa.select(customer).where(assignments.c.staff == staff, customer > after).order_by(customer).limit(limit)
    return list(db.execute(query).scalars())


def listed(db: Reader, staff: str | None, after: tuple[str, str], limit: int) -> list[tuple[str, str]]:
    """Pairs of staff and customer, in order."""
    pair = assignments.c.staff, assignments.c.customer_ref
    later = (pair[0] > after[0]) | ((pair[0] == after[0]) & (pair[1] > after[1]))
    query = sa.select(*pair).where(later, sa.true() if staff is None else pair[0] == staff)
    return [(staff, customer) for staff, customer in db.execute(query.order_by(*pair).limit(limit))]
