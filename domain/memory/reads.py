"""Reading memories, down to the words behind them."""

from collections.abc import Collection, Sequence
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
    return memories.listed(db, owner.id, _statuses(status), window)


@reading
def account(db: Reader, caller: Caller, customer: str, id: int) -> Account:
    owner = guard.open_for_read(db, caller, customer, "memory")
    if (memory := memories.get(db, owner.id, id)) is None:
        raise NotFound("memory")
    return _accounts(db, owner.id, [memory])[0]


@reading
def accounts(db: Reader, caller: Caller, customer: str, window: Window, status: str) -> Page[Account]:
    owner = guard.open_for_read(db, caller, customer, "memories")
    found = memories.listed(db, owner.id, _statuses(status), window)
    return Page(_accounts(db, owner.id, found.items), found.next)


def _statuses(status: str) -> Collection[str]:
    return timeline.STATUSES if status == "all" else [status]


def _accounts(db: Reader, customer_id: int, found: Sequence[Memory]) -> list[Account]:
    keys = {memory.key for memory in found}
    versions, conflicts = memories.versions(db, customer_id, *keys), memories.conflicts_of(db, customer_id, *keys)
    cited: dict[int, list[Citation]] = {version.id: [] for version in (*found, *versions)}
    for citation in memories.citations(db, list(cited)):
        cited[citation.memory_id].append(citation)

    def of(memory: Memory) -> Account:
        history = [
            m for m in versions if m.key == memory.key and (m.status in timeline.ON_TIMELINE or m.id == memory.id)
        ]
        evidence = {version.id: cited[version.id] for version in (memory, *history)}
        return Account(memory, history, evidence, [conflict for conflict in conflicts if conflict.key == memory.key])

    return list(map(of, found))
