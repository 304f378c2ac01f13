from typing import Any

from marshmallow import Schema, fields, validate

from api.auth import caller
from api.blueprint import IDEMPOTENT, Routes
from api.fields import AcceptedSchema, PageQuery, Time, one_of, page_of, ref, text
from domain.conversations import intake
from domain.experience import cases, search
from domain.experience.cases import MAX_CHARACTERS

routes = Routes("experience", "Cases and their outcomes, shared between agents")


class CaseTextsSchema(Schema):
    situation = text(MAX_CHARACTERS, required=True)
    action = text(MAX_CHARACTERS, required=True)
    outcome = text(MAX_CHARACTERS, required=True)


class NewCaseSchema(CaseTextsSchema):
    succeeded = fields.Boolean()
    agent = ref()
    customer_id = ref()


class SharedCaseSchema(CaseTextsSchema):
    id = fields.Integer()
    succeeded = fields.Boolean()
    agent = fields.String(allow_none=True)
    approved_at = Time(allow_none=True)


class CaseSchema(SharedCaseSchema):
    status = fields.String()
    author = fields.String()
    approver = fields.String(allow_none=True)
    created_at = Time()


class CaseHitSchema(SharedCaseSchema):
    score = fields.Float()


class FoundCasesSchema(Schema):
    items = fields.List(fields.Nested(CaseHitSchema))
    next = fields.String(allow_none=True)
    degraded = fields.List(fields.String())


class AcceptedCaseSchema(AcceptedSchema):
    id = fields.Integer()


class CaseQuery(PageQuery):
    status = one_of(cases.STATUSES)


class CaseSearchSchema(Schema):
    query = text(intake.MAX_CHARACTERS, required=True)
    cursor = fields.Integer(validate=validate.Range(0, search.CANDIDATES))


@routes.post("/experience")
@routes.doc(**IDEMPOTENT)
@routes.body(NewCaseSchema)
@routes.response(201, AcceptedCaseSchema)
def propose_case(**body: Any) -> object:
    """Propose a case. It is shared once an admin has approved it."""
    return cases.propose(caller(), **body)


@routes.get("/experience")
@routes.query(CaseQuery)
@routes.response(200, page_of(CaseSchema))
def list_cases(**query: Any) -> object:
    """List the approved cases or, for an admin, the pending ones."""
    return cases.listed(caller(), **query)


@routes.post("/experience/search")
@routes.body(CaseSearchSchema)
@routes.response(200, FoundCasesSchema)
def search_cases(**body: Any) -> object:
    """Find approved cases that resemble a situation, five at a time."""
    return search.search(caller(), **body)


@routes.post("/experience/<id:case>/approve")
@routes.doc(**IDEMPOTENT)
@routes.body(CaseTextsSchema(partial=True))
@routes.response(202, AcceptedCaseSchema)
def approve_case(case: int, **rewritten: str) -> object:
    """Approve a case as free of customer data. The body may rewrite the texts that are not."""
    return cases.approve(caller(), case, **rewritten)


@routes.delete("/experience/<id:case>")
@routes.response(202, AcceptedCaseSchema)
def remove_case(case: int) -> object:
    """Turn a pending case down, or withdraw a shared one."""
    return cases.remove(caller(), case)
