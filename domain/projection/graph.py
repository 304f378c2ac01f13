"""Keeping Neo4j in line with customers' memories and holdings, and reading it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from domain.access import guard
from domain.access.callers import Caller
from domain.projection.vectors import PROJECTED, take_turn
from domain.vocabulary.current import vocabulary as current_vocabulary
from domain.vocabulary.model import Vocabulary
from storage import graph
from storage.errors import Unavailable
from storage.graph import Edge
from storage.ledger import business, projections
from storage.ledger.engine import Reader, Transaction, reading
from storage.ledger.outbox import Event, Outcome


@dataclass(frozen=True)
class Graph:
    edges: list[Edge]
    degraded: list[str]


def edge_of(vocabulary: Vocabulary, key: str, value: Any) -> Edge | None:
    """Tags are shared between customers, so they are made of the vocabulary's words and numbers, never free text."""
    group, _, name = key.partition(":")
    entry = vocabulary.entries.get(key)
    if entry is None or value is False:
        return None
    tag = name if value is True or entry.type in ("text", "amount") or not entry.takes(value) else f"{name}:{value}"
    return Edge("HAS_GOAL" if group == "goal" else "PREFERS", tag)


def wanted(db: Reader, customer_ids: Collection[int]) -> dict[int, set[Edge]]:
    """The edges that each customer has according to the ledger."""
    vocabulary = current_vocabulary(db)
    edges = {
        id: {Edge("HOLDS", holding.product) for holding in holdings if holding.in_graph}
        for id, holdings in business.holdings_for(db, customer_ids).items()
    }
    for memory in projections.active_memories(db, customer_ids, PROJECTED):
        if edge := edge_of(vocabulary, memory.key, memory.value):
            edges[memory.customer_id].add(edge)
    return edges


def project(tx: Transaction, customer_ids: Collection[int]) -> None:
    """It reads the present state, so an old or repeated event cannot overwrite anything newer."""
    for id in sorted(customer_ids):
        take_turn(tx, id)
    graph.replace(wanted(tx, customer_ids))


def sync(tx: Transaction, events: Sequence[Event]) -> list[Outcome]:
    project(tx, {event.customer_id for event in events})
    return [{"result": "synced"}] * len(events)


def graph_of(db: Reader, customer_id: int) -> Graph:
    """Each edge is checked against the ledger, so what was forgotten goes at once. The caller has checked access."""
    true = wanted(db, [customer_id])[customer_id]
    try:
        return Graph(sorted(true & graph.edges_for([customer_id]).get(customer_id, set())), [])
    except Unavailable:
        return Graph(sorted(true), ["neo4j"])


@reading
def read(db: Reader, caller: Caller, customer: str) -> Graph:
    return graph_of(db, guard.open_for_read(db, caller, customer, "graph").id)
