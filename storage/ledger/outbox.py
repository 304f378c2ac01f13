"""The life of an event, the same in both outboxes.

    pending → published → running → done
       ↑__________|__________|____→ dead

`due_at` always says when a row next needs attention, so a crash at any point needs no path of its own.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any, Literal

import orjson
import sqlalchemy as sa

from storage import signals
from storage.errors import Failure
from storage.ledger.engine import Reader, Transaction
from storage.ledger.schema import NOW, Query, Time, seconds_from_now, select_for
from storage.ledger.tables.delivery import consumptions, domain_events, sync_events

Queue = Literal["agent", "extraction", "profile", "projection", "mail"]
QUEUES: tuple[Queue, ...] = ("agent", "extraction", "profile", "projection", "mail")
OUTBOXES = (domain_events, sync_events)
MAX_TRIES = 5
OVERDUE_SECONDS = 3

Outcome = Mapping[str, object]  # Ids, counts and fixed words: a receipt shows it.


@dataclass(frozen=True)
class EventType:
    name: str
    queue: Queue
    target: Literal["milvus", "neo4j"] | None = None

    @property
    def table(self) -> sa.Table:
        return sync_events if self.target else domain_events


@dataclass(frozen=True, slots=True)
class Event:
    id: int
    customer_id: int  # 0 when the event is about no customer.
    payload: dict[str, Any]
    receipt: str | None
    tries: int


@dataclass(frozen=True, slots=True)
class Due:
    id: int
    customer_id: int
    tries: int
    weight: int
    now: datetime  # By the ledger's clock.


@cache
def _due(t: sa.Table) -> Query:
    return select_for(Due, t, now=sa.type_coerce(NOW, Time))


class _Wake(set[str]):
    def __call__(self) -> None:
        signals.wake_relay(self)


def emit(tx: Transaction, kind: EventType, receipt: str | None, customer_id: int = 0, **ids: object) -> None:
    """Write an event in the transaction of the change that causes it."""
    weight = max([1, *(len(value) for value in ids.values() if isinstance(value, list))])
    row = {"event_type": kind.name, "queue": kind.queue, "target": kind.target, "weight": weight}
    tx.insert_at_commit(kind.table, {**row, "customer_id": customer_id, "payload": ids, "receipt": receipt})
    wake = next((callback for callback in tx.after_commit if isinstance(callback, _Wake)), None)
    if wake is None:
        tx.after_commit.append(wake := _Wake())
    wake.add(kind.name)


def due_types(db: Reader) -> list[str]:
    def of(t: sa.Table) -> Query:
        groups = sa.select(t.c.event_type).where(t.c.status == "pending").group_by(t.c.status, t.c.event_type)
        return groups.having(sa.func.min(t.c.due_at) <= NOW)

    return list(db.execute(sa.union_all(*map(of, OUTBOXES))).scalars())


def lock_due(tx: Transaction, kind: EventType, after_customer: int, limit: int) -> list[Due]:
    t = kind.table
    # One status, in the index's order: anything else locks every row, and leaves a second relay nothing.
    due = _due(t).where(t.c.status == "pending", t.c.event_type == kind.name, t.c.due_at <= NOW)
    due = due.where(t.c.customer_id > after_customer).with_hint(t, f"FORCE INDEX (ix_{t.name}_turns)")
    due = due.order_by(t.c.customer_id, t.c.due_at, t.c.id).limit(limit)
    return [Due(*row) for row in tx.execute(due.with_for_update(skip_locked=True))]


def mark_published(tx: Transaction, kind: EventType, ids: Sequence[int], overdue_at: datetime) -> None:
    t = kind.table
    tx.execute(t.update().where(t.c.id.in_(ids)).values(status="published", due_at=overdue_at))


def recover(tx: Transaction, queue_heads: Mapping[str, datetime | None]) -> None:
    """Put back the events whose worker died, or whose task the broker lost.

    Queues are first in, first out, so an event published before the task at its queue's head is no longer in that
    queue. Any later one may be, and is left alone: a stopped queue gathers no copies.
    """
    for t in OUTBOXES:
        gone = [(t.c.queue == queue) & (t.c.due_at < (head or NOW)) for queue, head in queue_heads.items()]
        for status, condition in (("published", sa.or_(*gone)), ("running", sa.true())):
            late = sa.select(t.c.id).where(t.c.status == status, t.c.due_at < NOW, condition)
            if ids := tx.execute(late.with_for_update(skip_locked=True)).scalars().all():
                spent = sa.case((t.c.tries >= MAX_TRIES, "dead"), else_="pending")
                error = "WORKER_LOST" if status == "running" else t.c.error
                tx.execute(t.update().where(t.c.id.in_(ids)).values(status=spent, lease=None, error=error))


def _claimable(t: sa.Table) -> sa.ColumnElement[bool]:
    return (t.c.status == "published") | ((t.c.status == "pending") & (t.c.due_at <= NOW))


def waiting(db: Reader, kind: EventType, after: int, limit: int) -> list[Due]:
    """The events that a worker could claim now."""
    t = kind.table
    query = _due(t).where(t.c.event_type == kind.name, t.c.id > after, _claimable(t))
    return [Due(*row) for row in db.execute(query.order_by(t.c.id).limit(limit))]


def claim(tx: Transaction, kind: EventType, ids: Sequence[int], lease: str, seconds: float) -> list[Event]:
    """Take those of `ids` that nobody else has, and count a try for each."""
    t = kind.table
    take = t.update().where(t.c.id.in_(ids), _claimable(t))
    tx.execute(take.values(status="running", tries=t.c.tries + 1, lease=lease, due_at=seconds_from_now(seconds)))
    held = select_for(Event, t).where(t.c.id.in_(ids), t.c.lease == lease).order_by(t.c.id)
    return [Event(*row) for row in tx.execute(held)]


def _held(kind: EventType, ids: Sequence[int], lease: str) -> sa.Update:
    t = kind.table
    return t.update().where(t.c.id.in_(ids), t.c.lease == lease)


def renew(tx: Transaction, kind: EventType, ids: Sequence[int], lease: str, seconds: float) -> None:
    tx.execute(_held(kind, ids, lease).values(due_at=seconds_from_now(seconds)))


def finish(tx: Transaction, kind: EventType, outcomes: Mapping[int, Outcome], lease: str, consumer: str) -> None:
    """Mark events done in their handler's transaction, which fails if another worker has taken any of them over."""
    alike = defaultdict(list)
    for id, outcome in outcomes.items():
        alike[orjson.dumps(outcome)].append(id)
        tx.insert_at_commit(consumptions, {"outbox": kind.table.name, "event_id": id, "consumer": consumer})
    for ids in alike.values():
        done = _held(kind, ids, lease).values(status="done", outcome=outcomes[ids[0]], lease=None, error=None)
        if tx.execute(done.values(due_at=NOW)).rowcount != len(ids):
            raise Failure("LEASE_LOST")


def fail(tx: Transaction, kind: EventType, event: Event, lease: str, code: str) -> None:
    status, wait = ("dead", 0) if event.tries >= MAX_TRIES else ("pending", min(300, 2**event.tries))
    failed = _held(kind, [event.id], lease).values(status=status, error=code[:64], lease=None)
    tx.execute(failed.values(due_at=seconds_from_now(wait)))


def postpone(tx: Transaction, kind: EventType, ids: Sequence[int], lease: str, code: str, seconds: float) -> None:
    """Put events back, and return the try that claiming them took."""
    waits = _held(kind, ids, lease).values(status="pending", tries=kind.table.c.tries - 1, error=code, lease=None)
    tx.execute(waits.values(due_at=seconds_from_now(seconds)))
