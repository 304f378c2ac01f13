"""Talking to agents, and what they hand over."""

from flask import request
from werkzeug import Response

from api.auth import caller
from api.blueprint import long_poll
from api.console.pages import PAGE_SIZE, go, load, pages, show, window
from api.routes.runs import NewRunSchema
from domain.access import guard, policy
from domain.agents import handovers as handover_list
from domain.agents import runs
from domain.conversations.reads import latest
from domain.delivery import receipts
from storage.ledger.engine import reading

CONVERSATION = "console"
WAIT_SECONDS = 15


def _ask(agent: str, customer: str | None = None) -> str:
    """Start a run, and wait a little for it, so that the next page usually has the answer and what came of it."""
    asked = {"agent": agent, "conversation_id": f"{CONVERSATION}-{agent}", "input": request.form.get("input", "")}
    run_id: str = runs.request(caller(), **load(NewRunSchema, asked | {"customer_id": customer or ""}))["id"]
    long_poll(lambda: receipts.progress(caller(), run_id), lambda found: found.status != "pending", WAIT_SECONDS)
    return run_id


def _last_run() -> runs.Progress | None:
    run_id = request.args.get("run")
    return runs.progress(caller(), run_id) if run_id else None


@pages.get("/chat")
def chat() -> str:
    own = caller().kind == "customer"
    said = latest(caller(), caller().subject, f"{CONVERSATION}-support", PAGE_SIZE) if own else []
    return show("chat", messages=said, run=_last_run())


@pages.post("/chat")
def send_chat() -> Response:
    return go("chat", run=_ask("support"), _anchor="input")


@pages.get("/analyst")
def analyst() -> str:
    reading(guard.require)(caller(), policy.RUN_ANALYST)
    return show("analyst", run=_last_run())


@pages.post("/analyst")
def ask_analyst() -> Response:
    return go("analyst", run=_ask("analyst"))


@pages.get("/customers/<customer>/runs")
def customer_runs(customer: str) -> str:
    agents = [agent.name for agent in runs.offered(caller()) if agent.customer == "required"]
    return show("customer_runs", customer=customer, runs=runs.listed(caller(), customer, window()), agents=agents)


@pages.post("/customers/<customer>/runs")
def start_run(customer: str) -> Response:
    return go("run", id=_ask(request.form.get("agent", ""), customer))


@pages.get("/runs/<id>")
def run(id: str) -> str:
    return show("run", steps=runs.steps_of(caller(), id), run=runs.progress(caller(), id))


@pages.get("/handovers")
def handovers() -> str:
    return show("handovers", handovers=handover_list.listed(caller(), window()))


@pages.post("/handovers/<id:id>/<any(claim, close):action>")
def work_on_handover(id: int, action: str) -> Response:
    (handover_list.claim if action == "claim" else handover_list.close)(caller(), id)
    return go("handovers", done="saved")
