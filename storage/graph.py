"""Neo4j: customers by their internal id, tags from the vocabulary, and product codes. No customer's words reach it."""

import logging
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote, urlsplit

from storage.errors import NotConfigured
from storage.process import Breaker, per_process
from storage.settings import settings

CONNECT_TIMEOUT = 2.0
QUERY_TIMEOUT = 30.0  # The driver's own time-outs are longer than a lease.

# The node that each type of edge points to, and the property that names it.
TARGETS = {"PREFERS": ("Tag", "name"), "HAS_GOAL": ("Tag", "name"), "HOLDS": ("Product", "code")}


@dataclass(frozen=True, order=True, slots=True)
class Edge:
    type: str
    target: str


def _is_outage(error: Exception) -> bool:
    from neo4j.exceptions import AuthError, DriverError, TransientError

    # The driver raises a bare ValueError for a host name that does not resolve.
    return isinstance(error, AuthError | DriverError | TransientError | OSError | ValueError)


_breaker = Breaker("neo4j", _is_outage)


@per_process
def _driver() -> Any:
    from neo4j import GraphDatabase

    logging.getLogger("neo4j").setLevel(logging.CRITICAL)
    url = urlsplit(settings().neo4j_url or "")
    return GraphDatabase.driver(
        f"{url.scheme}://{url.netloc.rpartition('@')[2]}",
        auth=(unquote(url.username), unquote(url.password or "")) if url.username else None,
        database=url.path.strip("/") or "neo4j",
        connection_timeout=CONNECT_TIMEOUT,
        connection_acquisition_timeout=2 * CONNECT_TIMEOUT,
        liveness_check_timeout=5,
        notifications_min_severity="OFF",
        telemetry_disabled=True,
    )


def disconnect() -> None:
    """Close this process's connections."""
    if settings().neo4j_url:
        _driver().close()
    _driver.cache_clear()


def run(cypher: str, **parameters: Any) -> list[list[Any]]:
    """Run one statement as a transaction of its own."""
    if not settings().neo4j_url:
        raise NotConfigured("neo4j")
    from neo4j import Query

    with _breaker.guard(), _driver().session() as session:
        rows: list[list[Any]] = session.run(Query(cypher, timeout=QUERY_TIMEOUT), parameters).values()
    return rows


def ping() -> None:
    run("RETURN 1")


def _constrain() -> None:
    """MERGE is safe under concurrency only with these. A server may be wiped at any time, so none is assumed."""
    present = {name for (name,) in run("SHOW CONSTRAINTS YIELD name")}
    for label, key in sorted({("Customer", "id"), *TARGETS.values()}):
        if (name := f"keepbook_{label.lower()}") not in present:
            run(f"CREATE CONSTRAINT {name} IF NOT EXISTS FOR (n:{label}) REQUIRE n.{key} IS UNIQUE")


def edges_for(customer_ids: Collection[int]) -> dict[int, set[Edge]]:
    """The edges of those of the customers who have a node."""
    rows = run(
        "MATCH (c:Customer) WHERE c.id IN $ids RETURN c.id, "
        f"[(c)-[r:{'|'.join(TARGETS)}]->(t) | [type(r), coalesce(t.code, t.name)]]",
        ids=list(customer_ids),
    )
    return {id: {Edge(*edge) for edge in edges} for id, edges in rows}


_REPLACE = (
    "UNWIND $customers AS row MERGE (c:Customer {id: row.id}) WITH c, row "
    f"CALL {{ WITH c, row MATCH (c)-[r:{'|'.join(TARGETS)}]->(t) "
    "WHERE NOT coalesce(coalesce(t.code, t.name) IN row[type(r)], false) DELETE r } "
) + " ".join(
    f"FOREACH (target IN row.{kind} | MERGE (t:{label} {{{key}: target}}) MERGE (c)-[:{kind}]->(t))"
    for kind, (label, key) in TARGETS.items()
)


def replace(edges: Mapping[int, Collection[Edge]]) -> None:
    """Give each customer exactly these edges. One who has none has no node either."""
    rows = [
        {"id": id, **{kind: sorted(edge.target for edge in own if edge.type == kind) for kind in TARGETS}}
        for id, own in edges.items()
        if own
    ]
    if rows:
        _constrain()
        run(_REPLACE, customers=rows)
    if bare := [id for id, own in edges.items() if not own]:
        run("MATCH (c:Customer) WHERE c.id IN $ids DETACH DELETE c", ids=bare)


def count_customer(customer_id: int) -> int:
    """How many nodes and edges the customer has."""
    return sum(1 + len(edges) for edges in edges_for([customer_id]).values())


def customers_between(after: int, through: int) -> list[int]:
    query = "MATCH (c:Customer) WHERE $after < c.id <= $through RETURN c.id"
    return [id for (id,) in run(query, after=after, through=through)]
