from typing import Any

from marshmallow import Schema, fields, validate

from api.auth import caller
from api.blueprint import C, Routes
from api.fields import ref, text
from domain.conversations.intake import MAX_CHARACTERS
from domain.recall.context import context

routes = Routes("context", "Memory, packed for a prompt")


class ContextQuerySchema(Schema):
    query = text(MAX_CHARACTERS, shortest=0)
    max_tokens = fields.Integer(strict=True, validate=validate.Range(1, 1_000_000))
    conversation_id = ref(allow_none=True)


class ContextSchema(Schema):
    text = fields.String()
    tokens = fields.Integer()
    sources = fields.List(fields.Dict())
    degraded = fields.List(fields.String())


@routes.post(f"{C}/context")
@routes.body(ContextQuerySchema)
@routes.response(200, ContextSchema)
def read_context(customer: str, **body: Any) -> object:
    """Pack what a model should know about a customer into a token budget."""
    return context(caller(), customer, **body)
