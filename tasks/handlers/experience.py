from domain.experience import events, projection
from tasks.handlers import Handler

HANDLERS = [Handler(events.VECTOR_SYNC_REQUESTED, projection.sync, batch=20)]
