from domain.webhooks import events, sending
from tasks.handlers import Handler, each

HANDLERS = [Handler(events.DELIVERY_REQUESTED, each(sending.send))]
