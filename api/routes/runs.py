import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import orjson
from flask import Response, request
from marshmallow import Schema, fields

from api.auth import caller
from api.blueprint import IDEMPOTENT, C, Routes, long_poll, waiting_seat
from api.fields import AcceptedSchema, PageQuery, Time, WaitQuery, page_of, ref, text, words
from api.routes.steps import LoggedStepSchema
from domain.access.callers import Caller
from domain.agents import runs
from domain.delivery.waiting import wait_for
from domain.errors import Problem
from storage.errors import Unavailable
from storage.ledger.paging import Page, Window
from storage.ledger.steps import Step

routes = Routes("runs", "Hosted agents")

STREAM_SECONDS = 300
KEEP_ALIVE_SECONDS = 5  # Writing is also how the server learns that a client has left.


class NewRunSchema(Schema):
    agent = text(64, required=True, metadata={"description": "`support`, `advisor`, `risk`, `analyst`, or the firm's."})
    conversation_id = ref(required=True)
    input = words(required=True)
    customer_id = ref(allow_none=True)


class RunAcceptedSchema(AcceptedSchema):
    id = fields.String()
    status = fields.String()


class RunOutputSchema(Schema):
    text = fields.String()
    sources = fields.List(fields.Dict())
    transferred = fields.Boolean()


class RunErrorSchema(Schema):
    code = fields.String()
    detail = fields.String()


class RunSchema(Schema):
    id = fields.String()
    agent = fields.String()
    customer_id = fields.String(allow_none=True)
    conversation_id = fields.String()
    input = fields.String()
    status = fields.String()
    output = fields.Nested(RunOutputSchema, allow_none=True)
    error = fields.Nested(RunErrorSchema, allow_none=True)
    tries = fields.Integer()
    warning = fields.String(allow_none=True, metadata={"description": "Why the run is not moving."})
    created_at = Time()
    started_at = Time(allow_none=True)
    finished_at = Time(allow_none=True)


class ServerEventSchema(Schema):
    event = fields.String(metadata={"enum": ["status", "step", "done"]})
    data = fields.String(metadata={"description": "The run or the step, as JSON."})
    id = fields.String(metadata={"description": "A step's id. Send the last one as `Last-Event-ID` to go on from it."})
    retry = fields.Integer()


class AgentSchema(Schema):
    name = fields.String()
    customer = fields.String(metadata={"description": "`required`, `optional` or `none`."})
    recalls = fields.Boolean()
    needs_model = fields.Function(lambda agent: agent.plain is None, metadata={"type": "boolean"})


@routes.get("/agents")
@routes.response(200, page_of(AgentSchema))
def list_agents() -> object:
    """List the agents that this key may run."""
    return Page(runs.offered(caller()), None)


@routes.post("/runs")
@routes.doc(**IDEMPOTENT)
@routes.body(NewRunSchema)
@routes.response(202, RunAcceptedSchema)
def request_run(**body: Any) -> object:
    """Ask an agent. Runs of one conversation are answered in order."""
    return runs.request(caller(), **body)


@routes.get("/runs/<run>")
@routes.query(WaitQuery)
@routes.response(200, RunSchema)
def read_run(run: str, wait: float) -> object:
    """Read a run, waiting for its end if `wait` is given."""
    first = runs.progress(caller(), run)
    if first.finished or not wait:
        return first
    long_poll(lambda: runs.is_over(run), bool, wait)
    return runs.progress(caller(), run, again=True)


@routes.get("/runs/<run>/steps")
@routes.response(200, page_of(LoggedStepSchema))
def list_run_steps(run: str) -> object:
    """List what a run has done so far."""
    return Page(runs.steps_of(caller(), run), None)


@routes.post("/runs/<run>/cancel")
@routes.response(200, RunSchema)
def cancel_run(run: str) -> object:
    """Cancel a run. One that is running shows `cancel_requested` until its worker has let go."""
    return runs.cancel(caller(), run)


@routes.get(f"{C}/runs")
@routes.query(PageQuery)
@routes.response(200, page_of(RunSchema))
def list_runs(customer: str, window: Window) -> object:
    """List a customer's runs, newest first."""
    return runs.listed(caller(), customer, window)


def _event(name: str, data: object, id: int | None = None) -> bytes:
    return b"%sevent: %s\ndata: %s\n\n" % (b"id: %d\n" % id if id else b"", name.encode(), orjson.dumps(data))


def _events(who: Caller, run: str, with_steps: bool, after: int) -> Iterator[bytes]:
    """With every seat taken, the present state only: an EventSource then connects again by itself."""
    shown: runs.Progress | None = None

    def look() -> tuple[runs.Progress, list[Step]]:
        return runs.progress(who, run, again=True), runs.steps_of(who, run, after, again=True) if with_steps else []

    yield b"retry: 1000\n\n"
    # The status line has been sent, so a refusal or an outage can only end the stream. The next request names it.
    with waiting_seat() as seated, suppress(Problem, Unavailable):
        ends = time.monotonic() + (STREAM_SECONDS if seated else 0)
        while shown is None or (not shown.finished and time.monotonic() < ends):
            now, steps = wait_for(look, lambda seen, last=shown: seen != (last, []), KEEP_ALIVE_SECONDS)  # type: ignore[misc]
            yield from (_event("step", LoggedStepSchema().dump(step), step.id) for step in steps)
            yield _event("done" if now.finished else "status", RunSchema().dump(now)) if now != shown else b":\n\n"
            shown, after = now, max([after, *(step.id or 0 for step in steps)])


@routes.get("/runs/<run>/stream")
@routes.doc(responses={200: {"description": "OK", "content": {"text/event-stream": {"schema": ServerEventSchema}}}})
def stream_run(run: str) -> Response:
    """Follow a run as server-sent events: `status`, `step` for those who may read steps, and at last `done`."""
    runs.progress(caller(), run)
    last = request.headers.get("Last-Event-ID", "")
    after = int(last) if last.isdecimal() and len(last) < 19 else 0
    events = _events(caller(), run, runs.may_read_steps(caller()), after)
    return Response(events, mimetype="text/event-stream", headers={"X-Accel-Buffering": "no"})
