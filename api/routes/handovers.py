from typing import Any

from marshmallow import Schema, fields

from api.auth import caller
from api.blueprint import Routes
from api.fields import PageQuery, Time, one_of, page_of
from domain.agents import handovers

routes = Routes("handovers", "Conversations that wait for a person")


class HandoverSchema(Schema):
    id = fields.Integer()
    run_id = fields.String(attribute="run_ref")
    customer_id = fields.String(attribute="customer_ref", allow_none=True)
    conversation_id = fields.String(attribute="conversation_ref")
    asked_by = fields.String()
    question = fields.String(allow_none=True, metadata={"description": "Null for those who may not read the customer."})
    reason = fields.String()
    status = fields.String()
    handled_by = fields.String(allow_none=True)
    created_at = Time()
    closed_at = Time(allow_none=True)


class HandoverQuery(PageQuery):
    status = one_of(handovers.STATUSES)


@routes.get("/handovers")
@routes.query(HandoverQuery)
@routes.response(200, page_of(HandoverSchema))
def list_handovers(**query: Any) -> object:
    """List the handovers that are not closed, longest waiting first."""
    return handovers.listed(caller(), **query)


@routes.post("/handovers/<id:handover>/claim")
@routes.response(200, HandoverSchema)
def claim_handover(handover: int) -> object:
    """Take a handover, so that no colleague does."""
    return handovers.claim(caller(), handover)


@routes.post("/handovers/<id:handover>/close")
@routes.response(200, HandoverSchema)
def close_handover(handover: int) -> object:
    """Say that a handover has been dealt with."""
    return handovers.close(caller(), handover)
