"""A worker's try at a run: take the lease, keep it while the agent works, and close the run or queue it again."""

import contextvars
import logging
import secrets
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress

from domain.agents import closing, loop, retrying, rights
from domain.agents.declaring import Answer
from domain.agents.journal import Journal
from domain.agents.registry import agents
from domain.agents.session import Session
from domain.errors import Forbidden, Unauthenticated
from storage.errors import Failure, Postponed, Unavailable, code_of
from storage.ledger import customers, runs, steps
from storage.ledger.engine import Transaction, transactional
from storage.ledger.outbox import Event, Outcome
from storage.ledger.runs import Run
from storage.settings import settings
from storage.settings.agents import agent_settings

log = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 1.0  # Far more often than the lease needs, since a refused renewal is how a cancellation arrives.
TURN_SECONDS = 1.0


def perform(_: Transaction, event: Event) -> Outcome:
    """Steps and the run's end commit by themselves. If the event is then delivered again, it finds nothing to do."""
    lease = secrets.token_hex(16)
    if (session := _start(event.payload["run"], lease)) is None:
        return {"result": "nothing_to_do"}
    run = session.journal.run
    try:
        status = _succeed(run, lease, _attended(session))
    except Exception as error:
        log.warning("run %s stopped", run.ref, exc_info=error)
        status, seconds = _stop(run, lease, error)
        if seconds is not None:
            raise Postponed(code_of(error), seconds) from error
    return {"result": status}


@transactional
def _start(tx: Transaction, ref: str, lease: str) -> Session | None:
    run = runs.find(tx, ref)
    run = closing.lock(tx, run) if run and not run.finished else None
    if run is None or run.finished:
        return None
    if run.due_in > 0:
        raise Postponed("RUN_NOT_DUE", min(run.due_in / 1e6, 5))
    if run.status == "cancel_requested":
        closing.close(tx, run, "cancelled")
        return None
    if runs.line(tx, run.thread)[0] != ref:
        raise Postponed("EARLIER_RUN_UNFINISHED", TURN_SECONDS)
    try:
        session = _session(tx, run, lease)
    except Failure as error:
        closing.close(tx, run, "failed", error.code)
        return None
    return session if runs.take(tx, run.id, lease, settings().lease_seconds) else None


def _session(tx: Transaction, run: Run, lease: str) -> Session:
    if run.tries >= retrying.MAX_TRIES:  # The last try's worker never came back to say how it went.
        raise Failure(closing.LEASE_LOST)
    if (agent := agents().get(run.agent)) is None:
        raise Failure("UNKNOWN_AGENT")
    try:
        caller = rights.as_of_now(tx, run)
        rights.require_to_run(tx, caller, agent, run.customer_ref, run.channel)
    except (Unauthenticated, Forbidden) as error:
        raise Failure("RIGHTS_WITHDRAWN") from error
    revision = customers.get(tx, run.customer_id).revision if run.customer_id else 0
    return Session(Journal(run, lease, revision, steps.of_run(tx, run.id) if run.started_at else []), agent, caller)


def _in_thread(work: Callable[[], Answer]) -> Future[Answer]:
    """A daemon thread, unlike an executor's, can be left behind in a call that hangs."""
    future: Future[Answer] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:  # noqa: BLE001 - it is raised again by whoever waits
            future.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(run,), daemon=True).start()
    return future


def _attended(session: Session) -> Answer:
    """Keep the lease while the agent works. An agent that is left behind can write nothing more, having no lease."""
    seconds, deadline = settings().lease_seconds, time.monotonic() + agent_settings().agent_max_seconds
    journal, answer = session.journal, _in_thread(lambda: loop.answer(session))
    while not wait([answer], min(HEARTBEAT_SECONDS, seconds / 3)).done:
        if time.monotonic() > deadline:
            raise Failure("RUN_TIME_LIMIT")
        with suppress(Unavailable):
            if not transactional(runs.renew)(journal.run.id, journal.lease, seconds):
                raise Failure(closing.LEASE_LOST)
    return answer.result()


@transactional
def _succeed(tx: Transaction, run: Run, lease: str, answer: Answer) -> str:
    closing.close(tx, closing.held(tx, run, lease), "succeeded", answer=answer)
    return "succeeded"


@transactional
def _stop(tx: Transaction, run: Run, lease: str, error: Exception) -> tuple[str, float | None]:
    """Settle a try that gave no answer. Returns the run's status, and if it goes on, when to look at it again."""
    if (now := closing.lock(tx, run)) is None:
        return "erased", None
    if now.lease != lease:
        return now.status, None if now.finished else 0
    if now.status == "cancel_requested":
        closing.close(tx, now, "cancelled")
        return "cancelled", None
    if retry := retrying.after(error, run):
        runs.requeue(tx, now.id, retry.seconds, tries=retry.tries, error=code_of(error))
        return "queued", retry.seconds
    closing.close(tx, now, "failed", code_of(error)[:64])
    return "failed", None
