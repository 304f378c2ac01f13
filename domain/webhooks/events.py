from typing import Literal, get_args

from storage.ledger.outbox import EventType

Topic = Literal[
    "run.finished", "memory.candidate", "profile.changed", "alert.raised", "conversation.handover", "erasure.finished"
]
TOPICS: tuple[Topic, ...] = get_args(Topic)

# On the queue that already waits for other people's servers, so that a slow receiver delays no memory.
DELIVERY_REQUESTED = EventType("webhook.delivery_requested", "mail")
