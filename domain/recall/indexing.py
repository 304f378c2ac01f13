"""Making messages searchable."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from domain.recall.passages import passages
from domain.recall.terms import message_terms
from storage.ledger import conversations, customers, message_index
from storage.ledger.engine import Transaction
from storage.ledger.outbox import Event, Outcome
from storage.models.embedder import embedder, lexicon, pack


def index_messages(tx: Transaction, ids: Sequence[int]) -> None:
    messages = conversations.messages_by_id(tx, ids)
    pieces = [passages(message.content) for message in messages]
    vectors = embedder().embed([piece for own in pieces for piece in own])
    keywords = [message_terms(message.content, lexicon()).tobytes() for message in messages]
    owners = customers.revise(tx, (message.customer_id for message in messages))
    spans = pairwise(accumulate(map(len, pieces), initial=0))
    entries = [
        message_index.Indexed(m.id, owners[m.customer_id].revision, words, pack(vectors[start:end]), embedder().name)
        for m, words, (start, end) in zip(messages, keywords, spans, strict=True)
    ]
    message_index.store(tx, entries)


def index(tx: Transaction, events: Sequence[Event]) -> list[Outcome]:
    index_messages(tx, [id for event in events for id in event.payload["messages"]])
    return [{"result": "indexed"}] * len(events)
