from typing import Any

from marshmallow import Schema, fields

from api.auth import caller
from api.blueprint import Routes
from api.fields import PageQuery, Time, one_of, page_of, ref, text
from domain.risk import alerts, scan
from domain.risk.wording import RULES

routes = Routes("risk", "The risk scan and its alerts")


class RiskAlertSchema(Schema):
    id = fields.Integer()
    customer_id = fields.String()
    rule = one_of(RULES)
    severity = fields.String()
    status = one_of(alerts.STATUSES)
    summary = fields.String()
    summary_zh = fields.String()
    evidence = fields.List(fields.Dict())
    created_at = Time()
    cleared_at = Time(allow_none=True)
    acknowledged_by = fields.String(allow_none=True)
    acknowledged_at = Time(allow_none=True)
    closed_by = fields.String(allow_none=True)
    closed_at = Time(allow_none=True)
    note = fields.String(allow_none=True)


class RiskAlertQuery(PageQuery):
    status = one_of(alerts.STATUSES)
    rule = one_of(RULES)
    customer_id = ref()


class RiskNoteSchema(Schema):
    note = text(2000)


class ScanSchema(Schema):
    id = fields.Integer()
    started_by = fields.String()
    started_at = Time()
    finished_at = Time()
    scanned = fields.Integer()
    raised = fields.Integer()
    cleared = fields.Integer()
    complete = fields.Boolean(metadata={"description": "False if time ran out. The next scan goes on from there."})


@routes.post("/risk/alerts/scan")
@routes.response(200, ScanSchema)
def scan_now() -> object:
    """Scan every customer now, for 60 seconds at most. 409 while another scan runs."""
    return scan.run(caller())


@routes.get("/risk/scans")
@routes.query(PageQuery)
@routes.response(200, page_of(ScanSchema))
def list_scans(**query: Any) -> object:
    """List finished scans, newest first."""
    return scan.listed(caller(), **query)


@routes.get("/risk/alerts")
@routes.query(RiskAlertQuery)
@routes.response(200, page_of(RiskAlertSchema))
def list_alerts(**query: Any) -> object:
    """List alerts, newest first. What a customer said shows only to those assigned to them."""
    return alerts.listed(caller(), **query)


@routes.get("/risk/alerts/<id:alert>")
@routes.response(200, RiskAlertSchema)
def read_alert(alert: int) -> object:
    """Read an alert with its evidence."""
    return alerts.get(caller(), alert)


@routes.post("/risk/alerts/<id:alert>/acknowledge")
@routes.body(RiskNoteSchema)
@routes.response(200, RiskAlertSchema)
def acknowledge_alert(alert: int, **body: str) -> object:
    """Say that an open alert is being looked into."""
    return alerts.acknowledge(caller(), alert, **body)


@routes.post("/risk/alerts/<id:alert>/close")
@routes.body(RiskNoteSchema)
@routes.response(200, RiskAlertSchema)
def close_alert(alert: int, **body: str) -> object:
    """Close an alert. It is not raised again while its cause lasts."""
    return alerts.close(caller(), alert, **body)
