"""A member of staff's recall across the customers assigned to them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from domain.access import guard, policy
from domain.access.callers import Caller
from domain.projection.vectors import PROJECTED
from domain.recall import memory_ranking
from domain.recall.search import MAX_LIMIT, MemoryHit, memory_hit
from domain.recall.terms import terms
from storage import clock
from storage.errors import Failure
from storage.ledger import assignments, memories
from storage.ledger.customers import Customer
from storage.ledger.engine import Reader, reading
from storage.ledger.memories import Memory
from storage.models.embedder import embedder
from storage.vectors import MEMORIES

MOST_CUSTOMERS = 10
MOST_MEMORIES = 10


@dataclass(frozen=True)
class Across:
    memories: list[tuple[str, MemoryHit]]  # Each with its customer.
    customers: list[str]
    cut: list[str]  # `customers` when more are assigned, `memories` when more were found.
    next: str | None  # As `after`, it gives the next customers.
    degraded: list[str]


def _similarities(active: Mapping[Customer, Sequence[Memory]], query: str) -> tuple[dict[int, float], list[str]]:
    owners = [owner.id for owner, own in active.items() if any(m.key.startswith(PROJECTED) for m in own)]
    if not (owners and query.strip()):
        return {}, []
    needed = "embedder"
    try:
        vector = embedder().embed([query])[0]
        needed = "milvus"
        return {id: near for owner in owners for id, near in MEMORIES.search(owner, vector, MAX_LIMIT).items()}, []
    except Failure:
        return {}, [needed]


@reading
def recall(db: Reader, caller: Caller, query: str = "", limit: int = MOST_MEMORIES, after: str = "") -> Across:
    guard.require(db, caller, policy.READ_ACROSS)
    assigned = assignments.customers_of(db, caller.subject, MOST_CUSTOMERS + 1, after)
    refs, limit = assigned[:MOST_CUSTOMERS], min(limit, MOST_MEMORIES)
    owners = [guard.open_for_read(db, caller, ref, "recall") for ref in refs]
    active = {owner: memories.active(db, owner.id) for owner in owners}
    whose = {memory.id: owner.ref for owner, own in active.items() for memory in own}
    similarities, degraded = _similarities(active, query)
    pool = [memory for own in active.values() for memory in own]
    chosen = memory_ranking.choose(pool, terms(query), similarities, limit, clock.now())
    more = {"customers": len(assigned) > len(refs), "memories": len(pool) > len(chosen)}
    hits = [(whose[memory.id], memory_hit(memory, score)) for memory, score in chosen]
    return Across(hits, refs, [what for what in more if more[what]], refs[-1] if more["customers"] else None, degraded)
