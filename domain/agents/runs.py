"""Asking for a run, following it, and cancelling it."""

import hashlib
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import orjson

from domain.access import guard, policy
from domain.access.callers import Caller
from domain.agents import closing, events, rights
from domain.agents.declaring import Agent
from domain.agents.registry import agents
from domain.conversations import intake
from domain.conversations.secrets import mask, may_be_an_answer
from domain.delivery import receipts
from domain.errors import Invalid, NotFound, TooMany, WrongState
from storage import clock, signals
from storage.ledger import conversations, customers, runs, steps
from storage.ledger.engine import Reader, Transaction, reading, transactional
from storage.ledger.outbox import emit
from storage.ledger.paging import Page, Window
from storage.ledger.runs import Run
from storage.models import language
from storage.settings import settings

MOST_WAITING = 20
VISITOR_LIFE = timedelta(days=1)
PRUNE_BATCH = 500

_ERRORS = {
    "RIGHTS_WITHDRAWN": "The caller's key or assignment was withdrawn before the run started.",
    "RUN_LEASE_LOST": "The worker stopped while it ran this.",
    "RUN_STEP_LIMIT": "The agent took more steps than KEEPBOOK_AGENT_MAX_STEPS allows.",
    "RUN_TIME_LIMIT": "The agent took longer than KEEPBOOK_AGENT_MAX_SECONDS allows.",
    "LLM_UNAVAILABLE": "The language model at KEEPBOOK_LLM_URL did not answer, or is over its rate limit.",
    "MODEL_REQUIRED": "This agent needs a model. Set KEEPBOOK_LLM_MODEL, KEEPBOOK_LLM_URL and KEEPBOOK_LLM_KEY.",
    "UNKNOWN_AGENT": "The worker does not know this agent. Give it the same KEEPBOOK_AGENT_MODULES as the API.",
}


@dataclass(frozen=True)
class Progress:
    id: str
    agent: str
    customer_id: str | None
    conversation_id: str
    input: str
    status: str
    finished: bool
    output: dict[str, Any] | None
    error: dict[str, str] | None
    tries: int
    warning: str | None
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


def _warning(run: Run) -> str | None:
    if not run.finished and signals.alive("agent") == 0:
        return "No worker is alive on the agent queue. Start one with `celery -A tasks worker -Q agent`."
    return "No relay is alive." if run.status == "queued" and signals.alive("relay") == 0 else None


def _progress(run: Run) -> Progress:
    error = {"code": run.error, "detail": _ERRORS.get(run.error, "The run's steps say more.")} if run.error else None
    asked = run.ref, run.agent, run.customer_ref, run.conversation_ref, run.input
    times = run.created_at, run.started_at, run.finished_at
    return Progress(*asked, run.status, run.finished, run.output, error, run.tries, _warning(run), *times)


def _customer_of(caller: Caller, agent: Agent, named: str | None) -> str | None:
    if agent.customer == "none":
        if named is not None:
            raise Invalid("customer_id", f"The {agent.name} agent works for no customer. Leave it out.")
        return None
    customer = caller.subject if named is None and caller.kind == "customer" else named
    if customer is None and agent.customer == "required" and policy.could(caller, agent.callers):
        raise Invalid("customer_id", f"The {agent.name} agent needs a customer.")
    return customer


def _channel(db: Reader, caller: Caller, agent: Agent, customer: str | None, conversation_id: str) -> str | None:
    """A customer's own words only ever make candidates, whichever agent they speak to, so they go to `support`."""
    if customer is None or agent.channel is None:
        return None
    if agent.channel == "support" or not guard.allows(db, caller, policy.WRITE, customer):
        return "support"
    begun = conversations.find(db, customers.find(db, customer).id, conversation_id)
    return begun.channel if begun else "advisory"


def thread_of(customer_id: int | None, channel: str | None, identity: str, conversation_id: str) -> bytes:
    """Outside a customer's own conversation, who asks is part of it: two visitors may choose the same id."""
    return hashlib.sha256(orjson.dumps([customer_id, None if channel else identity, conversation_id])).digest()


def _expiry(caller: Caller) -> datetime:
    """When a run that is about no customer, and that no erasure can therefore reach, is deleted."""
    return clock.now() + (VISITOR_LIFE if caller.kind == "visitor" else timedelta(days=settings().retention_days))


