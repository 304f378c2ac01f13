"""Keeping Milvus in line with a customer's memories."""

from collections.abc import Collection, Sequence

from storage.ledger import customers, locks, memories
from storage.ledger.engine import Reader, Transaction
from storage.ledger.memories import Memory
from storage.ledger.outbox import Event, Outcome
from storage.models.embedder import embedder, pack, unpack
from storage.vectors import MEMORIES

PROJECTED = ("preference:", "goal:")


def take_turn(tx: Transaction, customer_id: int) -> None:
    """A customer's projections and clean-ups run one at a time, without holding up that customer's writes."""
    locks.hold(tx, f"projection:{customer_id}")


def _text(memory: Memory) -> str:
    name = memory.key.partition(":")[2].replace("_", " ")
    return (
        f"{name}: {memory.content}" if memory.value == memory.content else f"{memory.content} ({name}: {memory.value})"
    )


def _write(db: Reader, customer_id: int, anew: bool) -> list[tuple[Memory, bytes]]:
    """Make Milvus hold the customer's present memories and no others. Returns the vectors that had to be made.

    The ledger keeps a vector for every active memory, since recall matches notes by them too.
    """
    active = memories.active(db, customer_id)
    wanted = {memory.id for memory in active if memory.key.startswith(PROJECTED)}
    model = embedder().name
    kept = memories.vectors(db, [memory.id for memory in active], model)
    lacking = [memory for memory in active if memory.id not in kept]
    made = list(zip(lacking, map(pack, embedder().embed([_text(memory) for memory in lacking])), strict=True))
    present = MEMORIES.ids(customer_id)
    due = {id: vector for id, vector in kept.items() if anew or id not in present} | {m.id: v for m, v in made}
    # Always in the ledger's rounded form, so that a rebuild gives the very same scores.
    MEMORIES.upsert(customer_id, {id: unpack(vector) for id, vector in due.items() if id in wanted}, model)
    MEMORIES.delete(customer_id, sorted(present - wanted))
    return made


def project(tx: Transaction, customer_ids: Collection[int], anew: bool = False) -> None:
    """It reads the present state, so an old or repeated event cannot overwrite anything newer."""
    owners = sorted(customer_ids)
    for id in owners:
        take_turn(tx, id)
    made = [pair for id in owners for pair in _write(tx, id, anew)]
    customers.revise(tx, owners)  # Recall's answers change with Milvus.
    for memory, vector in made:
        memories.keep_vector(tx, memory, vector, embedder().name)


def sync(tx: Transaction, events: Sequence[Event]) -> list[Outcome]:
    project(tx, {event.customer_id for event in events})
    return [{"result": "synced"}] * len(events)
