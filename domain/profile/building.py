"""Promoting facts and taking snapshots."""

from collections.abc import Sequence
from dataclasses import replace

from domain.business.rules import INVESTOR_TYPES
from domain.delivery import events
from domain.profile import rules
from domain.projection.events import GRAPH_SYNC_REQUESTED
from domain.vocabulary.current import vocabulary as current_vocabulary
from domain.vocabulary.model import Vocabulary
from domain.webhooks.announcing import announce
from storage import clock
from storage.ledger import business, customers, memories, profiles
from storage.ledger.engine import Transaction, transactional
from storage.ledger.outbox import Event, Outcome, emit

FAN_OUT = 500
LAPSE_BATCH = 50


def rebuild(tx: Transaction, vocabulary: Vocabulary, customer_id: int, receipt: str | None) -> Outcome:
    """Bring a locked customer's facts and profile in line with their memories."""
    facts = [memory for memory in memories.active(tx, customer_id) if rules.is_fact(memory)]
    promoted = profiles.promoted(tx, customer_id)
    profiles.drop_facts(tx, promoted - {fact.id for fact in facts})
    profiles.add_facts(tx, customer_id, [fact for fact in facts if fact.id not in promoted])
    old, now = profiles.stored(tx, customer_id), clock.now()
    new = rules.profile(vocabulary, facts, business.assessment_of(tx, customer_id), now)
    if new == replace(old, version=0, updated_at=None):
        return {"result": "unchanged"}
    profiles.save(tx, customer_id, replace(new, version=old.version + 1, updated_at=now))
    announce(tx, "profile.changed", customer_id, version=old.version + 1)
    return {"result": "rebuilt", "version": old.version + 1}


def rebuild_requested(tx: Transaction, requests: Sequence[Event]) -> list[Outcome]:
    """One rebuild answers all of a customer's requests in the batch, since it reads the present state."""
    vocabulary = current_vocabulary(tx)
    receipts = {request.customer_id: request.receipt for request in requests}
    outcomes = {id: rebuild(tx, vocabulary, id, receipts[id]) for id in customers.lock(tx, receipts)}
    # One for each receipt, since none is done before the graph is.
    for id, receipt in dict.fromkeys((request.customer_id, request.receipt) for request in requests):
        emit(tx, GRAPH_SYNC_REQUESTED, receipt, id)
    return [outcomes.get(request.customer_id, {"result": "dropped"}) for request in requests]


@transactional
def _record_lapses(tx: Transaction) -> int:
    vocabulary, ids = current_vocabulary(tx), profiles.lapsed(tx, INVESTOR_TYPES, LAPSE_BATCH)
    return sum(rebuild(tx, vocabulary, id, None)["result"] == "rebuilt" for id in customers.lock(tx, ids))


def expire_assessments() -> None:
    """Take a snapshot of each profile whose assessment has run out."""
    while _record_lapses() == LAPSE_BATCH:
        pass


def vocabulary_changed(tx: Transaction, event: Event) -> Outcome:
    """Profile fields may have moved: rebuild every profile, a page of customers an event."""
    ids = customers.ids_after(tx, event.payload["after"], FAN_OUT)
    for id in ids:
        emit(tx, events.PROFILE_REBUILD_REQUESTED, event.receipt, id)
    if len(ids) == FAN_OUT:
        emit(tx, events.VOCABULARY_CHANGED, event.receipt, after=ids[-1])
    return {"customers": len(ids)}
