"""What a model should know about a customer before it answers."""

from collections.abc import Iterator

import orjson

from domain.access import guard, policy
from domain.access.callers import Caller
from domain.experience import search as cases
from domain.profile.rules import is_fact
from domain.recall import search
from domain.recall.packing import Context, Item, pack
from domain.vocabulary.current import vocabulary as current_vocabulary
from domain.vocabulary.model import NOTE
from domain.working.items import needed
from domain.working.memory import Working, of_conversation
from storage.ledger import exact_facts, profiles
from storage.ledger.conversations import Message
from storage.ledger.customers import Customer
from storage.ledger.engine import Reader, reading
from storage.ledger.memories import Memory

DEFAULT_TOKENS = 1500
CANDIDATES = 20
EXACT_FACTS = 30


def _memory_item(kind: str, memory: Memory) -> Item:
    details = "".join(f", {name} {memory.details[name]}" for name in ("amount", "date") if name in memory.details)
    label = memory.key if memory.key.startswith(NOTE) else f"{memory.key} = {memory.value}{details}"
    return Item(kind, memory.id, label, memory.content, memory.last_said_at, {"key": memory.key})


def _json(value: object) -> str:
    return value if isinstance(value, str) else orjson.dumps(value).decode()


def _said_item(kind: str, id: str, conversation_id: str, said: Message | search.MessageHit) -> Item:
    speaker = f"{said.role} {said.name}" if said.name else said.role
    return Item(kind, id, speaker, said.content, said.created_at, {"conversation_id": conversation_id})


def _profile_items(db: Reader, customer: Customer, active: list[Memory]) -> Iterator[Item]:
    """Profile lines come from the memories themselves, so a lagging rebuild shows no old claim."""
    vocabulary = current_vocabulary(db)
    constraints = [m for m in active if m.key.startswith("constraint:")]
    facts = [m for m in active if m not in constraints and is_fact(m) and vocabulary.profile_path(m.key)]
    yield from (_memory_item("constraint", memory) for memory in constraints)
    profile = profiles.current(db, customer.id)
    if profile.investor_type:
        yield Item("assessment", profile.version, "investor_type", profile.investor_type, profile.updated_at, {})
    yield from (_memory_item("profile", memory) for memory in facts)
    for fact in exact_facts.latest(db, customer.id, EXACT_FACTS):
        source = {"attribute": fact.attribute, "version": fact.version}
        yield Item("fact", fact.id, fact.attribute, _json(fact.value), fact.updated_at, source)


def _working_items(held: Working) -> Iterator[Item]:
    for item in needed(held.items):
        text = " ".join(_json(part) for part in (item.content, item.entities) if part)
        yield Item("working", item.id, item.type, text, item.created_at, {"source": item.source})
    yield from (_said_item("turn", turn.ref, turn.conversation_ref, turn) for turn in reversed(held.turns))


def _recalled_items(found: search.Recall, active: list[Memory], earlier: list[Item]) -> Iterator[Item]:
    """What recall found, without what is among the `earlier` items."""
    shown = {item.id for item in earlier if item.kind in ("constraint", "profile")}
    others = {memory.id: memory for memory in active if memory.id not in shown}
    yield from (_memory_item("memory", others[hit.id]) for hit in found.memories if hit.id in others)
    turns = {(item.id, item.source["conversation_id"]) for item in earlier if item.kind == "turn"}
    for hit in found.messages:
        if not hit.superseded and (hit.id, hit.conversation_id) not in turns:
            yield _said_item("message", hit.id, hit.conversation_id, hit)


def _case_item(case: cases.Hit) -> Item:
    label = "another case, " + ("succeeded" if case.succeeded else "failed")
    return Item(
        "experience", case.id, label, f"{case.situation} → {case.action} → {case.outcome}", case.approved_at, {}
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
    """Most binding first: constraints, profile and exact facts, working memory, memories, messages, experience."""
    owner = guard.open_for_read(db, caller, customer, "context")
    found, active = search.search(db, owner, query, CANDIDATES)
    held = of_conversation(db, caller, owner, conversation_id) if conversation_id else Working([], [], [])
    alike = cases.alike(db, query if guard.allows(db, caller, policy.SERVE) else "")
    items = [*_profile_items(db, owner, active), *_working_items(held)]
    items += [*_recalled_items(found, active, items), *map(_case_item, alike.items)]
    return pack(items, max_tokens, sorted({*found.degraded, *held.degraded, *alike.degraded}))
