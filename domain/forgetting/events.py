"""The events that follow a forgetting: one for each store, then one that says it is over."""

from storage.ledger.outbox import EventType

DELETION_REQUESTED = EventType("memory.deletion_requested", "projection")
CACHE_ERASURE_REQUESTED = EventType("memory.cache_erasure_requested", "projection")
VECTOR_ERASURE_REQUESTED = EventType("memory.vector_erasure_requested", "projection", target="milvus")
GRAPH_ERASURE_REQUESTED = EventType("memory.graph_erasure_requested", "projection", target="neo4j")
INVALIDATED = EventType("memory.invalidated", "projection")
DELETED = EventType("memory.deleted", "projection")
