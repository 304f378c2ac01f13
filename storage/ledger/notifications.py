"""Notifications, their versions, and each sender account's last hour."""

from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from storage.ledger.engine import Reader, Transaction
from storage.ledger.paging import Page, Window, page
from storage.ledger.schema import NOW, seconds_from_now, select_for
from storage.ledger.tables.access import customers
from storage.ledger.tables.mail import notification_versions as versions
from storage.ledger.tables.mail import notifications, sends

HOUR = 3600


@dataclass(frozen=True, slots=True)
class Notification:
    id: int
    customer_id: int | None
    customer_ref: str | None
    kind: str
    status: str
    version: int
    recipient: str
    subject: str
    body: str
    send_at: datetime | None
    due_at: datetime | None
    tries: int
    account: str | None
    error: str | None
    sent_at: datetime | None
    created_at: datetime


@dataclass(frozen=True, slots=True)
class Version:
    version: int
    recipient: str
    subject: str
    body: str
    author: str
    created_at: datetime


_REF = sa.select(customers.c.ref).where(customers.c.id == notifications.c.customer_id).scalar_subquery()
_ALL = select_for(Notification, notifications, customer_ref=_REF)


def add(tx: Transaction, **row: object) -> int:
    return tx.execute(notifications.insert(), row).lastrowid


def get(db: Reader, id: int, lock: bool = False) -> Notification | None:
    query = _ALL.where(notifications.c.id == id)
    row = db.execute(query.with_for_update() if lock else query).first()
    return Notification(*row) if row else None


def listed(db: Reader, status: str | None, window: Window) -> Page[Notification]:
    query = _ALL.where(notifications.c.status == status) if status else _ALL
    return page(db, Notification, query, window, notifications.c.id, newest_first=True)


def ids_of_kind(db: Reader, customer_id: int, kind: str) -> set[int]:
    own = sa.select(notifications.c.id).where(notifications.c.customer_id == customer_id)
    return set(db.execute(own.where(notifications.c.kind == kind)).scalars())


def update(tx: Transaction, id: int, wait: float | None = None, **values: object) -> None:
    """`wait` is the seconds until the notification is due again."""
    due = {} if wait is None else {"due_at": seconds_from_now(wait)}
    tx.execute(notifications.update().where(notifications.c.id == id).values(**values, **due))


def _due(status: str) -> sa.ColumnElement[bool]:
    return (notifications.c.status == status) & (notifications.c.due_at <= NOW)


def any_due(db: Reader, status: str) -> bool:
    return db.execute(sa.select(notifications.c.id).where(_due(status)).limit(1)).first() is not None


def take_due(tx: Transaction, status: str, limit: int) -> list[Notification]:
    query = _ALL.where(_due(status)).order_by(notifications.c.due_at).limit(limit)
    return [Notification(*row) for row in tx.execute(query.with_for_update(skip_locked=True))]


def keep_version(tx: Transaction, id: int, author: str) -> None:
    names = ["customer_id", "version", "recipient", "subject", "body"]
    present = sa.select(*(notifications.c[name] for name in names), notifications.c.id, sa.literal(author), NOW)
    copied = [*names, "notification_id", "author", "created_at"]
    tx.execute(versions.insert().from_select(copied, present.where(notifications.c.id == id)))


def versions_of(db: Reader, id: int) -> list[Version]:
    query = select_for(Version, versions).where(versions.c.notification_id == id).order_by(versions.c.version)
    return [Version(*row) for row in db.execute(query)]


def sent_in_last_hour(db: Reader, account: str) -> int:
    recent = (sends.c.account == account) & (sends.c.sent_at > seconds_from_now(-HOUR))
    return db.execute(sa.select(sa.func.count()).where(recent)).scalar_one()


def count_send(tx: Transaction, account: str) -> int:
    tx.execute(sends.delete().where(sends.c.account == account, sends.c.sent_at <= seconds_from_now(-HOUR)))
    return tx.execute(sends.insert().values(account=account, sent_at=NOW)).lastrowid


def uncount_send(tx: Transaction, id: int) -> None:
    tx.execute(sends.delete().where(sends.c.id == id))
