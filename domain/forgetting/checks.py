"""After a forgetting: clean each store, look into it again, and put the result in the receipt and the audit."""

from collections.abc import Callable
from dataclasses import dataclass

from domain.access import guard
from domain.access.callers import job
from domain.delivery.events import CANDIDATE_REQUESTED, EXTRACTION_REQUESTED, MESSAGE_INDEX_REQUESTED
from domain.forgetting import events
from domain.forgetting.subjects import subjects
from domain.memory.events import EPISODE_REQUESTED
from domain.projection import graph as graph_projection
from domain.projection.vectors import take_turn
from domain.webhooks.announcing import announce
from storage import graph
from storage.errors import Failure, Unavailable
from storage.ledger import customers, erasures, memories, removal, walk
from storage.ledger.customers import Customer
from storage.ledger.engine import Transaction, transactional
from storage.ledger.erasures import Record
from storage.ledger.outbox import Event, EventType, Outcome, emit
from storage.settings import settings
from storage.vectors import MEMORIES

CLEANED = "cleaned"
NOT_CONFIGURED = "not_configured"
READERS = (EXTRACTION_REQUESTED, CANDIDATE_REQUESTED, MESSAGE_INDEX_REQUESTED, EPISODE_REQUESTED)


@dataclass(frozen=True)
class Store:
    """`clean` removes what the ledger no longer backs, and returns how many such items a second look finds."""

    name: str
    event: EventType
    clean: Callable[[Transaction, Customer], int]

    def check(self, tx: Transaction, event: Event) -> Outcome:
        take_turn(tx, event.customer_id)
        try:
            left = self.clean(tx, customers.get(tx, event.customer_id))
        except Unavailable as outage:
            # In a transaction of its own: this one rolls back, and its event waits for the store.
            transactional(_record)(event.payload["erasure"], {self.name: outage.code.lower()})
            raise
        return _cleaned(tx, event, self.name, left)


def _clean_cache(tx: Transaction, customer: Customer) -> int:
    return sum(subject.clean(customer) for subject in subjects() if subject.clean)


def _clean_vectors(tx: Transaction, customer: Customer) -> int:
    backed = {memory.id for memory in memories.active(tx, customer.id)}
    MEMORIES.delete(customer.id, sorted(MEMORIES.ids(customer.id) - backed))
    return len(MEMORIES.ids(customer.id) - backed)


def _clean_graph(tx: Transaction, customer: Customer) -> int:
    backed = graph_projection.wanted(tx, [customer.id])
    graph.replace(backed)
    if not backed[customer.id]:
        return graph.count_customer(customer.id)
    return len(graph.edges_for([customer.id]).get(customer.id, set()) - backed[customer.id])


STORES = (
    Store("redis", events.CACHE_ERASURE_REQUESTED, _clean_cache),
    Store("milvus", events.VECTOR_ERASURE_REQUESTED, _clean_vectors),
    Store("neo4j", events.GRAPH_ERASURE_REQUESTED, _clean_graph),
)


def begin(tx: Transaction, event: Event) -> Outcome:
    """Check the ledger, which the accepting transaction cleaned, and ask for each other store to be."""
    id = event.payload["erasure"]
    erasure = erasures.lock(tx, id)
    deleted = erasure.mode == "delete"
    if erasure.scope == "customer":
        left = walk.count_up_to(tx, event.customer_id, event.payload["last_ids"], deleted)
        erasures.revive_dead(tx, event.customer_id, [kind.name for kind in READERS])  # They now end as dropped.
    else:
        left = removal.count_left(tx, event.customer_id, event.payload["memories"], deleted)
    for store in STORES:
        emit(tx, store.event, event.receipt, event.customer_id, erasure=id)
    _record(tx, id, {store.name: NOT_CONFIGURED for store in STORES if not settings().configured(store.name)})
    return _cleaned(tx, event, "mysql", left)


def _cleaned(tx: Transaction, event: Event, store: str, left: int) -> Outcome:
    if left:
        raise Failure(f"LEFT_IN_{store.upper()}")
    erasure = _record(tx, event.payload["erasure"], {store: CLEANED})
    if store == "milvus" and erasure.mode == "delete":
        erasures.change(tx, [erasure.id], awaits_purge=True)
    if not erasure.finished and all(erasure.results.get(s.name) in (CLEANED, NOT_CONFIGURED) for s in STORES):
        erasures.change(tx, [erasure.id], finished=True)
        ending = events.DELETED if erasure.mode == "delete" else events.INVALIDATED
        emit(tx, ending, event.receipt, event.customer_id, erasure=erasure.id)
    return {"store": store, "result": CLEANED, "left": left}


def _record(tx: Transaction, id: int, results: dict[str, str]) -> Record:
    """Note stores' results, and audit those that are news."""
    erasure = erasures.lock(tx, id)
    for store, result in results.items():
        if erasure.results.get(store) not in (result, CLEANED):
            erasure.results[store] = result
            shown = {"result": CLEANED} if result == CLEANED else {"result": "skipped", "reason": result}
            _audit(tx, erasure, "erasure.checked", store=store, **shown)
    erasures.change(tx, [id], results=erasure.results)
    return erasure


def _audit(tx: Transaction, erasure: Record, action: str, **detail: object) -> None:
    customer = customers.get(tx, erasure.customer_id).ref
    guard.record(tx, job("erasure", customer), action, customer, receipt=erasure.receipt, **detail)


def finish(tx: Transaction, event: Event) -> Outcome:
    erasure = erasures.lock(tx, event.payload["erasure"])
    stores = {store: CLEANED if result == CLEANED else "skipped" for store, result in erasure.results.items()}
    summary = {"mode": erasure.mode, "scope": erasure.scope, "stores": stores}
    _audit(tx, erasure, "erasure.finished", **summary)
    announce(tx, "erasure.finished", erasure.customer_id, receipt=erasure.receipt, **summary)
    return {"result": "finished", **summary}
