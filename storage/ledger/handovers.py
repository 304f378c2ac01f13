"""Conversations that wait for a person."""

from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from storage.ledger.engine import Reader, Transaction
from storage.ledger.paging import Page, Window, page
from storage.ledger.runs import BEGUN_BY, Run
from storage.ledger.schema import select_for
from storage.ledger.tables.access import assignments, customers
from storage.ledger.tables.agents import handovers, runs


@dataclass(frozen=True, slots=True)
class Handover:
    id: int
    run_id: int
    run_ref: str
    customer_ref: str | None
    conversation_ref: str
    asked_by: str
    question: str | None
    reason: str
    status: str
    handled_by: str | None
    created_at: datetime
    closed_at: datetime | None


_HANDOVERS = select_for(
    Handover,
    handovers,
    run_ref=runs.c.receipt,
    customer_ref=customers.c.ref,
    conversation_ref=runs.c.conversation_ref,
    asked_by=BEGUN_BY,
    question=runs.c.input,
).select_from(handovers.join(runs).outerjoin(customers, customers.c.id == handovers.c.customer_id))


def add(tx: Transaction, run: Run, reason: str) -> int | None:
    """Returns None when the conversation is already waiting. Its runs close one at a time, so looking first is safe."""
    if tx.execute(sa.select(1).where(handovers.c.open_thread == run.thread)).first():
        return None
    row = {"customer_id": run.customer_id, "run_id": run.id, "open_thread": run.thread, "reason": reason}
    return tx.execute(handovers.insert(), {**row, "status": "open"}).lastrowid


def lock(tx: Transaction, id: int) -> Handover | None:
    row = tx.execute(_HANDOVERS.where(handovers.c.id == id).with_for_update(of=handovers)).first()
    return Handover(*row) if row else None


def change(tx: Transaction, id: int, **changes: object) -> None:
    tx.execute(handovers.update().where(handovers.c.id == id), changes)


def listed(db: Reader, statuses: tuple[str, ...], staff: str | None, window: Window) -> Page[Handover]:
    """Longest waiting first. With `staff`, only those of their customers and of no customer."""
    query = _HANDOVERS.where(handovers.c.status.in_(statuses))
    if staff is not None:
        assigned = sa.select(assignments.c.customer_ref).where(assignments.c.staff == staff)
        query = query.where(handovers.c.customer_id.is_(None) | customers.c.ref.in_(assigned))
    return page(db, Handover, query, window, handovers.c.id)
