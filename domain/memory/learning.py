"""Reading stored messages for memories."""

from collections.abc import Mapping, Sequence

from domain.extraction import extractor
from domain.extraction.claims import Turn
from domain.forgetting import requests, tombstones
from domain.forgetting.words import GAP
from domain.memory import writing
from domain.vocabulary.current import vocabulary as current_vocabulary
from domain.vocabulary.model import Vocabulary
from storage.ledger import conversations, customers
from storage.ledger.conversations import Message
from storage.ledger.engine import Reader, Transaction
from storage.ledger.memories import Evidence
from storage.ledger.outbox import Event, Outcome
from storage.models import language


def statements_in(db: Reader, vocabulary: Vocabulary, message: Message) -> list[Evidence]:
    if message.role != "user":
        return []
    before = conversations.before(db, message.conversation_id, message.created_at, message.id)
    turn = Turn(message.content, message.created_at, before[0].content if before else "")
    return [
        writing.evidence_of(vocabulary, claim, message.created_at, "message", str(message.id), message.id)
        for claim in extractor.extract(vocabulary, turn)
    ]


def learn(tx: Transaction, events: Sequence[Event]) -> list[Outcome]:
    """Extract from each event's messages. All reading comes first, so that no lock waits on a language model."""
    vocabulary = current_vocabulary(tx)
    messages = conversations.messages_by_id(tx, (id for event in events for id in event.payload["messages"]))
    found = {message.id: statements_in(tx, vocabulary, message) for message in messages}
    if owners := {message.customer_id for message in messages if found[message.id]}:
        customers.revise(tx, owners)
    if language.configured():
        customers.lock(tx, (message.customer_id for message in messages))
        conversations.mark_read(tx, found, extractor.version())
    return [_write(tx, event, found) for event in events]


def _write(tx: Transaction, event: Event, found: Mapping[int, list[Evidence]]) -> Outcome:
    wanted = event.payload["messages"]
    if wanted and found.keys().isdisjoint(wanted):
        return {"result": "dropped"}
    if not (statements := [item for id in wanted for item in found.get(id, [])]):
        return {"result": "nothing_found"}
    # Read again, under the customer's lock: a message may have been forgotten meanwhile.
    present: dict[int | None, Message] = {m.id: m for m in conversations.messages_by_id(tx, wanted)}
    if not (statements := [s for s in statements if s.message_id in present and _still_says(present[s.message_id], s)]):
        return {"result": "dropped"}
    advisory, support = ([s for s in statements if present[s.message_id].channel == c] for c in ("advisory", "support"))
    ids = writing.remember(tx, event.customer_id, advisory, event.receipt)
    ids += writing.propose(tx, event.customer_id, support)
    if len(ids) < len(statements):
        _forget_latecomers(tx, event.customer_id, statements)
    return {"result": "extracted", "memories": ids}


def _still_says(message: Message, statement: Evidence) -> bool:
    return GAP not in message.content or statement.quote in message.content


def _forget_latecomers(tx: Transaction, customer_id: int, statements: Sequence[Evidence]) -> None:
    stones = tombstones.over(tx, customer_id, statements)
    for mode in requests.MODES:
        if late := [item for item, stone in zip(statements, stones, strict=True) if stone and stone.mode == mode]:
            requests.forget_latecomers(tx, customer_id, late, mode)
