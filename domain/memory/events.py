from storage.ledger.outbox import EventType

EPISODE_REQUESTED = EventType("memory.episode_requested", "extraction")
