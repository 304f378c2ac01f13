"""Messages' terms and vectors, which the ledger itself keeps. They go out of date only when the settings change."""

from domain.conversations.intake import EVENT_MESSAGES
from domain.projection.kinds import END, Batch, Projection, reach
from domain.recall import indexing
from storage.ledger import projections
from storage.ledger.engine import reading, transactional
from storage.models.embedder import embedder
from storage.settings import settings


def repair(after: int, anew: bool) -> Batch:
    if not settings().message_search:
        return Batch(END, 0)
    ids = reading(projections.messages_to_index)(embedder().name, after, EVENT_MESSAGES)
    if ids:
        transactional(indexing.index_messages)(ids)
    return Batch(reach(ids, EVENT_MESSAGES), len(ids))


PROJECTIONS = [Projection("messages", repair, routine=False)]
