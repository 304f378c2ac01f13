from typing import Any

from marshmallow import Schema, fields, validate

from api.auth import caller
from api.blueprint import IDEMPOTENT, Routes
from api.fields import PageQuery, Time, page_of, ref
from domain.steps import failures, log
from storage.ledger.paging import Page, Window

routes = Routes("steps", "What agents did, what failed, and what helped")


def _word(**options: Any) -> fields.String:
    """These reach reports, alerts and webhooks, where nothing that a customer wrote belongs."""
    rule = validate.Regexp(r"^[A-Za-z0-9_.:-]{1,64}\Z", error="Must be a code of 1 to 64 letters, digits or `_.:-`.")
    return fields.String(validate=rule, metadata={"pattern": "^[A-Za-z0-9_.:-]{1,64}$"}, **options)


class NewStepSchema(Schema):
    agent = _word(required=True)
    run_ref = ref(data_key="run_id", required=True)
    action = _word(required=True)
    customer_id = ref(allow_none=True)
    input = fields.Raw(allow_none=True, metadata={"description": "Only its digest is kept."})
    memories = fields.List(
        fields.Integer(strict=True, validate=validate.Range(1, 2**63 - 1)), validate=validate.Length(max=200)
    )
    output = fields.Raw(allow_none=True)
    error = _word(allow_none=True)
    recovery = _word(allow_none=True)
    recovered = fields.Boolean(allow_none=True)
    duration_ms = fields.Integer(validate=validate.Range(0, 2**31 - 1))


class ReportedStepSchema(Schema):
    id = fields.Integer()
    circuit_open = fields.Boolean(metadata={"description": "Whether the action fails so often that it should rest."})


class LoggedStepSchema(Schema):
    id = fields.Integer()
    agent = fields.String()
    run_id = fields.String(attribute="run_ref")
    action = fields.String()
    input_hash = fields.String(allow_none=True)
    memories = fields.List(fields.Integer())
    output = fields.Raw(allow_none=True)
    status = fields.String(metadata={"description": "`ok`, `degraded`, `failed`, `refused` or `skipped`."})
    error = fields.String(allow_none=True)
    recovery = fields.String(allow_none=True)
    recovered = fields.Boolean(allow_none=True)
    duration_ms = fields.Integer()
    created_at = Time()


class StepQuery(PageQuery):
    customer_id = ref()
    run_id = ref()


class FailureQuery(Schema):
    hours = fields.Float(validate=validate.Range(0, 24 * 31))
    agent = _word()


class RecoverySchema(Schema):
    recovery = fields.String()
    tried = fields.Integer()
    worked = fields.Integer()


class StepErrorSchema(Schema):
    error = fields.String()
    count = fields.Integer()
    share = fields.Float()
    recoveries = fields.List(fields.Nested(RecoverySchema))


class ActionReportSchema(Schema):
    action = fields.String()
    hosted = fields.Boolean()
    steps = fields.Integer()
    failures = fields.Integer()
    circuit_open = fields.Boolean()
    errors = fields.List(fields.Nested(StepErrorSchema))


class StepAlertSchema(Schema):
    id = fields.Integer()
    action = fields.String()
    hosted = fields.Boolean()
    error = fields.String()
    failures = fields.Integer()
    steps = fields.Integer()
    open_until = Time()
    created_at = Time()


@routes.post("/steps")
@routes.doc(**IDEMPOTENT)
@routes.body(NewStepSchema)
@routes.response(201, ReportedStepSchema)
def report_step(**body: Any) -> object:
    """Log a step of an agent of your own. Name the customer whenever it holds their data, so that erasure finds it."""
    return log.report(caller(), **body)


@routes.get("/steps")
@routes.query(StepQuery)
@routes.response(200, page_of(LoggedStepSchema))
def list_steps(**query: Any) -> object:
    """List a customer's steps, or without `customer_id`, those that outside agents logged about nobody."""
    return log.listed(caller(), **query)


@routes.get("/steps/report")
@routes.query(FailureQuery)
@routes.response(200, page_of(ActionReportSchema))
def report_failures(**query: Any) -> object:
    """Count the last 24 hours' failures by action, with the recoveries that worked."""
    return Page(failures.by_action(caller(), **query), None)


@routes.get("/steps/alerts")
@routes.query(PageQuery)
@routes.response(200, page_of(StepAlertSchema))
def list_step_alerts(window: Window) -> object:
    """List the times when one error passed its share of an action's steps, newest first."""
    return log.alerts(caller(), window)
