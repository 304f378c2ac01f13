"""What a model should know about a customer before it answers."""

from collections.abc import Iterator

from domain.access import guard
from domain.access.callers import Caller
from domain.profile.rules import is_fact
from domain.recall import search
from domain.recall.packing import Context, Item, pack
from domain.vocabulary.current import vocabulary as current_vocabulary
from domain.vocabulary.model import NOTE
from storage.ledger import memories, profiles
from storage.ledger.customers import Customer
from storage.ledger.engine import Reader, reading
from storage.ledger.memories import Memory

DEFAULT_TOKENS = 1500
CANDIDATES = 20


def _memory_item(kind: str, memory: Memory) -> Item:
    details = "".join(f", {name} {memory.details[name]}" for name in ("amount", "date") if name in memory.details)
    label = memory.key if memory.key.startswith(NOTE) else f"{memory.key} = {memory.value}{details}"
    return Item(kind, memory.id, label, memory.content, memory.last_said_at, {"key": memory.key})


def _items(db: Reader, customer: Customer, active: list[Memory], found: search.Recall) -> Iterator[Item]:
    """Most binding first. Profile lines come from the memories themselves, so a lagging rebuild shows no old claim."""
    vocabulary = current_vocabulary(db)
    constraints = [m for m in active if m.key.startswith("constraint:")]
    facts = [m for m in active if m not in constraints and is_fact(m) and vocabulary.profile_path(m.key)]
    yield from (_memory_item("constraint", memory) for memory in constraints)
    profile = profiles.current(db, customer.id)
    if profile.investor_type:
        yield Item("assessment", profile.version, "investor_type", profile.investor_type, profile.updated_at, {})
    yield from (_memory_item("profile", memory) for memory in facts)
    others = {m.id: m for m in active if m not in constraints and m not in facts}
    yield from (_memory_item("memory", others[hit.id]) for hit in found.memories if hit.id in others)
    for hit in found.messages:
        if not hit.superseded:
            speaker = f"{hit.role} {hit.name}" if hit.name else hit.role
            yield Item(
                "message", hit.id, speaker, hit.content, hit.created_at, {"conversation_id": hit.conversation_id}
            )


@reading
def context(
    db: Reader,
    caller: Caller,
    customer: str,
    query: str = "",
    max_tokens: int = DEFAULT_TOKENS,
    conversation_id: str | None = None,
) -> Context:
    owner = guard.open_for_read(db, caller, customer, "context")
    active = memories.active(db, owner.id)
    found = search.search(db, owner, active, query, CANDIDATES)
    return pack(_items(db, owner, active, found), max_tokens, found.degraded)
