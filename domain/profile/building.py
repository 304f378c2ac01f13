"""Promoting facts and taking snapshots."""

from collections.abc import Sequence

from domain.delivery import events
from domain.profile import rules
from domain.vocabulary.current import vocabulary as current_vocabulary
from domain.vocabulary.model import Vocabulary
from storage import clock
from storage.ledger import customers, memories, profiles
from storage.ledger.engine import Transaction
from storage.ledger.outbox import Event, Outcome, emit
from storage.ledger.profiles import Profile

FAN_OUT = 500


def rebuild(tx: Transaction, vocabulary: Vocabulary, customer_id: int, receipt: str | None) -> Outcome:
    """Bring a locked customer's facts and profile in line with their memories."""
    facts = [memory for memory in memories.active(tx, customer_id) if rules.is_fact(memory)]
    promoted = profiles.promoted(tx, customer_id)
    profiles.drop_facts(tx, promoted - {fact.id for fact in facts})
    profiles.add_facts(tx, customer_id, [fact for fact in facts if fact.id not in promoted])
    old = profiles.current(tx, customer_id)
    fields = rules.fields(vocabulary, facts)
    if fields == old.fields:
        return {"result": "unchanged"}
    profiles.save(tx, customer_id, Profile(old.version + 1, old.investor_type, fields, clock.now()))
    return {"result": "rebuilt", "version": old.version + 1}


def rebuild_requested(tx: Transaction, requests: Sequence[Event]) -> list[Outcome]:
    """One rebuild answers all of a customer's requests in the batch, since it reads the present state."""
    vocabulary = current_vocabulary(tx)
    receipts = {request.customer_id: request.receipt for request in requests}
    outcomes = {id: rebuild(tx, vocabulary, id, receipts[id]) for id in customers.lock(tx, receipts)}
    return [outcomes.get(request.customer_id, {"result": "dropped"}) for request in requests]


def vocabulary_changed(tx: Transaction, event: Event) -> Outcome:
    """Profile fields may have moved: rebuild every profile, a page of customers an event."""
    ids = customers.ids_after(tx, event.payload["after"], FAN_OUT)
    for id in ids:
        emit(tx, events.PROFILE_REBUILD_REQUESTED, event.receipt, id)
    if len(ids) == FAN_OUT:
        emit(tx, events.VOCABULARY_CHANGED, event.receipt, after=ids[-1])
    return {"customers": len(ids)}
