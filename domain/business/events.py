"""Business events. Each is stored once by its id, and the result never depends on the order they arrive in.

The `record_…` functions run in the transaction of a caller who has checked access and opened the customer for writing.
"""

import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from domain.access import guard, policy
from domain.access.callers import Caller
from domain.business import rules
from domain.delivery import receipts
from domain.delivery.events import PROFILE_REBUILD_REQUESTED
from domain.errors import Invalid, WrongState
from domain.extraction.claims import Claim
from domain.memory import writing
from domain.projection.events import GRAPH_SYNC_REQUESTED
from domain.vocabulary.current import vocabulary as current_vocabulary
from storage import clock
from storage.ledger import business, customers
from storage.ledger.business import Assessment, R, SuitabilityCheck, Trade
from storage.ledger.engine import Reader, Transaction, transactional
from storage.ledger.outbox import emit
from storage.settings.business import business_settings

STATEMENTS = {
    "horizon_months": "Risk assessment: an investment horizon of {:g} months",
    "max_loss": "Risk assessment: a loss of at most {:g}%",
}


def _earlier(db: Reader, kind: type[R], customer_id: int, id: str | None, **stated: object) -> R | None:
    """The event that already has this id. It must agree with all that is stated now."""
    earlier = business.find(db, kind, customer_id, id) if id else None
    if earlier and (changed := [n for n, value in stated.items() if value not in (None, getattr(earlier, n))]):
        raise WrongState("event_id_reused", f"An event with this id has another {changed[0]}. Send a new id.")
    return earlier


def _identity(id: str | None, occurred_at: datetime | None) -> tuple[str, datetime]:
    return id or secrets.token_hex(12), occurred_at or clock.now()


def record_trade(
    tx: Transaction,
    customer_id: int,
    receipt: str | None,
    product: str,
    side: str,
    amount: Decimal,
    id: str | None = None,
    occurred_at: datetime | None = None,
) -> receipts.Ids:
    """Store a trade and move its holding. Returns its `id`, and whether it was `stored` now or had been before."""
    if _earlier(tx, Trade, customer_id, id, product=product, side=side, amount=amount, occurred_at=occurred_at):
        return {"id": id, "stored": False}
    trade = Trade(*_identity(id, occurred_at), product, side, amount)
    business.add(tx, customer_id, trade)
    held = business.position(tx, customer_id, product)
    if held is None or (trade.occurred_at, side) > (held.last_traded_at, "buy"):
        holding = rules.holding_after([trade], held)
    else:
        holding = rules.holding_after(business.trades_in(tx, customer_id, product))
    business.save_holding(tx, customer_id, holding)
    if held is None or (held.in_graph and held.amount > 0) != (holding.amount > 0):
        emit(tx, GRAPH_SYNC_REQUESTED, receipt, customer_id)
    return {"id": trade.ref, "stored": True}


def record_assessment(
    tx: Transaction,
    customer_id: int,
    receipt: str | None,
    investor_type: str,
    expires_at: datetime | None = None,
    horizon_months: int | None = None,
    max_loss: float | None = None,
    id: str | None = None,
    occurred_at: datetime | None = None,
) -> receipts.Ids:
    stated = {"investor_type": investor_type, "horizon_months": horizon_months, "max_loss": max_loss}
    if _earlier(tx, Assessment, customer_id, id, **stated, expires_at=expires_at, occurred_at=occurred_at):
        return {"id": id, "stored": False}
    if occurred_at and expires_at and expires_at <= occurred_at:
        raise Invalid("expires_at", "Must be later than occurred_at.")
    ref, time = _identity(id, occurred_at)
    expires_at = expires_at or time + timedelta(days=business_settings().assessment_days)
    assessment = Assessment(ref, time, investor_type, expires_at, horizon_months, max_loss)
    row_id = business.add(tx, customer_id, assessment)
    if not _remember_answers(tx, customer_id, receipt, assessment, f"assessment:{row_id}"):
        emit(tx, PROFILE_REBUILD_REQUESTED, receipt, customer_id)
    return {"id": ref, "stored": True}


def _remember_answers(
    tx: Transaction, customer_id: int, receipt: str | None, assessment: Assessment, source_id: str
) -> list[int]:
    """This is done as the event is accepted, and only then, so that no replay can bring a forgotten answer back."""
    vocabulary, answers = current_vocabulary(tx), asdict(assessment)
    claims = [
        Claim(key, answers[field], statement.format(answers[field]), confidence=1.0)
        for field, statement in STATEMENTS.items()
        for key in vocabulary.keys_fed_by(field, answers[field])
    ]
    evidence = [writing.evidence_of(vocabulary, c, assessment.occurred_at, "event", source_id) for c in claims]
    return writing.remember(tx, customer_id, evidence, receipt)


def record_suitability(
    tx: Transaction,
    customer_id: int,
    receipt: str | None,
    product: str,
    id: str | None = None,
    occurred_at: datetime | None = None,
) -> receipts.Ids:
    """The verdict is by the assessment in force at the time, as far as the ledger knows it now. It is never revised."""
    if earlier := _earlier(tx, SuitabilityCheck, customer_id, id, product=product, occurred_at=occurred_at):
        return {"id": id, "stored": False, "verdict": earlier.verdict}
    ref, time = _identity(id, occurred_at)
    verdict = rules.verdict(business.assessment_of(tx, customer_id, time), business.product(tx, product), time)
    business.add(tx, customer_id, SuitabilityCheck(ref, time, product, verdict))
    return {"id": ref, "stored": True, "verdict": verdict}


RECORDERS: dict[str, Callable[..., receipts.Ids]] = {
    "assessment": record_assessment,
    "suitability": record_suitability,
    "trade": record_trade,
}


@transactional
def post(tx: Transaction, /, caller: Caller, customer: str, type: str, **event: Any) -> receipts.Ids:
    guard.require(tx, caller, policy.WRITE, customer)
    owner = customers.open_for_write(tx, customer)
    return receipts.accept(
        tx, caller, f"{type}.recorded", customer, lambda receipt: RECORDERS[type](tx, owner.id, receipt, **event)
    )


@transactional
def post_many(
    tx: Transaction, caller: Caller, customer: str, type: str, events: Sequence[Mapping[str, Any]]
) -> receipts.Ids:
    """Record all of a customer's events under one receipt, or none of them."""
    guard.require(tx, caller, policy.WRITE, customer)
    owner = customers.open_for_write(tx, customer)

    def work(receipt: str) -> receipts.Ids:
        return {"stored": sum(RECORDERS[type](tx, owner.id, receipt, **event)["stored"] for event in events)}

    return receipts.accept(tx, caller, f"{type}.recorded", customer, work)
