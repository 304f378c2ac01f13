from domain.agents import closing, events, worker
from tasks.handlers import Handler, each

HANDLERS = [
    Handler(events.RUN_REQUESTED, each(worker.perform)),
    Handler(events.RUN_COMPLETED, each(closing.completed), batch=100),
    Handler(events.TRANSFER_REQUESTED, each(closing.transfer_requested), batch=100),
]
