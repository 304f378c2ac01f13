from typing import Any

from marshmallow import Schema, fields

from api.auth import caller
from api.blueprint import Routes
from api.fields import Bounded, PageQuery, Time, one_of, page_of, text
from domain.webhooks import managing
from domain.webhooks.events import TOPICS
from storage.ledger.paging import Window
from storage.ledger.tables.webhooks import URL_LENGTH

routes = Routes("webhooks", "Signed calls to the firm's own systems")


class NewWebhookSchema(Schema):
    url = text(URL_LENGTH, required=True)
    topics = Bounded(one_of(TOPICS), 20, metadata={"description": "All of them, unless given."})


class AddedWebhookSchema(NewWebhookSchema):
    id = fields.Integer()
    secret = fields.String()


class WebhookSchema(NewWebhookSchema):
    id = fields.Integer()
    created_at = Time()


@routes.post("/webhooks")
@routes.body(NewWebhookSchema)
@routes.response(201, AddedWebhookSchema)
def add_webhook(**webhook: Any) -> object:
    """Add a webhook. Its signing secret is shown this once."""
    return managing.add(caller(), **webhook)


@routes.get("/webhooks")
@routes.query(PageQuery)
@routes.response(200, page_of(WebhookSchema))
def list_webhooks(window: Window) -> object:
    """List webhooks."""
    return managing.listed(caller(), window)


@routes.delete("/webhooks/<id:webhook>")
@routes.response(204)
def remove_webhook(webhook: int) -> None:
    """Remove a webhook. What has not been delivered to it yet is dropped."""
    managing.remove(caller(), webhook)
