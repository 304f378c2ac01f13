from domain.delivery import events
from domain.projection import vectors
from tasks.handlers import Handler

HANDLERS = [Handler(events.VECTOR_SYNC_REQUESTED, vectors.sync, batch=20)]
