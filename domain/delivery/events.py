"""The events of a memory's path. Other subjects declare theirs in an `events` module of their own."""

from storage.ledger.outbox import EventType

EXTRACTION_REQUESTED = EventType("memory.extraction_requested", "extraction")
CANDIDATE_REQUESTED = EventType("customer_profile.candidate_requested", "extraction")
PROFILE_REBUILD_REQUESTED = EventType("profile.rebuild_requested", "profile")
VOCABULARY_CHANGED = EventType("config.cache_invalidate_requested", "profile")
MESSAGE_INDEX_REQUESTED = EventType("message.index_requested", "projection")
VECTOR_SYNC_REQUESTED = EventType("memory.vector_sync_requested", "projection", target="milvus")
