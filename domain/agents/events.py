"""The events of a run. Those that follow one use another queue, so that they never wait behind slow runs."""

from storage.ledger.outbox import EventType

RUN_REQUESTED = EventType("agent.run_requested", "agent")
RUN_COMPLETED = EventType("agent.run_completed", "profile")
TRANSFER_REQUESTED = EventType("conversation.transfer_requested", "profile")
