"""The outboxes as an operator sees them: what waits, what is dead, and what may be pruned."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from storage.ledger.engine import Reader, Transaction
from storage.ledger.outbox import OUTBOXES
from storage.ledger.schema import NOW, Query, select_for
from storage.ledger.tables.delivery import consumptions, receipts


@dataclass(frozen=True, slots=True)
class Step:
    outbox: str
    id: int
    event_type: str
    queue: str
    target: str | None
    receipt: str | None
    status: str
    tries: int
    error: str | None
    outcome: dict[str, Any] | None
    created_at: datetime
    due_at: datetime


@dataclass(frozen=True, slots=True)
class Tally:
    queue: str
    target: str | None
    status: str
    count: int
    oldest: datetime


def _steps(t: sa.Table) -> Query:
    return select_for(Step, t, outbox=sa.literal(t.name))


# One statement, so that no event is seen done without the events that it caused.
_OF_RECEIPT = sa.union_all(*(_steps(t).where(t.c.receipt == sa.bindparam("receipt")) for t in OUTBOXES))


def steps_of(db: Reader, receipt: str) -> list[Step]:
    steps = (Step(*row) for row in db.execute(_OF_RECEIPT, {"receipt": receipt}))
    return sorted(steps, key=lambda step: (step.created_at, step.id))


def unfinished(db: Reader) -> list[Tally]:
    def of(t: sa.Table) -> Query:
        group = t.c.queue, t.c.target, t.c.status
        tallies = sa.select(*group, sa.func.count(), sa.func.min(t.c.created_at)).group_by(*group)
        return tallies.where(t.c.status.in_(["pending", "published", "running", "dead"]))

    return [Tally(*row) for row in db.execute(sa.union_all(*map(of, OUTBOXES)))]


def dead(db: Reader, limit: int) -> list[Step]:
    query = sa.union_all(*(_steps(t).where(t.c.status == "dead") for t in OUTBOXES))
    return [Step(*row) for row in db.execute(query.order_by(sa.desc("due_at")).limit(limit))]


def revive(tx: Transaction, only: Sequence[tuple[str, int]] | None) -> int:
    """Give dead events their tries back: all of them, or those named by outbox and id."""
    revived = 0
    for t in OUTBOXES:
        update = t.update().where(t.c.status == "dead").values(status="pending", tries=0, due_at=NOW)
        if only is not None:
            update = update.where(t.c.id.in_([id for outbox, id in only if outbox == t.name]))
        revived += tx.execute(update).rowcount
    return revived


def prune(tx: Transaction, before: datetime, limit: int) -> int:
    """Remove old finished events and receipts, except permanent receipts and their steps. Returns how many went."""
    removed = 0
    for t in OUTBOXES:
        types = tx.execute(sa.select(t.c.event_type).where(t.c.status == "done").distinct()).scalars().all()
        permanent = sa.exists().where(receipts.c.id == t.c.receipt, receipts.c.permanent)
        old = sa.select(t.c.id).where(t.c.status == "done", t.c.event_type.in_(types), t.c.due_at < before, ~permanent)
        ids = tx.execute(old.limit(limit)).scalars().all()
        tx.execute(consumptions.delete().where(consumptions.c.outbox == t.name, consumptions.c.event_id.in_(ids)))
        removed += tx.execute(t.delete().where(t.c.id.in_(ids))).rowcount
    stepless = [~sa.exists().where(t.c.receipt == receipts.c.id) for t in OUTBOXES]
    old = sa.select(receipts.c.id).where(receipts.c.permanent == sa.false(), receipts.c.created_at < before, *stepless)
    ids = tx.execute(old.limit(limit)).scalars().all()
    return removed + tx.execute(receipts.delete().where(receipts.c.id.in_(ids))).rowcount
