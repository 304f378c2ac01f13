"""Reading alerts and working them off.

Any risk officer sees that a rule fired, and the business records behind it. What the customer said, and notes that may
repeat it, are only for those who may read that customer's memory.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

from domain.access import guard, policy
from domain.access.callers import Caller
from domain.conversations.secrets import mask
from domain.errors import NotFound, WrongState
from domain.memory.timeline import ON_TIMELINE
from domain.risk import wording
from storage import clock
from storage.ledger import customers, risk
from storage.ledger.engine import Reader, Transaction, reading, transactional
from storage.ledger.paging import Page, Window
from storage.ledger.risk import Alert, Statement

STATUSES = ("open", "acknowledged", "closed")
UNCLOSED = ("open", "acknowledged")


@dataclass(frozen=True)
class Shown:
    id: int
    customer_id: str
    rule: str
    severity: str
    status: str
    summary: str
    summary_zh: str
    evidence: list[dict[str, Any]]  # Each with a `type` (holding, assessment or memory) and an `id`.
    created_at: datetime
    cleared_at: datetime | None  # When a scan found that its cause had ended.
    acknowledged_by: str | None
    acknowledged_at: datetime | None
    closed_by: str | None
    closed_at: datetime | None
    note: str | None


def _cited(id: int, said: Statement | None) -> dict[str, Any]:
    if said is None:
        return {"type": "memory", "id": id, "withheld": True}
    shown = {"key": said.key, "value": said.value, "details": said.details, "quote": said.content}
    return {"type": "memory", "id": id, **shown, "said_at": said.last_said_at.isoformat().replace("+00:00", "Z")}


def _shown(alert: Alert, said: dict[int, Statement], readable: bool) -> Shown:
    fields = asdict(alert)
    if memory := fields.pop("memory_id"):
        fields["evidence"].append(_cited(memory, said.get(memory)))
    english, chinese = wording.summaries(alert.rule, alert.evidence)
    fields |= {"customer_id": fields.pop("customer_ref"), "note": alert.note if readable else None}
    return Shown(**fields, summary=english, summary_zh=chinese)


def _show(db: Reader, caller: Caller, alerts: Sequence[Alert]) -> list[Shown]:
    private = {alert.customer_ref for alert in alerts if alert.memory_id or alert.note}
    readable = {customer for customer in private if guard.allows(db, caller, policy.READ, customer)}
    for customer in sorted(readable):
        guard.record(db, caller, "alert_evidence.read", customer)
    cited = [alert.memory_id for alert in alerts if alert.memory_id and alert.customer_ref in readable]
    said = risk.statements(db, cited, ON_TIMELINE)
    return [_shown(alert, said, alert.customer_ref in readable) for alert in alerts]


@reading
def listed(
    db: Reader,
    caller: Caller,
    window: Window,
    status: str | None = None,
    rule: str | None = None,
    customer_id: str | None = None,
) -> Page[Shown]:
    """Newest first."""
    guard.require(db, caller, policy.WATCH_RISK)
    found = risk.listed(db, window, [status] if status else [], rule, customer_id)
    guard.record(db, caller, "alerts.read", customer_id, count=len(found.items))
    return Page(_show(db, caller, found.items), found.next)


@reading
def of_customer(db: Reader, caller: Caller, customer: str, limit: int = 50) -> list[Shown]:
    """A customer's alerts that are not closed, newest first, for a risk officer who is assigned to them."""
    guard.require(db, caller, policy.RUN_RISK, customer)
    guard.record(db, caller, "alerts.read", customer)
    return _show(db, caller, risk.listed(db, Window(limit=limit), UNCLOSED, None, customer).items)


def _existing(db: Reader, id: int) -> Alert:
    if (alert := risk.get(db, id)) is None:
        raise NotFound("alert")
    return alert


@reading
def get(db: Reader, caller: Caller, id: int) -> Shown:
    guard.require(db, caller, policy.WATCH_RISK)
    alert = _existing(db, id)
    guard.record(db, caller, "alerts.read", alert.customer_ref, alert=id)
    return _show(db, caller, [alert])[0]


@transactional
def _move(tx: Transaction, caller: Caller, id: int, status: str, note: str | None) -> Shown:
    guard.require(tx, caller, policy.WATCH_RISK)
    customers.lock(tx, [customers.find(tx, _existing(tx, id).customer_ref).id])
    alert = _existing(tx, id)  # Again, since it may have changed while the lock was awaited.
    if STATUSES.index(alert.status) >= STATUSES.index(status):
        raise WrongState(f"already_{alert.status}", f"This alert is already {alert.status}.")
    notes = "\n".join(filter(None, [alert.note, note and mask(note)])) or None
    risk.change(tx, [id], status=status, note=notes, **{f"{status}_by": caller.identity, f"{status}_at": clock.now()})
    guard.record(tx, caller, f"alert.{status}", alert.customer_ref, alert=id)
    return _show(tx, caller, [_existing(tx, id)])[0]


def acknowledge(caller: Caller, id: int, note: str | None = None) -> Shown:
    return _move(caller, id, "acknowledged", note)


def close(caller: Caller, id: int, note: str | None = None) -> Shown:
    return _move(caller, id, "closed", note)
