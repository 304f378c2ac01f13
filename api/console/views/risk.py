"""Alerts to work through."""

from flask import request
from werkzeug import Response

from api.auth import caller
from api.console.pages import go, load, pages, show, window
from api.routes.risk import RiskAlertQuery, RiskNoteSchema
from domain.risk import alerts as alert_list
from domain.risk import scan


@pages.get("/alerts")
def alerts() -> str:
    status = load(RiskAlertQuery, request.args).get("status", "open")
    return show("alerts", status=status, alerts=alert_list.listed(caller(), window(), status))


@pages.post("/alerts/scan")
def scan_now() -> Response:
    scan.run(caller())
    return go("alerts", done="scanned")


@pages.post("/alerts/<id:id>/<any(acknowledge, close):action>")
def work_on_alert(id: int, action: str) -> Response:
    (alert_list.acknowledge if action == "acknowledge" else alert_list.close)(caller(), id, **load(RiskNoteSchema))
    return go("alerts", done="saved")
