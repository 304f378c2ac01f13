"""Stores, queues, dead events and receipts."""

from flask import request
from werkzeug import Response

from api.auth import caller
from api.console import drawing
from api.console.pages import go, pages, show
from domain.access import policy
from domain.delivery import health as state
from domain.delivery import receipts, upkeep


@pages.get("/health")
def health() -> Response | str:
    if wanted := request.args.get("receipt", "").strip():
        return go("receipt", id=wanted)
    report, samples = state.report(caller()), state.history(caller())
    dead = upkeep.dead_events(caller(), 50) if policy.could(caller(), policy.ADMINISTER) else None
    return show("health", report=report, dead=dead, line=lambda queue, figure: drawing.line(samples, queue, figure))


@pages.post("/health/retry")
@pages.post("/health/retry/<outbox>/<id:id>")
def retry(outbox: str | None = None, id: int = 0) -> Response:
    upkeep.retry(caller(), [(outbox, id)] if outbox else None)
    return go("health", done="retried")


@pages.get("/receipts/<id>")
def receipt(id: str) -> str:
    return show("receipt", receipt=receipts.progress(caller(), id))
