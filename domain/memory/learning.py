"""Reading stored messages for memories."""

from collections.abc import Sequence

from domain.extraction import extractor
from domain.extraction.claims import Turn
from domain.memory import writing
from domain.vocabulary.current import vocabulary as current_vocabulary
from domain.vocabulary.model import Vocabulary
from storage.ledger import conversations, customers
from storage.ledger.conversations import Message
from storage.ledger.engine import Reader, Transaction
from storage.ledger.memories import Evidence
from storage.ledger.outbox import Event, Outcome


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
    return [_write(tx, event, [s for id in event.payload["messages"] for s in found.get(id, [])]) for event in events]


def _write(tx: Transaction, event: Event, statements: list[Evidence]) -> Outcome:
    if not statements:
        return {"result": "nothing_found"}
    # Read again, under the customer's lock: a message may have been forgotten meanwhile.
    messages = conversations.messages_by_id(tx, event.payload["messages"])
    channels: dict[int | None, str] = {message.id: message.channel for message in messages}
    advisory, support = ([s for s in statements if channels.get(s.message_id) == c] for c in ("advisory", "support"))
    ids = writing.remember(tx, event.customer_id, advisory, event.receipt)
    ids += writing.propose(tx, event.customer_id, support)
    return {"result": "extracted", "memories": ids}
