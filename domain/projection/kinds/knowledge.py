"""The vectors of the knowledge base's chunks in Milvus."""

from domain.knowledge import projection
from domain.knowledge.documents import COLLECTIONS
from domain.knowledge.projection import KNOWLEDGE, owner_of
from domain.projection.kinds import Batch, Projection, reach
from storage.ledger import knowledge
from storage.ledger.engine import Transaction, transactional

PAGE = 100


@transactional
def repair(tx: Transaction, after: int, anew: bool) -> Batch:
    projection.take_turn(tx)
    wanted = knowledge.chunks_after(tx, after, PAGE)
    through = reach(list(wanted), PAGE)
    held = KNOWLEDGE.held("id", after, through)
    lacking = [id for id in wanted if anew or id not in held or not held[id].current]
    extra = held.keys() - wanted.keys()
    for collection in COLLECTIONS:
        owner = owner_of(collection)
        projection.write(tx, collection, [id for id in lacking if wanted[id] == collection])
        KNOWLEDGE.delete(owner, [id for id in extra if held[id].owner == owner])
    return Batch(through, len(lacking) + len(extra))


PROJECTIONS = [Projection("knowledge vectors", repair, "milvus", KNOWLEDGE)]
