from domain.knowledge import events, projection
from tasks.handlers import Handler, each

HANDLERS = [
    Handler(events.VECTOR_SYNC_REQUESTED, each(projection.sync)),
    Handler(events.VECTOR_DELETE_REQUESTED, projection.delete, batch=20),
]
