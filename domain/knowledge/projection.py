"""Keeping Milvus in line with the knowledge base."""

from collections.abc import Collection as Ids
from collections.abc import Sequence
from itertools import islice

from domain.knowledge import chunking
from domain.knowledge.documents import COLLECTIONS
from storage import vectors
from storage.ledger import knowledge, locks
from storage.ledger.engine import Transaction
from storage.ledger.knowledge import Chunk
from storage.ledger.outbox import Event, Outcome
from storage.models.embedder import embedder, pack, unpack

KNOWLEDGE = vectors.Collection("knowledge_v1", partitions=len(COLLECTIONS))


def owner_of(collection: str) -> int:
    return COLLECTIONS.index(collection)


def take_turn(tx: Transaction) -> None:
    """Otherwise a removal could reach Milvus between the reading of a chunk and its writing."""
    locks.hold(tx, "projection:knowledge")


def _views(chunk: Chunk) -> list[str]:
    """A question resembles a heading or one sentence more than it does the whole passage."""
    name = chunk.heading.rpartition(chunking.SEPARATOR)[2] or chunk.title
    return [f"{name}\n{chunk.text}", *dict.fromkeys([name, *chunking.sentences(chunk.text)])]


def write(tx: Transaction, collection: str, ids: Ids[int]) -> None:
    """Put those of the chunks that still exist into Milvus, embedding the ones that the ledger has no vectors for."""
    model, size = embedder().name, embedder().size
    chunks = knowledge.chunks_by_id(tx, ids)
    kept = {chunk.id: chunk.vectors for chunk in chunks if chunk.vectors and chunk.vector_model == model}
    views = {chunk.id: _views(chunk) for chunk in chunks if chunk.id not in kept}
    rows = iter(embedder().embed([text for own in views.values() for text in own]))
    made = {id: b"".join(map(pack, islice(rows, len(own)))) for id, own in views.items()}
    KNOWLEDGE.upsert(owner_of(collection), {id: unpack(own)[:size] for id, own in (kept | made).items()}, model)
    knowledge.keep_vectors(tx, made, model)


def sync(tx: Transaction, event: Event) -> Outcome:
    vectors.ping()  # An outage must not cost an embedding at every try.
    take_turn(tx)
    write(tx, event.payload["collection"], event.payload["chunks"])
    return {"result": "synced"}


def delete(tx: Transaction, events: Sequence[Event]) -> list[Outcome]:
    take_turn(tx)
    for event in events:
        KNOWLEDGE.delete(owner_of(event.payload["collection"]), event.payload["chunks"])
    return [{"result": "deleted"}] * len(events)
