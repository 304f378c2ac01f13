"""Customers' edges in Neo4j."""

from domain.projection import graph
from domain.projection.kinds import Batch, Projection, reach
from storage import graph as store
from storage.ledger import customers
from storage.ledger.engine import reading, transactional

PAGE = 200


def repair(after: int, anew: bool) -> Batch:
    ids = reading(customers.ids_after)(after, PAGE)
    through = reach(ids, PAGE)
    wanted = reading(graph.wanted)(ids)
    held = store.edges_for(store.customers_between(after, through))
    adrift = [id for id in {*wanted, *held} if (wanted.get(id) or None) != held.get(id)]
    transactional(graph.project)(adrift)
    return Batch(through, len(adrift))


PROJECTIONS = [Projection("customers' graphs", repair, "neo4j")]
