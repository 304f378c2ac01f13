from storage.ledger.outbox import EventType

VECTOR_SYNC_REQUESTED = EventType("experience.vector_sync_requested", "projection", target="milvus")
