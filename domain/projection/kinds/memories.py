"""Memories' vectors in Milvus."""

from domain.projection import vectors
from domain.projection.kinds import Batch, Projection, reach
from storage.ledger import customers, projections
from storage.ledger.engine import reading, transactional
from storage.models.embedder import embedder
from storage.vectors import MEMORIES, Held

PAGE = 200


def repair(after: int, anew: bool) -> Batch:
    ids = reading(customers.ids_after)(after, PAGE)
    through = reach(ids, PAGE)
    active = reading(projections.active_memories)(ids)
    wanted = {m.id: Held(m.customer_id, current=True) for m in active if m.key.startswith(vectors.PROJECTED)}
    held = MEMORIES.held("owner", after, through)
    adrift = {m.customer_id for m in active if anew or m.vector_model != embedder().name}
    adrift |= {vector.owner for _, vector in wanted.items() ^ held.items()}
    # The comparison took no lock, and only says where to look. Each repair reads the ledger again in its turn.
    for id in sorted(adrift):
        transactional(vectors.project)([id], anew=True)
    return Batch(through, len(adrift))


PROJECTIONS = [Projection("customers' memory vectors", repair, "milvus", MEMORIES)]
