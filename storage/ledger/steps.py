"""The step log, and the alerts that its failures raise."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from storage.ledger import walk
from storage.ledger.engine import Reader, Transaction
from storage.ledger.paging import Page, Window, page
from storage.ledger.runs import Viewer
from storage.ledger.schema import NOW, Query, select_for
from storage.ledger.tables.agents import runs, step_alerts, steps


@dataclass(frozen=True, slots=True)
class Step:
    """`status` is `ok`, `degraded`, `failed`, `refused` (the request was at fault) or `skipped` (an open circuit)."""

    action: str
    input_hash: str | None = None
    memories: list[int] = field(default_factory=list)
    output: Any = None
    status: str = "ok"
    error: str | None = None
    recovery: str | None = None
    recovered: bool | None = None
    duration_ms: int = 0
    agent: str = ""
    run_ref: str = ""
    hosted: bool = True
    position: int | None = None
    id: int | None = None
    created_at: datetime | None = None


@dataclass(frozen=True, slots=True)
class Tally:
    action: str
    hosted: bool
    status: str
    error: str | None
    recovery: str | None
    recovered: bool | None
    count: int


@dataclass(frozen=True, slots=True)
class Alert:
    id: int
    hosted: bool
    action: str
    error: str
    failures: int
    steps: int
    open_until: datetime
    created_at: datetime


_STEPS = select_for(Step, steps)
_ADD = steps.insert()
_WRITTEN = [name for name in Step.__slots__ if name not in ("id", "created_at")]
_OF_RUN = _STEPS.where(steps.c.run_id == sa.bindparam("run_id"), steps.c.id > sa.bindparam("after")).order_by(
    steps.c.id
)
_OPEN_UNTIL = sa.select(sa.func.max(step_alerts.c.open_until)).where(
    step_alerts.c.action == sa.bindparam("action"), step_alerts.c.hosted == sa.bindparam("hosted")
)


def add(tx: Transaction, step: Step, **whose: object) -> int:
    return tx.execute(_ADD, {name: getattr(step, name) for name in _WRITTEN} | whose).lastrowid


def of_run(db: Reader, run_id: int, after: int = 0) -> list[Step]:
    return [Step(*row) for row in db.execute(_OF_RUN, {"run_id": run_id, "after": after})]


def _listed(db: Reader, query: Query, run_ref: str | None, window: Window) -> Page[Step]:
    return page(db, Step, query if run_ref is None else query.where(steps.c.run_ref == run_ref), window, steps.c.id)


def of_customer(db: Reader, customer_id: int, viewer: Viewer, run_ref: str | None, window: Window) -> Page[Step]:
    hidden = sa.exists().where(runs.c.id == steps.c.run_id, ~viewer.sees())
    return _listed(db, _STEPS.where(steps.c.customer_id == customer_id, ~hidden), run_ref, window)


def of_nobody(db: Reader, run_ref: str | None, window: Window) -> Page[Step]:
    """Only those that outside agents reported: a hosted run for no customer is its caller's alone."""
    return _listed(db, _STEPS.where(steps.c.customer_id.is_(None), ~steps.c.hosted), run_ref, window)


def settle_recoveries(tx: Transaction, run_id: int, recovered: bool) -> None:
    """Say how the recoveries ended whose outcome was the run's own."""
    open = steps.update().where(steps.c.run_id == run_id, steps.c.recovery.is_not(None), steps.c.recovered.is_(None))
    tx.execute(open.values(recovered=recovered))


def runs_that_read(db: Reader, customer_id: int, memory_ids: Collection[int]) -> set[str]:
    read = sa.func.json_overlaps(steps.c.memories, sa.literal(sorted(memory_ids), sa.JSON))
    return set(db.execute(sa.select(steps.c.run_ref).where(steps.c.customer_id == customer_id, read)).scalars())


def blank(tx: Transaction, customer_id: int, run_refs: Collection[str], keep: str | None) -> None:
    """Keep the record of these runs' steps, but nothing that they found, and let no try resume from them.

    With a receipt in `keep`, the rows are withheld first.
    """
    these = steps.c.run_ref.in_(run_refs)
    if keep:
        walk.withhold(tx, steps, customer_id, keep, these)
    emptied = steps.update().values(output=None, input_hash=None, position=None)
    tx.execute(emptied.where(steps.c.customer_id == customer_id, these))


def rename_run(tx: Transaction, run_id: int, run_ref: str) -> None:
    tx.execute(steps.update().where(steps.c.run_id == run_id).values(run_ref=run_ref))


def recent_errors(db: Reader, action: str, hosted: bool, since: datetime, limit: int) -> list[str | None]:
    """The error of each of an action's latest steps that really ran, or None where it had none."""
    ran = sa.select(steps.c.error).where(steps.c.action == action, steps.c.hosted == hosted, steps.c.created_at > since)
    ran = ran.where(steps.c.status.in_(("ok", "failed"))).order_by(steps.c.created_at.desc())
    return list(db.execute(ran.limit(limit)).scalars())


def tallies(db: Reader, since: datetime, agent: str | None) -> list[Tally]:
    groups = [steps.c[name] for name in Tally.__slots__ if name != "count"]
    query = select_for(Tally, steps, count=sa.func.count()).where(steps.c.created_at >= since).group_by(*groups)
    return [Tally(*row) for row in db.execute(query.where(steps.c.agent == agent) if agent else query)]


def open_until(db: Reader, action: str, hosted: bool) -> datetime | None:
    """When an action's circuit closes, or last closed."""
    until: datetime | None = db.execute(_OPEN_UNTIL, {"action": action, "hosted": hosted}).scalar()
    return until


def add_alert(tx: Transaction, **row: object) -> int:
    return tx.execute(step_alerts.insert(), row).lastrowid


def alerts(db: Reader, window: Window) -> Page[Alert]:
    return page(db, Alert, select_for(Alert, step_alerts), window, step_alerts.c.id, newest_first=True)


def prune(tx: Transaction, limit: int) -> int:
    return tx.execute(steps.delete().where(steps.c.expires_at < NOW).with_dialect_options(mysql_limit=limit)).rowcount
