"""Recording that memories have run out. Reads already treat them so; this makes facts and projections follow."""

from domain.access import guard
from domain.access.callers import job
from domain.memory import writing
from storage.ledger import customers, memories, profiles
from storage.ledger.engine import Transaction, transactional

BATCH = 100


@transactional
def _expire_batch(tx: Transaction) -> bool:
    owners = memories.owners_of_lapsed(tx, BATCH)
    for customer in customers.revise(tx, owners).values():
        if ids := memories.mark_lapsed(tx, customer.id):
            profiles.drop_facts(tx, ids)
            writing.announce_change(tx, customer.id, None)
            guard.record(tx, job("expiry", customer.ref), "memory.expired", customer.ref, memories=ids)
    return len(owners) == BATCH


def expire() -> None:
    while _expire_batch():
        pass
