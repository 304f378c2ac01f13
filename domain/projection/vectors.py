"""Keeping Milvus in line with a customer's memories."""

from collections.abc import Sequence

from storage.ledger import customers, locks, memories
from storage.ledger.engine import Reader, Transaction
from storage.ledger.memories import Memory
from storage.ledger.outbox import Event, Outcome
from storage.models.embedder import Vector, embedder, pack, unpack
from storage.vectors import MEMORIES

PROJECTED = ("preference:", "goal:")


def take_turn(tx: Transaction, customer_id: int) -> None:
    """A customer's projections and clean-ups run one at a time, without holding up that customer's writes."""
    locks.hold(tx, f"projection:{customer_id}")


def _text(memory: Memory) -> str:
    return f"{memory.content} ({memory.key.partition(':')[2].replace('_', ' ')}: {memory.value})"


def _write(db: Reader, customer_id: int) -> list[tuple[Memory, Vector]]:
    """Make Milvus hold the customer's present memories and no others. Returns the vectors that had to be made."""
    wanted = [memory for memory in memories.active(db, customer_id) if memory.key.startswith(PROJECTED)]
    model = embedder().name
    kept = memories.vectors(db, [memory.id for memory in wanted], model)
    lacking = [memory for memory in wanted if memory.id not in kept]
    made = list(zip(lacking, embedder().embed([_text(memory) for memory in lacking]), strict=True))
    present = MEMORIES.ids(customer_id)
    missing = {id: unpack(vector) for id, vector in kept.items() if id not in present}
    MEMORIES.upsert(customer_id, missing | {memory.id: vector for memory, vector in made}, model)
    MEMORIES.delete(customer_id, sorted(present - {memory.id for memory in wanted}))
    return made


def sync(tx: Transaction, events: Sequence[Event]) -> list[Outcome]:
    """It reads the present state, so an old or repeated event cannot overwrite anything newer."""
    owners = sorted({event.customer_id for event in events})
    for id in owners:
        take_turn(tx, id)
    made = [pair for id in owners for pair in _write(tx, id)]
    customers.revise(tx, owners)  # Recall's answers change with Milvus.
    for memory, vector in made:
        memories.keep_vector(tx, memory, pack(vector), embedder().name)
    return [{"result": "synced"}] * len(events)
