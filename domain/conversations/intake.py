"""Taking messages in."""

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from domain.access import guard, policy
from domain.access.callers import Caller
from domain.conversations.secrets import mask, may_be_an_answer
from domain.delivery import events, receipts
from domain.errors import WrongState
from domain.forgetting import tombstones
from storage import clock
from storage.ledger import conversations, customers, erasures
from storage.ledger.conversations import Conversation
from storage.ledger.customers import Customer
from storage.ledger.engine import Reader, Transaction, transactional
from storage.ledger.outbox import emit
from storage.settings import settings

CHANNELS = ("advisory", "support")
MAX_CHARACTERS = 32_000
MAX_MESSAGES = 500
# The most work that one event stands for, so that a large request does not hold a worker for long.
EVENT_MESSAGES = 32
EVENT_CHARACTERS = 16_000


@dataclass(frozen=True)
class Draft:
    role: str
    content: str
    id: str | None = None
    name: str | None = None
    created_at: datetime | None = None


@transactional
def post(
    tx: Transaction,
    caller: Caller,
    customer: str,
    conversation_id: str,
    messages: Sequence[Draft],
    channel: str | None = None,
) -> receipts.Ids:
    guard.require(tx, caller, policy.PROPOSE, customer)
    owner = customers.open_for_write(tx, customer)
    conversation = open_conversation(tx, owner, conversation_id, channel)
    if conversation.channel == "advisory":
        guard.require(tx, caller, policy.WRITE, customer)

    def work(receipt: str) -> receipts.Ids:
        stored = append(tx, owner, conversation, messages, receipt)
        if owner.reset_revision and not stored:
            conversations.remove_if_empty(tx, conversation.id)  # A refused import leaves not even its ids.
        return {"stored": len(stored)}

    return receipts.accept(tx, caller, "messages.posted", customer, work)


def open_conversation(tx: Transaction, customer: Customer, ref: str, channel: str | None) -> Conversation:
    """Find or start a conversation of a locked customer. Its first message fixes its channel."""
    conversation = conversations.find(tx, customer.id, ref)
    if conversation is None:
        return conversations.create(tx, customer.id, ref, channel or "advisory", clock.now())
    if channel not in (None, conversation.channel):
        raise WrongState("channel_fixed", f"This conversation's channel is {conversation.channel}. Start another one.")
    return conversation


def append(
    tx: Transaction, customer: Customer, conversation: Conversation, drafts: Sequence[Draft], receipt: str | None
) -> list[int]:
    """Store the messages that are new, with the events that read them, and return their ids.

    The caller has locked the customer and raised their revision.
    """
    new = _unseen(tx, conversation, _masked(tx, conversation, drafts))
    if new and customer.reset_revision:
        new = _unforgotten(tx, customer, conversation, new)
    if not new:
        return []
    advisory = conversation.channel == "advisory"
    ids = conversations.add_messages(tx, customer, conversation.id, advisory, _rows(new))
    for chunk in _chunks(ids, new):
        if said := [id for id, draft in chunk if draft.role == "user"]:
            reading = events.EXTRACTION_REQUESTED if advisory else events.CANDIDATE_REQUESTED
            emit(tx, reading, receipt, customer.id, messages=said)
        if advisory and settings().message_search:
            emit(tx, events.MESSAGE_INDEX_REQUESTED, receipt, customer.id, messages=[id for id, _ in chunk])
    return ids


def _masked(db: Reader, conversation: Conversation, drafts: Sequence[Draft]) -> list[Draft]:
    previous = ""
    if may_be_an_answer(drafts[0].content):
        earlier = conversations.before(db, conversation.id, drafts[0].created_at or clock.now())
        previous = earlier[0].content if earlier else ""
    turns_before = [previous, *(draft.content for draft in drafts)]
    return [
        replace(draft, content=mask(draft.content, before), name=draft.name and mask(draft.name))
        for draft, before in zip(drafts, turns_before, strict=False)
    ]


def _unseen(db: Reader, conversation: Conversation, drafts: Sequence[Draft]) -> list[Draft]:
    refs = [draft.id for draft in drafts if draft.id]
    seen = conversations.known_refs(db, conversation.id, refs) if refs else set()
    new = []
    for draft in drafts:
        if draft.id not in seen:
            new.append(draft)
        if draft.id:
            seen.add(draft.id)
    return new


def _unforgotten(db: Reader, customer: Customer, conversation: Conversation, drafts: Sequence[Draft]) -> list[Draft]:
    marks = [tombstones.of_message(conversation.ref, d.id, d.role, d.content, d.created_at) for d in drafts]
    digests = [digest for own in marks for digest in own]
    stones = erasures.standing(db, customer.id, digests) if digests else {}
    return [draft for draft, own in zip(drafts, marks, strict=True) if stones.keys().isdisjoint(own)]


def _rows(drafts: Sequence[Draft]) -> list[dict[str, Any]]:
    now = clock.now()
    return [
        {
            "ref": draft.id or secrets.token_hex(12),
            "role": draft.role,
            "name": draft.name,
            "content": draft.content,
            "created_at": draft.created_at or now,
        }
        for draft in drafts
    ]


def _chunks(ids: Sequence[int], drafts: Sequence[Draft]) -> Iterator[list[tuple[int, Draft]]]:
    chunk: list[tuple[int, Draft]] = []
    characters = 0
    for id, draft in zip(ids, drafts, strict=True):
        chunk.append((id, draft))
        characters += len(draft.content)
        if len(chunk) == EVENT_MESSAGES or characters >= EVENT_CHARACTERS:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk
