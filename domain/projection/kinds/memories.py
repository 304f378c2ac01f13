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
    wanted = reading(projections.active_memories)(ids, vectors.PROJECTED)
    held = MEMORIES.held("owner", after, through)
    right = {m.id for m in wanted if m.vector_model == embedder().name and held.get(m.id) == Held(m.customer_id, True)}
    adrift = {m.customer_id for m in wanted if anew or m.id not in right}
    adrift |= {vector.owner for id, vector in held.items() if id not in right}
    # The comparison took no lock, and only says where to look. Each repair reads the ledger again in its turn.
    for id in sorted(adrift):
        transactional(vectors.project)([id], anew=True)
    return Batch(through, len(adrift))


PROJECTIONS = [Projection("customers' memory vectors", repair, "milvus", MEMORIES)]
