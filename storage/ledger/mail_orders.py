"""Orders read from mail."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from storage.ledger.engine import Reader, Transaction
from storage.ledger.paging import Page, Window, page
from storage.ledger.schema import select_for
from storage.ledger.tables.access import customers
from storage.ledger.tables.mail import orders


@dataclass(frozen=True, slots=True)
class Order:
    id: int
    mail_id: int | None
    status: str
    version: int
    fields: dict[str, dict[str, Any]]
    flags: list[dict[str, Any]]
    customer_id: int | None
    customer_ref: str | None
    trade_ref: str | None
    decided_by: str | None
    created_at: datetime

    def value(self, field: str) -> str | None:
        return self.fields[field]["value"] if field in self.fields else None


_REF = sa.select(customers.c.ref).where(customers.c.id == orders.c.customer_id).scalar_subquery()
_ORDERS = select_for(Order, orders, customer_ref=_REF)


def add(tx: Transaction, **row: object) -> int:
    return tx.execute(orders.insert(), row).lastrowid


def add_many(tx: Transaction, rows: Sequence[dict[str, Any]]) -> None:
    if rows:
        tx.execute(orders.insert(), rows)


def get(db: Reader, id: int, lock: bool = False) -> Order | None:
    query = _ORDERS.where(orders.c.id == id)
    row = db.execute(query.with_for_update() if lock else query).first()
    return Order(*row) if row else None


def of_mail(db: Reader, mail_id: int) -> list[Order]:
    return [Order(*row) for row in db.execute(_ORDERS.where(orders.c.mail_id == mail_id).order_by(orders.c.id))]


def states_in(db: Reader, mail_id: int) -> set[tuple[str, int | None]]:
    """The different pairs of status and customer among a mail's orders."""
    query = sa.select(orders.c.status, orders.c.customer_id).where(orders.c.mail_id == mail_id).distinct()
    return {(status, customer_id) for status, customer_id in db.execute(query)}


def mails_of(db: Reader, customer_id: int) -> list[int]:
    query = sa.select(orders.c.mail_id).where(orders.c.customer_id == customer_id, orders.c.mail_id.is_not(None))
    return list(db.execute(query.distinct().order_by(orders.c.mail_id)).scalars())


def listed(db: Reader, status: str | None, window: Window) -> Page[Order]:
    query = _ORDERS.where(orders.c.status == status) if status else _ORDERS
    return page(db, Order, query, window, orders.c.id, newest_first=True)


def known(db: Reader, fingerprints: Collection[str], status: Collection[str], but: int = 0) -> set[str]:
    query = sa.select(orders.c.fingerprint).where(orders.c.fingerprint.in_(fingerprints), orders.c.id != but)
    return set(db.execute(query.where(orders.c.status.in_(status))).scalars())


def update(tx: Transaction, id: int, **values: object) -> None:
    tx.execute(orders.update().where(orders.c.id == id).values(version=orders.c.version + 1, **values))


def link(tx: Transaction, ids: Collection[int], customer_id: int) -> None:
    tx.execute(orders.update().where(orders.c.id.in_(ids)).values(customer_id=customer_id))


def remove_unconfirmed(tx: Transaction, mail_id: int) -> None:
    tx.execute(orders.delete().where(orders.c.mail_id == mail_id, orders.c.status != "confirmed"))
