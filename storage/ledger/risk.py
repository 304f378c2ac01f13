"""Alerts and scans."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from storage.ledger.engine import Reader, Transaction
from storage.ledger.paging import Page, Window, page
from storage.ledger.schema import select_for, unexpired
from storage.ledger.tables.access import customers
from storage.ledger.tables.memory import memories
from storage.ledger.tables.risk import alerts, scans

Cause = tuple[str, str, int | None]  # Rule, subject and memory.


@dataclass(frozen=True, slots=True)
class Alert:
    id: int
    customer_ref: str
    rule: str
    severity: str
    evidence: list[dict[str, Any]]
    memory_id: int | None
    status: str
    created_at: datetime
    cleared_at: datetime | None
    acknowledged_by: str | None
    acknowledged_at: datetime | None
    closed_by: str | None
    closed_at: datetime | None
    note: str | None


@dataclass(frozen=True, slots=True)
class Statement:
    """A memory, as far as rules and evidence need it."""

    id: int
    key: str
    value: Any
    details: dict[str, Any]
    content: str
    last_said_at: datetime


@dataclass(frozen=True, slots=True)
class Scan:
    id: int
    started_by: str
    started_at: datetime
    finished_at: datetime
    scanned: int
    raised: int
    cleared: int
    stopped_after: int | None

    @property
    def complete(self) -> bool:
        return self.stopped_after is None


_ALERTS = select_for(Alert, alerts, customer_ref=customers.c.ref).join_from(alerts, customers)
_STATEMENTS = select_for(Statement, memories)


def customers_after(db: Reader, after: int, last: int | None, limit: int) -> dict[int, str]:
    query = sa.select(customers.c.id, customers.c.ref).where(customers.c.id > after)
    if last is not None:
        query = query.where(customers.c.id <= last)
    return dict(db.execute(query.order_by(customers.c.id).limit(limit)).all())


def statements_for(db: Reader, ids: Collection[int], prefixes: Sequence[str]) -> dict[int, dict[str, Statement]]:
    """Each customer's active memories whose keys start with one of the prefixes, by key."""
    wanted = sa.or_(*(memories.c.active_key.startswith(prefix, autoescape=True) for prefix in prefixes))
    query = _STATEMENTS.add_columns(memories.c.customer_id).where(memories.c.customer_id.in_(ids), wanted)
    found: dict[int, dict[str, Statement]] = defaultdict(dict)
    for row in db.execute(query.where(unexpired(memories.c.expires_at))):
        found[row.customer_id][row.key] = Statement(*row[:-1])
    return found


def statements(db: Reader, ids: Collection[int], statuses: Collection[str]) -> dict[int, Statement]:
    rows = db.execute(_STATEMENTS.where(memories.c.id.in_(ids), memories.c.status.in_(statuses))) if ids else ()
    return {row.id: Statement(*row) for row in rows}


def standing(db: Reader, customer_ids: Collection[int]) -> dict[int, dict[Cause, int]]:
    """For each customer, the ids of the alerts whose cause has not been seen to end."""
    query = sa.select(alerts.c.customer_id, alerts.c.id, alerts.c.rule, alerts.c.subject, alerts.c.memory_id)
    found: dict[int, dict[Cause, int]] = defaultdict(dict)
    for owner, id, rule, subject, memory in db.execute(
        query.where(alerts.c.customer_id.in_(customer_ids), alerts.c.standing)
    ):
        found[owner][rule, subject, memory] = id
    return found


def add(tx: Transaction, rows: Sequence[Mapping[str, Any]]) -> None:
    if rows:
        tx.execute(alerts.insert(), [{**row, "status": "open", "standing": True} for row in rows])


def change(tx: Transaction, ids: Collection[int], **changes: object) -> None:
    if ids:
        tx.execute(alerts.update().where(alerts.c.id.in_(ids)).values(changes))


def remove_citing(tx: Transaction, customer_id: int, memory_ids: Collection[int]) -> None:
    tx.execute(alerts.delete().where(alerts.c.customer_id == customer_id, alerts.c.memory_id.in_(memory_ids)))


def get(db: Reader, id: int) -> Alert | None:
    row = db.execute(_ALERTS.where(alerts.c.id == id)).first()
    return Alert(*row) if row else None


def listed(
    db: Reader, window: Window, statuses: Collection[str], rule: str | None, customer: str | None
) -> Page[Alert]:
    query = _ALERTS.where(alerts.c.status.in_(statuses)) if statuses else _ALERTS
    if rule:
        query = query.where(alerts.c.rule == rule)
    if customer is not None:
        query = query.where(customers.c.ref == customer)
    return page(db, Alert, query, window, alerts.c.id, newest_first=True)


def add_scan(tx: Transaction, **row: Any) -> Scan:
    return Scan(tx.execute(scans.insert(), row).lastrowid, **row)


def listed_scans(db: Reader, window: Window) -> Page[Scan]:
    return page(db, Scan, select_for(Scan, scans), window, scans.c.id, newest_first=True)
