"""Agent runs and their leases.

queued ⇄ running → succeeded | failed
   ↓        ↓
cancelled ← cancel_requested
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

import sqlalchemy as sa

from storage.ledger.engine import Reader, Transaction
from storage.ledger.paging import Page, Window, every, page
from storage.ledger.schema import NOW, seconds_from_now, select_for
from storage.ledger.tables.access import customers
from storage.ledger.tables.agents import runs

UNFINISHED = ("queued", "running", "cancel_requested")


@dataclass(frozen=True, slots=True)
class Run:
    id: int
    ref: str
    customer_id: int | None
    customer_ref: str | None
    agent: str
    conversation_ref: str
    thread: bytes
    channel: str | None
    caller: dict[str, Any]
    input: str
    status: str
    output: dict[str, Any] | None
    reply_id: int | None
    error: str | None
    tries: int
    lease: str | None
    due_in: int  # Microseconds until its next try, or the end of its lease.
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None

    @property
    def finished(self) -> bool:
        return self.status not in UNFINISHED


BEGUN_BY = runs.c.caller["kind"].as_string() + ":" + runs.c.caller["subject"].as_string()


@dataclass(frozen=True, slots=True)
class Viewer:
    """Somebody who sees the runs in a customer's conversations, the runs that they began, and those of `agents`."""

    identity: str
    agents: Collection[str]

    def sees(self) -> sa.ColumnElement[bool]:
        began = BEGUN_BY.collate("utf8mb4_0900_bin") == self.identity  # JSON's own collation ignores trailing spaces.
        return sa.or_(runs.c.channel.is_not(None), runs.c.agent.in_(self.agents), began)


_RUNS = select_for(
    Run,
    runs,
    ref=runs.c.receipt,
    customer_ref=sa.select(customers.c.ref).where(customers.c.id == runs.c.customer_id).scalar_subquery(),
    due_in=sa.func.timestampdiff(sa.literal_column("MICROSECOND"), NOW, runs.c.due_at),
)
_THIS = runs.c.id == sa.bindparam("run_id")
_BY_REF = _RUNS.where(runs.c.receipt == sa.bindparam("ref"))
_IS_UNFINISHED = sa.select(1).where(runs.c.receipt == sa.bindparam("ref"), runs.c.status.in_(UNFINISHED))
_LOCK = _RUNS.where(_THIS).with_for_update()
_IN_THREAD = runs.c.thread == sa.bindparam("thread")
_LINE = (
    sa.select(runs.c.receipt)
    .where(_IN_THREAD, runs.c.status.in_(UNFINISHED))
    .order_by(runs.c.status == "queued", runs.c.id)
)
_ADD = runs.insert()
_UPDATE = runs.update().where(_THIS)


def add(tx: Transaction, **row: object) -> None:
    tx.execute(_ADD, {**row, "status": "queued"})


def find(db: Reader, ref: str) -> Run | None:
    row = db.execute(_BY_REF, {"ref": ref}).first()
    return Run(*row) if row else None


def is_unfinished(db: Reader, ref: str) -> bool:
    return db.execute(_IS_UNFINISHED, {"ref": ref}).first() is not None


def lock(tx: Transaction, id: int) -> Run | None:
    row = tx.execute(_LOCK, {"run_id": id}).first()
    return Run(*row) if row else None


def line(db: Reader, thread: bytes) -> list[str]:
    """A thread's unfinished runs, in the order of their turns."""
    return list(db.execute(_LINE, {"thread": thread}).scalars())


def take(tx: Transaction, id: int, lease: str, seconds: float) -> bool:
    """Start a try, unless the run is waiting for its next one or another worker's lease still holds."""
    free = runs.update().where(runs.c.id == id, runs.c.status.in_(("queued", "running")), runs.c.due_at <= NOW)
    started = free.values(status="running", tries=runs.c.tries + 1, started_at=sa.func.coalesce(runs.c.started_at, NOW))
    return bool(tx.execute(started.values(lease=lease, due_at=seconds_from_now(seconds))).rowcount)


def renew(tx: Transaction, id: int, lease: str, seconds: float) -> bool:
    held = runs.update().where(runs.c.id == id, runs.c.lease == lease, runs.c.status == "running")
    return bool(tx.execute(held.values(due_at=seconds_from_now(seconds))).rowcount)


def requeue(tx: Transaction, id: int, seconds: float, **changes: object) -> None:
    again = runs.update().where(runs.c.id == id).values(status="queued", lease=None, due_at=seconds_from_now(seconds))
    tx.execute(again.values(**changes))


def change(tx: Transaction, id: int, **changes: object) -> None:
    tx.execute(_UPDATE, {"run_id": id, **changes})


def answered(db: Reader, thread: bytes, agent: str, limit: int) -> list[Run]:
    """An agent's last answers in a thread, oldest first."""
    earlier = _RUNS.where(runs.c.thread == thread, runs.c.status == "succeeded", runs.c.agent == agent)
    return [Run(*row) for row in db.execute(earlier.order_by(runs.c.id.desc()).limit(limit))][::-1]


def of_customer(db: Reader, customer_id: int, window: Window, viewer: Viewer | None = None) -> Page[Run]:
    query = _RUNS.where(runs.c.customer_id == customer_id, viewer.sees() if viewer else sa.true())
    return page(db, Run, query, window, runs.c.id, newest_first=True)


def hidden_from(db: Reader, customer_id: int, viewer: Viewer) -> set[int]:
    return set(db.execute(sa.select(runs.c.id).where(runs.c.customer_id == customer_id, ~viewer.sees())).scalars())


def all_of(db: Reader, customer_id: int) -> Iterator[Run]:
    """A page at a time, so that long texts are never all in memory."""
    return every(partial(of_customer, db, customer_id))


def prune(tx: Transaction, limit: int) -> int:
    """Delete expired runs, and with them their steps and handovers."""
    return tx.execute(runs.delete().where(runs.c.expires_at < NOW).with_dialect_options(mysql_limit=limit)).rowcount
