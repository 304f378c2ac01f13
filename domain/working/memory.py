"""Writing and reading a conversation's working memory."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import orjson

from domain.access import guard, policy
from domain.access.callers import Caller
from domain.recall import superseded
from domain.working import items
from domain.working.items import Draft, Item
from storage import clock, working
from storage.errors import Unavailable
from storage.ledger import conversations, customers, memories
from storage.ledger.conversations import Message
from storage.ledger.customers import Customer
from storage.ledger.engine import Reader, Transaction, reading, transactional
from storage.ledger.memories import Memory

MAX_ITEMS = 200
RECENT_TURNS = 10
_LAST_DAY = datetime(9999, 1, 1, tzinfo=UTC)  # A caller's clock may run ahead of ours.


@dataclass(frozen=True)
class Working:
    items: list[Item]  # Newest first.
    turns: list[Message]  # In the order they were said.
    degraded: list[str]


def _live(owner: Customer, conversation_id: str, new: Sequence[Item] = ()) -> list[Item]:
    """Add `new`, and return the items that still count, newest first.

    Any forgetting ends all items written before it. The ledger says when that was, so it holds even if Redis missed it.
    """
    stored = working.touch(owner.id, conversation_id, {item.id: orjson.dumps(item) for item in new})
    now = clock.now()
    live = [i for i in map(items.loaded, stored.values()) if i.expires_at > now and i.revision >= owner.reset_revision]
    live = sorted(live, key=lambda item: item.created_at, reverse=True)[:MAX_ITEMS]
    working.remove(owner.id, conversation_id, stored.keys() - {item.id for item in live})
    return live


def clean(owner: Customer) -> int:
    """Take out of Redis the items that a forgetting has ended. Returns how many a second look still finds."""

    def has_ended(stored: bytes) -> bool:
        return items.loaded(stored).revision < owner.reset_revision

    return working.prune(owner.id, has_ended) and working.prune(owner.id, has_ended)


def _items_of(drafts: Sequence[Draft], revision: int, only_for: str | None = None) -> list[Item]:
    now = clock.now()
    return [items.item_of(d, now + timedelta(microseconds=n), revision, only_for) for n, d in enumerate(drafts)]


def _visible(db: Reader, caller: Caller, owner: Customer, conversation_id: str) -> list[Item]:
    own = [item for item in _live(owner, conversation_id) if item.only_for in (None, caller.identity)]
    if not any("value" in item.entities for item in own):
        return own
    active = {memory.key: memory for memory in memories.active(db, owner.id)}
    return [item for item in own if not _is_overruled(item, active.get(item.content))]


def _is_overruled(item: Item, memory: Memory | None) -> bool:
    """An item that gives a memory's key a value holds until the customer says otherwise."""
    if memory is None or "value" not in item.entities:
        return False
    return memory.value != item.entities["value"] and memory.last_said_at > item.created_at


@transactional
def write(tx: Transaction, caller: Caller, customer: str, conversation_id: str, drafts: Sequence[Draft]) -> list[Item]:
    guard.require(tx, caller, policy.WRITE, customer)
    known = customers.find(tx, customer)
    # Under the customer's lock, a forgetting comes wholly before these items or wholly after them.
    owner = customers.lock(tx, [known.id])[known.id] if known.id else customers.open_for_write(tx, customer)
    new = _items_of(drafts, owner.revision)
    _live(owner, conversation_id, new)
    guard.record(tx, caller, "working.written", customer, items=len(new))
    return new


@reading
def note(
    db: Reader,
    caller: Caller,
    customer: str | None,
    conversation_id: str,
    drafts: Sequence[Draft],
    revision: int | None = None,
    private: bool = False,
) -> None:
    """`write` for a hosted agent, which goes on without Redis and notes nothing about visitors.

    `revision` is the customer's at the start of the run: what was read before a forgetting is not kept after it.
    """
    if customer is None or not drafts:
        return
    guard.require(db, caller, policy.READ, customer)
    if (owner := customers.find(db, customer)).id:
        # A risk officer's notes are not for the customer, nor for their advisor.
        only_for = caller.identity if private or not guard.allows(db, caller, policy.PROPOSE, customer) else None
        with suppress(Unavailable):
            _live(owner, conversation_id, _items_of(drafts, owner.revision if revision is None else revision, only_for))
            if (since := customers.get(db, owner.id)).reset_revision > owner.reset_revision:
                clean(since)  # A forgetting came in between, and its own clean-up may be over.


@reading
def pick(
    db: Reader,
    caller: Caller,
    customer: str | None,
    conversation_id: str,
    types: Collection[str] = (),
    entities: Collection[str] = (),
) -> list[Item]:
    """The items that a hosted agent's action needs, newest first. None for a visitor, or while Redis is down."""
    if customer is None:
        return []
    guard.require(db, caller, policy.READ, customer)
    with suppress(Unavailable):
        return items.needed(_visible(db, caller, customers.find(db, customer), conversation_id), types, entities)
    return []


def _recent_turns(db: Reader, owner: Customer, conversation_id: str) -> list[Message]:
    """Without those that may not be recalled, such as a support chat's, or that hold a superseded claim."""
    if (conversation := conversations.find(db, owner.id, conversation_id)) is None:
        return []
    last = conversations.before(db, conversation.id, _LAST_DAY, limit=RECENT_TURNS)
    marked = superseded.marked(db, owner.id, [turn.id for turn in last])
    current = {id: turn for id, (turn, is_superseded) in marked.items() if not is_superseded}
    return [current[turn.id] for turn in last if turn.id in current]


def of_conversation(db: Reader, caller: Caller, owner: Customer, conversation_id: str) -> Working:
    """Every item, and the recent turns. The caller has checked access."""
    recent = _recent_turns(db, owner, conversation_id)
    try:
        return Working(_visible(db, caller, owner, conversation_id), recent, [])
    except Unavailable:
        return Working([], recent, ["redis"])


@reading
def read(
    db: Reader,
    caller: Caller,
    customer: str,
    conversation_id: str,
    types: Collection[str] = (),
    entities: Collection[str] = (),
    unsure: bool = False,
) -> Working:
    """What a prompt may get. `unsure` adds the items whose confidence is too low for one."""
    held = of_conversation(db, caller, guard.open_for_read(db, caller, customer, "working"), conversation_id)
    return Working(items.needed(held.items, types, entities, unsure), held.turns, held.degraded)


@reading
def clear(db: Reader, caller: Caller, customer: str, conversation_id: str) -> None:
    guard.require(db, caller, policy.WRITE, customer)
    working.clear(customers.find(db, customer).id, conversation_id)
    guard.record(db, caller, "working.cleared", customer)
