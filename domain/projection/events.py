from storage.ledger.outbox import EventType

GRAPH_SYNC_REQUESTED = EventType("memory.graph_sync_requested", "projection", target="neo4j")
