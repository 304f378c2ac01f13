"""Accepting work under a receipt, and following it to its end."""

import hashlib
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from domain.access import guard, policy
from domain.access.callers import Caller
from domain.errors import Invalid, NotFound
from storage.ledger import backlog, receipts
from storage.ledger.backlog import Step
from storage.ledger.engine import Reader, Transaction, reading
from storage.ledger.receipts import Receipt
from storage.settings import settings

Ids = dict[str, Any]


@dataclass(frozen=True)
class Progress:
    id: str
    status: str
    steps: list[Step]


def accept(
    tx: Transaction,
    caller: Caller,
    action: str,
    customer: str | None,
    work: Callable[[str], Ids | None],
    permanent: bool = False,
) -> Ids:
    """Do `work` under a new receipt and audit it, unless the caller's idempotency key shows that it was done before.

    `work` takes the receipt, and returns the ids and counts that it made. The answer is those and `receipt`.
    """
    key, fingerprint = None, None
    if caller.idempotency:
        key = hashlib.sha256(f"{caller.identity}\n{caller.idempotency.key}".encode()).digest()
        fingerprint = caller.idempotency.fingerprint
    # The time comes first so that new rows land together in the indexes.
    id = f"{time.time_ns() // 10**9:08x}{secrets.token_hex(12)}"
    receipt = receipts.add(tx, Receipt(id, action, caller.identity, customer, permanent, key, fingerprint))
    if receipt.fingerprint != fingerprint:
        raise Invalid("Idempotency-Key", "Was used for another request. Send a new key.", "idempotency_key_reused")
    if receipt.id != id:
        return {**(receipt.ids or {}), "receipt": receipt.id}
    ids = work(id) or {}
    if key and ids:
        receipts.keep_ids(tx, id, ids)
    guard.record(tx, caller, action, customer, receipt=id, **ids)
    return {**ids, "receipt": id}


def _shown(step: Step) -> Step:
    if step.status == "dead":
        return replace(step, status="failed")
    if step.status != "done":
        skipped = step.target is not None and not settings().configured(step.target)
        return replace(step, status="skipped" if skipped else "pending")
    return step


@reading
def progress(db: Reader, caller: Caller, id: str) -> Progress:
    if (receipt := receipts.get(db, id)) is None:
        raise NotFound("receipt")
    if receipt.caller != caller.identity:
        guard.require(db, caller, policy.READ, receipt.customer_ref)
    steps = [_shown(step) for step in backlog.steps_of(db, id)]
    states = {step.status for step in steps}
    return Progress(id, next((state for state in ("failed", "pending") if state in states), "done"), steps)
