"""The step log as outside agents write it, and as staff read it."""

import hashlib
from dataclasses import replace
from datetime import timedelta
from typing import Any

import orjson

from domain.access import guard, policy
from domain.access.callers import Caller
from domain.agents import rights
from domain.conversations.secrets import mask, mask_all
from domain.delivery import receipts
from domain.errors import Invalid, TooLarge
from domain.steps import circuits
from storage import clock
from storage.ledger import customers, steps
from storage.ledger.engine import Reader, Transaction, reading, transactional
from storage.ledger.paging import Page, Window
from storage.ledger.steps import Step
from storage.settings import settings

MAX_OUTPUT_BYTES = 64_000


def digest(value: object) -> str:
    return hashlib.sha256(orjson.dumps(value, option=orjson.OPT_SORT_KEYS)).hexdigest()


def _bounded(name: str, value: Any) -> object:
    try:
        if len(orjson.dumps(value)) > MAX_OUTPUT_BYTES:
            raise TooLarge("too_large", f"{name}: May hold {MAX_OUTPUT_BYTES} bytes of JSON at most.")
    except orjson.JSONEncodeError as error:
        raise Invalid(name, "Is nested too deeply.") from error
    return mask_all(value)


@transactional
def report(
    tx: Transaction, /, caller: Caller, customer_id: str | None = None, input: Any = None, **fields: Any
) -> receipts.Ids:
    """Add a step of an outside agent. Of its input only a digest is kept, taken once its secrets are masked."""
    guard.require(tx, caller, policy.SERVE)
    if customer_id is not None:
        guard.require(tx, caller, policy.WRITE, customer_id)
    step = Step(hosted=False, status="failed" if fields.get("error") else "ok", **fields)
    if step.recovered is not None and step.recovery is None:
        raise Invalid("recovered", "Says how a `recovery` went, so give that too.")
    if step.error and mask(step.error) != step.error:
        raise Invalid("error", "Holds what looks like a secret. Send a fixed code.")
    step = replace(step, output=_bounded("output", step.output))
    if input is not None:
        step = replace(step, input_hash=digest(_bounded("input", input)))

    def work(_: str) -> receipts.Ids:
        if customer_id is None:
            id = steps.add(tx, step, expires_at=clock.now() + timedelta(days=settings().retention_days))
        else:
            id = steps.add(tx, step, customer_id=customers.open_for_write(tx, customer_id).id)
        circuits.watch(tx, step)
        return {"id": id}

    ids = receipts.accept(tx, caller, "step.reported", customer_id, work)
    return {"id": ids["id"], "circuit_open": circuits.is_open(tx, step.action, hosted=False)}


@reading
def listed(
    db: Reader, caller: Caller, window: Window, customer_id: str | None = None, run_id: str | None = None
) -> Page[Step]:
    guard.require(db, caller, policy.READ_STEPS)
    if customer_id is not None:
        owner = guard.open_for_read(db, caller, customer_id, "steps")
        return steps.of_customer(db, owner.id, rights.viewer(db, caller, customer_id), run_id, window)
    if caller.kind == "staff":
        guard.record(db, caller, "steps.read")
    return steps.of_nobody(db, run_id, window)


@reading
def alerts(db: Reader, caller: Caller, window: Window) -> Page[steps.Alert]:
    guard.require(db, caller, policy.READ_STEPS)
    return steps.alerts(db, window)
