"""Proposing cases, and an admin's review of them."""

from datetime import timedelta

from domain.access import guard, policy
from domain.access.callers import Caller
from domain.conversations.secrets import mask
from domain.delivery import receipts
from domain.errors import NotFound, WrongState
from domain.experience import events
from storage import clock
from storage.ledger import customers, experience
from storage.ledger.engine import Reader, Transaction, reading, transactional
from storage.ledger.experience import Case
from storage.ledger.outbox import emit
from storage.ledger.paging import Page, Window

STATUSES = ("pending", "approved")
MAX_CHARACTERS = 2000
REVIEW_DAYS = 30


def _masked(texts: dict[str, str]) -> dict[str, str]:
    return {name: mask(text) for name, text in texts.items()}


@transactional
def propose(
    tx: Transaction,
    caller: Caller,
    situation: str,
    action: str,
    outcome: str,
    succeeded: bool = True,
    agent: str | None = None,
    customer_id: str | None = None,
) -> receipts.Ids:
    """Nobody but an admin sees the case until it is approved. With `customer_id`, that customer's erasure takes it."""
    guard.require(tx, caller, policy.SERVE)
    owner = None
    if customer_id is not None:
        guard.require(tx, caller, policy.READ, customer_id)
        owner = customers.open_for_write(tx, customer_id).id
    texts = _masked({"situation": situation, "action": action, "outcome": outcome})
    row = {"customer_id": owner, "succeeded": succeeded, "agent": agent, "status": "pending", "author": caller.identity}
    return receipts.accept(tx, caller, "case.proposed", customer_id, lambda _: {"id": experience.add(tx, row | texts)})


@reading
def listed(db: Reader, caller: Caller, window: Window, status: str = "approved") -> Page[Case]:
    guard.require(db, caller, policy.SERVE if status == "approved" else policy.ADMINISTER)
    if status != "approved":
        guard.record(db, caller, "pending_cases.read")
    return experience.listed(db, status, window)


def _open_for_review(tx: Transaction, caller: Caller, id: int) -> Case:
    guard.require(tx, caller, policy.ADMINISTER)
    if (case := experience.lock(tx, id)) is None:
        raise NotFound("case")
    return case


@transactional
def approve(tx: Transaction, /, caller: Caller, id: int, **rewritten: str) -> receipts.Ids:
    """Share a case as free of customer data. `rewritten` replaces the texts that were not."""
    case = _open_for_review(tx, caller, id)

    def work(receipt: str) -> receipts.Ids:
        if case.status != "pending":
            raise WrongState(
                "already_approved", "This case is already approved. To change it, remove it and add another."
            )
        approval = {"status": "approved", "approver": caller.identity, "approved_at": clock.now()}
        experience.change(tx, id, approval | _masked(rewritten))
        emit(tx, events.VECTOR_SYNC_REQUESTED, receipt, cases=[id])
        return {"id": id}

    return receipts.accept(tx, caller, "case.approved", None, work)


def resync(tx: Transaction, cases: list[Case], receipt: str) -> None:
    if shared := [case.id for case in cases if case.status == "approved"]:
        emit(tx, events.VECTOR_SYNC_REQUESTED, receipt, cases=shared)


def discard(tx: Transaction, cases: list[Case], receipt: str) -> None:
    experience.remove(tx, [case.id for case in cases])
    resync(tx, cases, receipt)


@transactional
def remove(tx: Transaction, caller: Caller, id: int) -> receipts.Ids:
    """Turn a pending case down, or withdraw a shared one. Its text is deleted either way."""
    case = _open_for_review(tx, caller, id)

    def work(receipt: str) -> receipts.Ids:
        discard(tx, [case], receipt)
        return {"id": id}

    return receipts.accept(tx, caller, "case.removed", None, work)


@transactional
def drop_unreviewed(tx: Transaction) -> int:
    """A pending case may hold customer data that no erasure knows of, so it is not kept for good."""
    return experience.remove_pending(tx, clock.now() - timedelta(days=REVIEW_DAYS))
