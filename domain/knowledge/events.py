from storage.ledger.outbox import EventType

VECTOR_SYNC_REQUESTED = EventType("knowledge.vector_sync_requested", "projection", target="milvus")
VECTOR_DELETE_REQUESTED = EventType("knowledge.vector_delete_requested", "projection", target="milvus")
