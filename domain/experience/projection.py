"""Keeping Milvus in line with the approved cases."""

from collections.abc import Collection as Ids
from collections.abc import Sequence

from storage import vectors
from storage.ledger import experience, locks
from storage.ledger.engine import Transaction
from storage.ledger.outbox import Event, Outcome
from storage.models.embedder import embedder, pack, unpack

EXPERIENCE = vectors.Collection("experience_v1", partitions=1)
FIRM = 0  # The owner of every case.


def take_turn(tx: Transaction) -> None:
    locks.hold(tx, "projection:experience")


def write(tx: Transaction, ids: Ids[int]) -> None:
    """Make Milvus hold those of the cases that are approved, and not the others."""
    model = embedder().name
    shared = experience.approved(tx, ids)
    kept = experience.vectors(tx, [case.id for case in shared], model)
    lacking = {case.id: case.situation for case in shared if case.id not in kept}
    made = dict(zip(lacking, map(pack, embedder().embed(list(lacking.values()))), strict=True))
    EXPERIENCE.upsert(FIRM, {id: unpack(vector) for id, vector in (kept | made).items()}, model)
    EXPERIENCE.delete(FIRM, sorted(set(ids) - {case.id for case in shared}))
    for id, vector in made.items():
        experience.change(tx, id, {"vector": vector, "vector_model": model})


def sync(tx: Transaction, events: Sequence[Event]) -> list[Outcome]:
    take_turn(tx)
    write(tx, {id for event in events for id in event.payload["cases"]})
    return [{"result": "synced"}] * len(events)
