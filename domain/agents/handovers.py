"""The list from which staff take the conversations that an agent handed over."""

from dataclasses import replace

from domain.access import guard, policy
from domain.access.callers import Caller
from domain.agents.runs import VISITOR_LIFE
from domain.errors import NotFound, WrongState
from storage import clock
from storage.ledger import handovers, runs
from storage.ledger.engine import Reader, Transaction, reading, transactional
from storage.ledger.handovers import Handover
from storage.ledger.paging import Page, Window

STATUSES = ("open", "claimed", "closed")


def _shown(db: Reader, caller: Caller, handover: Handover) -> Handover:
    """Operators and admins see that every customer waits, so that none is missed, but not what they wrote."""
    if handover.customer_ref and not guard.allows(db, caller, policy.READ, handover.customer_ref):
        return replace(handover, question=None)
    if handover.customer_ref and caller.kind == "staff":
        guard.record(db, caller, "handover.read", handover.customer_ref, handover=handover.id)
    return handover


@reading
def listed(db: Reader, caller: Caller, window: Window, status: str | None = None) -> Page[Handover]:
    guard.require(db, caller, policy.SERVE)
    staff = None if guard.allows(db, caller, policy.MONITOR) else caller.subject
    found = handovers.listed(db, (status,) if status else ("open", "claimed"), staff, window)
    return Page([_shown(db, caller, handover) for handover in found.items], found.next)


def _unclosed(tx: Transaction, caller: Caller, id: int) -> Handover:
    guard.require(tx, caller, policy.SERVE)
    if (handover := handovers.lock(tx, id)) is None:
        raise NotFound("handover")
    if handover.customer_ref and not guard.allows(tx, caller, policy.MONITOR):
        guard.require(tx, caller, policy.READ, handover.customer_ref)
    if handover.status == "closed":
        raise WrongState("handover_closed", "This handover is closed.")
    return handover


@transactional
def claim(tx: Transaction, caller: Caller, id: int) -> Handover:
    handover = _unclosed(tx, caller, id)
    if handover.handled_by not in (None, caller.identity):
        raise WrongState("handover_claimed", "Somebody else has claimed this handover.")
    handovers.change(tx, id, status="claimed", handled_by=caller.identity)
    guard.record(tx, caller, "handover.claimed", handover.customer_ref, handover=id)
    return _shown(tx, caller, replace(handover, status="claimed", handled_by=caller.identity))


@transactional
def close(tx: Transaction, caller: Caller, id: int) -> Handover:
    handover, now = _unclosed(tx, caller, id), clock.now()
    handovers.change(tx, id, status="closed", handled_by=caller.identity, closed_at=now, open_thread=None)
    if handover.customer_ref is None:
        runs.change(tx, handover.run_id, expires_at=now + VISITOR_LIFE)
    guard.record(tx, caller, "handover.closed", handover.customer_ref, handover=id)
    return _shown(tx, caller, replace(handover, status="closed", handled_by=caller.identity, closed_at=now))
