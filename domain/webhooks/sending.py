"""Delivering one announcement to one webhook."""

from datetime import datetime, timedelta

import orjson

from storage import clock, outbound
from storage.errors import Failure, Postponed
from storage.ledger import customers, webhooks
from storage.ledger.engine import Transaction
from storage.ledger.outbox import Event, Outcome

PATIENCE = timedelta(days=1)
LONGEST_WAIT_SECONDS = 3600


def _outage(code: str, announced: datetime) -> Failure:
    """The outbox's five tries last half a minute, which a receiver's restart outlasts. So for a day, none is spent."""
    age = clock.now() - announced
    return Failure(code) if age > PATIENCE else Postponed(code, min(max(5, age.total_seconds()), LONGEST_WAIT_SECONDS))


def send(tx: Transaction, event: Event) -> Outcome:
    if (webhook := webhooks.get(tx, event.payload["webhook"])) is None:
        return {"result": "webhook_removed"}
    message = event.payload["message"]
    announced = datetime.fromisoformat(message["timestamp"])
    customer = customers.get(tx, event.customer_id).ref if event.customer_id else None
    body = {"type": message["type"], "timestamp": announced, "data": {**event.payload["ids"], "customer_id": customer}}
    try:
        content = orjson.dumps(body, option=orjson.OPT_UTC_Z)
        status = outbound.post_signed(webhook.url, webhook.secret, message["id"], content)
    except outbound.Unreachable as error:
        raise _outage(error.code, announced) from error
    if status >= 500 or status in (408, 429):
        raise _outage(f"WEBHOOK_HTTP_{status}", announced)
    if status >= 300:
        raise Failure(f"WEBHOOK_HTTP_{status}")
    return {"result": "delivered"}
