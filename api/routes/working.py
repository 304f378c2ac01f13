from typing import Any

from marshmallow import Schema, ValidationError, fields, post_load, validate, validates_schema

from api.auth import caller
from api.blueprint import C, Routes
from api.fields import Bounded, Time, ref, text
from api.json_values import at_most
from domain.working import memory
from domain.working.items import LONGEST_SECONDS, Draft

routes = Routes("working", "Working memory: typed items of the present conversation")

WORKING = f"{C}/conversations/<conversation>/working"


class NewWorkingItemSchema(Schema):
    id = ref()
    type = ref(required=True)
    content = text(2000)
    entities = fields.Dict(validate=at_most(4096))
    confidence = fields.Float(validate=validate.Range(0, 1))
    source = ref()
    ttl_seconds = fields.Integer(strict=True, validate=validate.Range(1, LONGEST_SECONDS))

    @validates_schema
    def _says_something(self, data: dict[str, Any], **_: Any) -> None:
        if not (data.get("content") or data.get("entities")):
            raise ValidationError("Give content, entities or both.", "content")

    @post_load
    def _draft(self, data: dict[str, Any], **_: Any) -> Draft:
        return Draft(**data)


class NewWorkingItemsSchema(Schema):
    items = Bounded(fields.Nested(NewWorkingItemSchema), 50, required=True)


class WorkingItemSchema(Schema):
    id = fields.String()
    type = fields.String()
    content = fields.String()
    entities = fields.Dict()
    confidence = fields.Float()
    source = fields.String()
    created_at = Time()
    expires_at = Time()


class WorkingItemsSchema(Schema):
    items = fields.List(fields.Nested(WorkingItemSchema))


class RecentTurnSchema(Schema):
    id = fields.String(attribute="ref")
    role = fields.String()
    name = fields.String(allow_none=True)
    content = fields.String()
    created_at = Time()


class WorkingSchema(WorkingItemsSchema):
    turns = fields.List(fields.Nested(RecentTurnSchema))
    degraded = fields.List(fields.String())


class WorkingQuery(Schema):
    types = fields.List(ref(), data_key="type")
    entities = fields.List(ref(), data_key="entity")
    unsure = fields.Boolean(metadata={"description": "Include items below 0.7 confidence, which no prompt should get."})


@routes.post(WORKING)
@routes.body(NewWorkingItemsSchema)
@routes.response(201, WorkingItemsSchema)
def write_items(customer: str, conversation: str, items: list[Draft]) -> object:
    """Add items to a conversation's working memory."""
    return {"items": memory.write(caller(), customer, conversation, items)}


@routes.get(WORKING)
@routes.query(WorkingQuery)
@routes.response(200, WorkingSchema)
def read_items(customer: str, conversation: str, **query: Any) -> object:
    """Pick the items that an action needs, by type and entity, with the recent turns."""
    return memory.read(caller(), customer, conversation, **query)


@routes.delete(WORKING)
@routes.response(204)
def clear_items(customer: str, conversation: str) -> None:
    """Empty a conversation's working memory."""
    memory.clear(caller(), customer, conversation)
