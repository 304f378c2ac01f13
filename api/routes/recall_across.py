from dataclasses import asdict
from typing import Any

from marshmallow import Schema, fields

from api.auth import caller
from api.blueprint import Routes
from api.fields import ref
from api.routes.recall import MemoryHitSchema, QuerySchema
from domain.recall import across

routes = Routes("staff recall", "Finding memories across the customers assigned to you")


class AcrossQuerySchema(QuerySchema):
    after = ref()

    class Meta:
        fields = ("query", "limit", "after")


class CustomerHitSchema(MemoryHitSchema):
    customer_id = fields.String()


class AcrossSchema(Schema):
    memories = fields.List(fields.Nested(CustomerHitSchema))
    customers = fields.List(fields.String(), metadata={"description": "The customers who were searched."})
    truncated = fields.Boolean()
    cut = fields.List(fields.String(), metadata={"description": "What there is more of: `customers`, `memories`."})
    next = fields.String(allow_none=True, metadata={"description": "Send it as `after` for the next customers."})
    degraded = fields.List(fields.String())


@routes.post("/recall")
@routes.body(AcrossQuerySchema)
@routes.response(200, AcrossSchema)
def recall_across(**body: Any) -> object:
    """Find up to 10 memories among the first 10 customers assigned to you, by id."""
    found = across.recall(caller(), **body)
    hits = [{**asdict(hit), "customer_id": customer} for customer, hit in found.memories]
    return {**vars(found), "memories": hits, "truncated": bool(found.cut)}
