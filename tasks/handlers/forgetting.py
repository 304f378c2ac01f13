from domain.forgetting import checks, events
from tasks.handlers import Handler, each

HANDLERS = [
    Handler(events.DELETION_REQUESTED, each(checks.begin)),
    *(Handler(store.event, each(store.check)) for store in checks.STORES),
    Handler(events.INVALIDATED, each(checks.finish)),
    Handler(events.DELETED, each(checks.finish)),
]
