"""The vectors of approved cases in Milvus."""

from domain.experience import projection
from domain.experience.projection import EXPERIENCE
from domain.projection.kinds import Batch, Projection, reach
from storage.ledger import experience
from storage.ledger.engine import Transaction, transactional

PAGE = 200


@transactional
def repair(tx: Transaction, after: int, anew: bool) -> Batch:
    projection.take_turn(tx)
    wanted = experience.approved_after(tx, after, PAGE)
    through = reach(wanted, PAGE)
    held = EXPERIENCE.held("id", after, through)
    right = {id for id in wanted if id in held and held[id].current and not anew}
    adrift = {*wanted, *held} - right
    projection.write(tx, adrift)
    return Batch(through, len(adrift))


PROJECTIONS = [Projection("experience vectors", repair, "milvus", EXPERIENCE)]
