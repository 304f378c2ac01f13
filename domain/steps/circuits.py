"""When one error passes its share of an action's recent steps: an alert, and a rest for the tool."""

import logging
from collections import Counter
from datetime import timedelta

from domain.webhooks.announcing import announce
from storage import clock
from storage.ledger import locks, steps
from storage.ledger.engine import Reader, Transaction
from storage.ledger.steps import Step
from storage.settings.agents import agent_settings

log = logging.getLogger(__name__)

RECENT_STEPS = 50
RECENT = timedelta(minutes=10)


def is_open(db: Reader, action: str, hosted: bool) -> bool:
    """Outside agents have circuits of their own, so that what they report cannot switch off a hosted tool."""
    until = steps.open_until(db, action, hosted)
    return until is not None and until > clock.now()


def watch(tx: Transaction, step: Step) -> None:
    """Look at an action's recent steps after one more was added."""
    if step.status != "failed" or step.error is None:
        return
    locks.hold(tx, f"circuit:{step.hosted}:{step.action}")
    now, limits = clock.now(), agent_settings()
    # Steps up to the end of the last rest have been answered for: a tool starts again with a clean record.
    since = max(filter(None, [now - RECENT, steps.open_until(tx, step.action, step.hosted)]))
    errors = steps.recent_errors(tx, step.action, step.hosted, since, max(RECENT_STEPS, limits.circuit_min_steps))
    failures = Counter(errors)[step.error]
    if len(errors) >= limits.circuit_min_steps and failures / len(errors) > limits.circuit_share:
        what = {"action": step.action, "error": step.error, "failures": failures, "steps": len(errors)}
        until = now + timedelta(seconds=limits.circuit_open_seconds)
        id = steps.add_alert(tx, hosted=step.hosted, open_until=until, **what)
        announce(tx, "alert.raised", None, step_alert=id, **what)
        tx.after_commit.append(lambda: log.warning("step alert %d: see GET /api/v1/steps/alerts", id))