@transactional
def request(
    tx: Transaction, caller: Caller, agent: str, conversation_id: str, input: str, customer_id: str | None = None
) -> receipts.Ids:
    if (declared := agents().get(agent)) is None:
        raise Invalid("agent", f"Must be one of: {', '.join(sorted(agents()))}.")
    customer = _customer_of(caller, declared, customer_id)
    channel = _channel(tx, caller, declared, customer, conversation_id)
    rights.require_to_run(tx, caller, declared, customer, channel)
    if declared.plain is None and not language.configured():
        raise Invalid("agent", _ERRORS["MODEL_REQUIRED"], "model_required")
    owner = customers.open_for_write(tx, customer) if customer else None
    thread = thread_of(owner.id if owner else None, channel, caller.identity, conversation_id)

    def work(receipt: str) -> receipts.Ids:
        if len(runs.line(tx, thread)) >= MOST_WAITING:
            raise TooMany("too_many_runs", f"{MOST_WAITING} runs of this conversation are waiting. Let them finish.")
        if owner and channel:
            conversation = intake.open_conversation(tx, owner, conversation_id, channel)
            ids = intake.append(tx, owner, conversation, [intake.Draft("user", input, f"{receipt}:input")], receipt)
            masked = conversations.messages_by_id(tx, ids)[0].content
        else:
            before = runs.answered(tx, thread, agent, 1) if may_be_an_answer(input) else []
            masked = mask(input, (before[0].output or {})["text"] if before else "")
        whose = {"customer_id": owner.id} if owner else {"expires_at": _expiry(caller)}
        place = {"conversation_ref": conversation_id, "thread": thread, "channel": channel}
        runs.add(tx, receipt=receipt, agent=agent, caller=rights.stored(caller), input=masked, **place, **whose)
        emit(tx, events.RUN_REQUESTED, receipt, owner.id if owner else 0, run=receipt)
        return {"agent": agent}

    receipt = receipts.accept(tx, caller, "run.requested", customer, work)["receipt"]
    status = _found(tx, receipt).status if caller.idempotency else "queued"
    return {"id": receipt, "status": status, "receipt": receipt}


def _found(db: Reader, id: str) -> Run:
    if (run := runs.find(db, id)) is None:
        raise NotFound("run")
    return run


def _readable(db: Reader, caller: Caller, id: str, audit_as: str | None) -> Run:
    run = _found(db, id)
    rights.require_to_read(db, caller, run)
    if audit_as and caller.kind == "staff":
        guard.record(db, caller, audit_as, run.customer_ref, run=id)
    return run


@reading
def progress(db: Reader, caller: Caller, id: str, again: bool = False) -> Progress:
    """`again` marks a later look of one request, which was audited at its first."""
    return _progress(_readable(db, caller, id, None if again else "run.read"))


@reading
def is_over(db: Reader, id: str) -> bool:
    """The cheapest look, for a long poll whose caller has been checked."""
    return not runs.is_unfinished(db, id)


@reading
def steps_of(db: Reader, caller: Caller, id: str, after: int = 0, again: bool = False) -> list[steps.Step]:
    guard.require(db, caller, policy.READ_STEPS)
    return steps.of_run(db, _readable(db, caller, id, None if again else "steps.read").id, after)


@reading
def may_read_steps(db: Reader, caller: Caller) -> bool:
    return guard.allows(db, caller, policy.READ_STEPS)


@reading
def listed(db: Reader, caller: Caller, customer: str, window: Window) -> Page[Progress]:
    guard.require(db, caller, policy.READ_STEPS)
    owner = guard.open_for_read(db, caller, customer, "runs")
    found = runs.of_customer(db, owner.id, window, rights.viewer(db, caller, customer))
    return Page([_progress(run) for run in found.items], found.next)


def offered(caller: Caller) -> list[Agent]:
    return [agent for agent in agents().values() if policy.could(caller, agent.callers)]


@transactional
def cancel(tx: Transaction, caller: Caller, id: str) -> Progress:
    found = _readable(tx, caller, id, None)
    if not rights.began(caller, found):
        guard.require(tx, caller, policy.WRITE, found.customer_ref)
    if (run := closing.lock(tx, found)) is None:
        raise NotFound("run")
    if run.status in ("succeeded", "failed"):
        raise WrongState("run_finished", f"The run has already {run.status}.")
    if not run.finished:
        guard.record(tx, caller, "run.cancel_requested", run.customer_ref, run=id)
        if run.lease and run.due_in > 0:
            runs.change(tx, run.id, status="cancel_requested")
        else:
            closing.close(tx, run, "cancelled")
    return _progress(_found(tx, id))


def prune() -> None:
    for delete_some in (runs.prune, steps.prune):
        while transactional(delete_some)(PRUNE_BATCH):
            pass
