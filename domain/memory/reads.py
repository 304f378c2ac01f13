"""Reading memories, down to the words behind them."""

from dataclasses import dataclass
from datetime import datetime

from domain.access import guard
from domain.access.callers import Caller
from domain.errors import NotFound
from domain.memory import timeline
from storage.ledger import memories
from storage.ledger.engine import Reader, reading
from storage.ledger.memories import Citation, Conflict, Memory
from storage.ledger.paging import Page, Window


@dataclass(frozen=True)
class Account:
    """A memory, and every version of its key with the evidence for each."""

    memory: Memory
    history: list[Memory]
    evidence: dict[int, list[Citation]]
    conflicts: list[Conflict]


@reading
def listed(
    db: Reader, caller: Caller, customer: str, window: Window, status: str = "active", as_of: datetime | None = None
) -> Page[Memory]:
    owner = guard.open_for_read(db, caller, customer, "memories")
    if as_of:
        return memories.held_at(db, owner.id, as_of, timeline.ON_TIMELINE if status == "active" else [status], window)
    return memories.listed(db, owner.id, timeline.STATUSES if status == "all" else [status], window)


@reading
def account(db: Reader, caller: Caller, customer: str, id: int) -> Account:
    owner = guard.open_for_read(db, caller, customer, "memory")
    if (memory := memories.get(db, owner.id, id)) is None:
        raise NotFound("memory")
    history = [m for m in memories.versions(db, owner.id, memory.key) if m.status in timeline.ON_TIMELINE or m.id == id]
    evidence: dict[int, list[Citation]] = {version.id: [] for version in (memory, *history)}
    for citation in memories.citations(db, list(evidence)):
        evidence[citation.memory_id].append(citation)
    return Account(memory, history, evidence, memories.conflicts_of(db, owner.id, memory.key))
