from domain.delivery import events
from domain.recall import indexing
from tasks.handlers import Handler

HANDLERS = [Handler(events.MESSAGE_INDEX_REQUESTED, indexing.index, batch=64)]
