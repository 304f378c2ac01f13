from dataclasses import asdict

from marshmallow import fields

from api.auth import caller
from api.blueprint import C, Routes
from api.fields import PageQuery, Time, page_of
from api.routes.memories import MemorySchema, VersionSchema
from domain.memory import review
from storage.ledger.paging import Window

routes = Routes("review", "Candidates, and the two keys that they take")

M = f"{C}/memories/<id:memory>"


class CandidateSchema(VersionSchema):
    customer_id = fields.String(attribute="customer_ref")
    confirmed_at = Time()


@routes.get("/candidates")
@routes.query(PageQuery)
@routes.response(200, page_of(CandidateSchema))
def list_candidates(window: Window) -> object:
    """List the candidates that customers have confirmed, oldest first, with their quotes."""
    found = review.awaiting(caller(), window)
    return {"items": [{**asdict(item.memory), "evidence": item.evidence} for item in found.items], "next": found.next}


@routes.post(f"{M}/confirm")
@routes.response(200, MemorySchema)
def confirm_candidate(customer: str, memory: int) -> object:
    """Confirm a candidate, with the customer's own key."""
    return review.confirm(caller(), customer, memory)


@routes.post(f"{M}/approve")
@routes.response(200, MemorySchema)
def approve_candidate(customer: str, memory: int) -> object:
    """Make a confirmed candidate active, and a fact."""
    return review.approve(caller(), customer, memory)


@routes.post(f"{M}/reject")
@routes.response(200, MemorySchema)
def reject_candidate(customer: str, memory: int) -> object:
    """Reject a candidate. The same words do not propose it again."""
    return review.reject(caller(), customer, memory)
