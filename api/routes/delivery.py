from typing import Any

from marshmallow import Schema, fields

from api.auth import caller
from api.blueprint import Routes, long_poll
from api.fields import Bounded, Time, WaitQuery, page_of
from domain.delivery import health, receipts, upkeep

routes = Routes("delivery", "Receipts, health and dead events")


class EventIdSchema(Schema):
    outbox = fields.String(required=True)
    id = fields.Integer(required=True, strict=True)


class StepSchema(EventIdSchema):
    event = fields.String(attribute="event_type")
    queue = fields.String()
    store = fields.String(attribute="target", allow_none=True)
    receipt = fields.String(allow_none=True)
    status = fields.String()
    tries = fields.Integer()
    error = fields.String(allow_none=True)
    outcome = fields.Dict(allow_none=True)
    created_at = Time()


class ReceiptSchema(Schema):
    id = fields.String()
    status = fields.String(metadata={"enum": ["pending", "done", "failed"]})
    steps = fields.List(fields.Nested(StepSchema))


class QueueSchema(Schema):
    workers = fields.Integer(allow_none=True)
    backlog = fields.Integer()
    skipped = fields.Integer(metadata={"description": "Events that wait for a store that is not configured."})
    oldest_age = fields.Float(metadata={"description": "In seconds."})
    dead = fields.Integer()


class StatusSchema(Schema):
    status = fields.String(metadata={"enum": ["ok", "degraded"]})
    problems = fields.List(fields.String())
    stores = fields.Dict(fields.String(), fields.Dict())
    queues = fields.Dict(fields.String(), fields.Nested(QueueSchema))
    relays = fields.Integer(allow_none=True)
    mail = fields.Dict(metadata={"description": "The gates before fetching, the cursors and the sender accounts."})


class RetrySchema(Schema):
    events = Bounded(fields.Nested(EventIdSchema), 1000, load_default=None, metadata={"description": "All by default."})


class RetriedSchema(Schema):
    retried = fields.Integer()


@routes.get("/receipts/<receipt>")
@routes.query(WaitQuery)
@routes.response(200, ReceiptSchema)
def read_receipt(receipt: str, wait: float) -> object:
    """Follow a request through everything that it caused."""
    return long_poll(lambda: receipts.progress(caller(), receipt), lambda found: found.status != "pending", wait)


@routes.get("/status")
@routes.response(200, StatusSchema)
def read_status() -> object:
    """See each store, and each queue's workers and backlog."""
    return health.report(caller())


@routes.get("/outbox/dead")
@routes.response(200, page_of(StepSchema))
def list_dead_events() -> object:
    """List the 200 events that last ran out of tries."""
    return {"items": upkeep.dead_events(caller()), "next": None}


@routes.post("/outbox/retry")
@routes.body(RetrySchema)
@routes.response(200, RetriedSchema)
def retry_dead_events(events: list[dict[str, Any]] | None) -> object:
    """Give dead events their tries back."""
    return {"retried": upkeep.retry(caller(), [(e["outbox"], e["id"]) for e in events] if events else None)}
