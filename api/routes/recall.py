from typing import Any

from flask import Response
from marshmallow import Schema, fields, validate

from api.auth import caller
from api.blueprint import C, Routes
from api.fields import Time, text
from api.routes.memories import MemorySchema
from domain.conversations.intake import MAX_CHARACTERS
from domain.recall import search

routes = Routes("recall", "Finding memories and messages")


class QuerySchema(Schema):
    query = text(MAX_CHARACTERS, shortest=0)
    limit = fields.Integer(strict=True, validate=validate.Range(1, search.MAX_LIMIT))


class MemoryHitSchema(MemorySchema):
    score = fields.Float()

    class Meta:
        exclude = ("valid_from", "valid_to")


class MessageHitSchema(Schema):
    id = fields.String()
    conversation_id = fields.String()
    role = fields.String()
    name = fields.String(allow_none=True)
    content = fields.String()
    created_at = Time()
    superseded = fields.Boolean()
    score = fields.Float()
    explanation = fields.Dict(fields.String(), fields.Float())


class RecallSchema(Schema):
    memories = fields.List(fields.Nested(MemoryHitSchema))
    messages = fields.List(fields.Nested(MessageHitSchema))
    degraded = fields.List(fields.String())


@routes.post(f"{C}/recall")
@routes.body(QuerySchema)
@routes.response(200, RecallSchema)
def recall(customer: str, **body: Any) -> Response:
    """Find a customer's memories and messages, best first."""
    return Response(search.recall(caller(), customer, **body), mimetype="application/json")
