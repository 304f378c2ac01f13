"""A member of staff's recall across the customers assigned to them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from domain.access import guard, policy
from domain.access.callers import Caller
from domain.projection.vectors import PROJECTED
from domain.recall import memory_ranking
from domain.recall.query import read_query
from domain.recall.search import MAX_LIMIT, MemoryHit, memory_hit
from storage import clock
from storage.errors import Failure
from storage.ledger import assignments, memories
from storage.ledger.customers import Customer
from storage.ledger.engine import Reader, reading
from storage.ledger.memories import Memory
from storage.models.embedder import embedder, lexicon
from storage.settings import settings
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


def _choose(
    db: Reader, active: Mapping[Customer, Sequence[Memory]], text: str, limit: int
) -> tuple[list[tuple[Memory, float]], list[str]]:
    """Rank the customers' memories as one pool. Returns them with what was missing."""
    now, vector, missing = clock.now(), None, ["embedder"]
    similarities: dict[int, float] = {}
    asked = {owner: own for owner, own in active.items() if own and text.strip()}
    with suppress(Failure):
        if asked:
            vector, missing = embedder().embed_one(text), ["milvus"]
            for owner in (owner for owner, own in asked.items() if any(m.key.startswith(PROJECTED) for m in own)):
                similarities |= MEMORIES.search(owner.id, vector, MAX_LIMIT)
        missing = []
    query = read_query(text, now.astimezone(settings().timezone).date(), vector, None if vector is None else lexicon())
    fits = {
        id: fit for owner, own in asked.items() for id, fit in memory_ranking.matches(db, owner, own, query).items()
    }
    pool = [memory for own in active.values() for memory in own]
    return memory_ranking.choose(pool, fits, similarities, limit, now), missing


@reading
def recall(db: Reader, caller: Caller, query: str = "", limit: int = MOST_MEMORIES, after: str = "") -> Across:
    guard.require(db, caller, policy.READ_ACROSS)
    assigned = assignments.customers_of(db, caller.subject, MOST_CUSTOMERS + 1, after)
    refs, limit = assigned[:MOST_CUSTOMERS], min(limit, MOST_MEMORIES)
    owners = [guard.open_for_read(db, caller, ref, "recall") for ref in refs]
    active = {owner: memories.active(db, owner.id) for owner in owners}
    whose = {memory.id: owner.ref for owner, own in active.items() for memory in memory_ranking.current(own)}
    chosen, degraded = _choose(db, active, query, limit)
    more = {"customers": len(assigned) > len(refs), "memories": len(whose) > len(chosen)}
    hits = [(whose[memory.id], memory_hit(memory, score)) for memory, score in chosen]
    return Across(hits, refs, [what for what in more if more[what]], refs[-1] if more["customers"] else None, degraded)
