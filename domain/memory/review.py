"""The two keys that a candidate needs: the customer confirms it, then an admin approves it."""

from dataclasses import dataclass, replace

from domain.access import guard, policy
from domain.access.callers import Caller
from domain.errors import Forbidden, NotFound, WrongState
from domain.memory import timeline, writing
from domain.profile import building
from domain.vocabulary.current import vocabulary as current_vocabulary
from storage import clock
from storage.ledger import candidates, customers, memories
from storage.ledger.candidates import Verified
from storage.ledger.engine import Reader, Transaction, reading, transactional
from storage.ledger.memories import Citation, Memory
from storage.ledger.paging import Page, Window

APPROVED_CONFIDENCE = 0.95  # Two people vouch for it, which is enough for a fact.


@dataclass(frozen=True)
class Awaiting:
    memory: Verified
    evidence: list[Citation]


@reading
def awaiting(db: Reader, caller: Caller, window: Window) -> Page[Awaiting]:
    """Confirmed candidates with their quotes, which is all that an admin sees of an unassigned customer."""
    guard.require(db, caller, policy.APPROVE)
    found = candidates.verified(db, window)
    listed = {memory.id: Awaiting(memory, []) for memory in found.items}
    for citation in memories.citations(db, list(listed)):
        listed[citation.memory_id].evidence.append(citation)
    for customer in sorted({memory.customer_ref for memory in found.items}):
        guard.record(db, caller, "candidates.read", customer)
    return Page(list(listed.values()), found.next)


def _get(db: Reader, customer_id: int, id: int) -> Memory:
    if (memory := memories.get(db, customer_id, id)) is None:
        raise NotFound("memory")
    return memory


def _open(tx: Transaction, customer: str, id: int, statuses: tuple[str, ...]) -> tuple[int, Memory]:
    owner = customers.open_for_write(tx, customer)
    memory = _get(tx, owner.id, id)
    if memory.status not in statuses:
        raise WrongState("wrong_status", f"This memory is {memory.status}, and must be {' or '.join(statuses)}.")
    return owner.id, memory


def _require_current(memory: Memory) -> None:
    if memory.expires_at and memory.expires_at <= clock.now():
        raise WrongState("expired", "What this candidate says has run out. Reject it.")


@transactional
def confirm(tx: Transaction, caller: Caller, customer: str, id: int) -> Memory:
    guard.require(tx, caller, policy.CONFIRM, customer)
    _, memory = _open(tx, customer, id, ("candidate",))
    _require_current(memory)
    memories.change(tx, id, {"status": "verified", "confirmed_at": clock.now(), "confirming_issuer": caller.key_issuer})
    guard.record(tx, caller, "memory.confirmed", customer, memory=id)
    return replace(memory, status="verified")


@transactional
def approve(tx: Transaction, caller: Caller, customer: str, id: int) -> Memory:
    """Returns the active version, which has another id when the candidate only repeats it."""
    guard.require(tx, caller, policy.APPROVE, customer)
    owner, memory = _open(tx, customer, id, ("verified",))
    if candidates.confirming_issuer(tx, id) == caller.identity:
        raise Forbidden("issued_confirming_key", "You issued the key that confirmed this. Another admin must approve.")
    _require_current(memory)
    versions = memories.versions(tx, owner, memory.key)
    if any(m.status in timeline.ON_TIMELINE and m.last_said_at > memory.last_said_at for m in versions):
        raise WrongState("said_later", "The customer has said something later on this. Reject the candidate.")
    memories.raise_confidence(tx, id, APPROVED_CONFIDENCE)
    writing.settle(tx, owner, memory.key, memories.evidence_for(tx, owner, memory.key), joining=id)
    active = next(m for m in reversed(memories.versions(tx, owner, memory.key)) if m.status in timeline.ON_TIMELINE)
    if active.value != memory.value:  # Said at the same instant, and the other came after.
        raise WrongState("said_later", "The customer has said something later on this. Reject the candidate.")
    building.rebuild(tx, current_vocabulary(tx), owner, None)
    writing.announce_change(tx, owner, None)
    guard.record(tx, caller, "memory.approved", customer, candidate=id, memory=active.id)
    return active


@transactional
def reject(tx: Transaction, caller: Caller, customer: str, id: int) -> Memory:
    guard.require(tx, caller, policy.REJECT, customer)
    _, memory = _open(tx, customer, id, timeline.IN_REVIEW)
    memories.change(tx, id, {"status": "rejected"})
    guard.record(tx, caller, "memory.rejected", customer, memory=id)
    if memory.status == "candidate" and not guard.allows(tx, caller, policy.READ, customer):
        memory = replace(memory, key="", value=None, details={}, content="")  # It was never put before an admin.
    return replace(memory, status="rejected")
