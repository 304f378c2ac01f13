"""The end of a run: its answer, status, audit and follow-up events, all in one transaction."""

from domain.access import guard
from domain.agents import events, rights
from domain.agents.declaring import Answer
from domain.conversations import intake
from domain.webhooks.announcing import announce
from storage import clock
from storage.errors import Failure
from storage.ledger import customers, handovers, runs, steps
from storage.ledger.engine import Transaction
from storage.ledger.outbox import Event, Outcome, emit
from storage.ledger.runs import Run

LEASE_LOST = "RUN_LEASE_LOST"


def lock(tx: Transaction, run: Run) -> Run | None:
    """The run as it is now, or None if it was erased. Its customer is locked first, as everywhere."""
    if run.customer_id:
        customers.lock(tx, [run.customer_id])
    return runs.lock(tx, run.id)


def held(tx: Transaction, run: Run, lease: str) -> Run:
    """Lock a run for a worker's write, which fails if the run was meanwhile taken over, cancelled or erased."""
    now = lock(tx, run)
    if now is None or now.lease != lease or now.status != "running":
        raise Failure(LEASE_LOST)
    return now


def close(tx: Transaction, run: Run, status: str, error: str | None = None, answer: Answer | None = None) -> None:
    """Finish a run that the caller has locked."""
    output = answer and {"text": answer.text, "sources": answer.sources, "transferred": answer.transfer is not None}
    result = {"output": output, "reply_id": _reply(tx, run, answer.text) if answer else None, "error": error}
    runs.change(tx, run.id, status=status, lease=None, finished_at=clock.now(), **result)
    if answer and answer.transfer:
        _hand_over(tx, run, answer.transfer)
    if status != "cancelled":
        steps.settle_recoveries(tx, run.id, status == "succeeded")
    guard.record(tx, rights.as_accepted(run), f"run.{status}", run.customer_ref, run=run.ref, error=error)
    emit(tx, events.RUN_COMPLETED, run.ref, run.customer_id or 0, run=run.ref, agent=run.agent, status=status)
    # The next run's own event looks only once a second. A second event does no harm: the lease admits one worker.
    for following in runs.line(tx, run.thread)[:1]:
        emit(tx, events.RUN_REQUESTED, following, run.customer_id or 0, run=following)


def _reply(tx: Transaction, run: Run, text: str) -> int | None:
    if not (run.customer_id and run.channel):
        return None
    owner = customers.revise(tx, [run.customer_id])[run.customer_id]
    conversation = intake.open_conversation(tx, owner, run.conversation_ref, run.channel)
    draft = intake.Draft("assistant", text, f"{run.ref}:output")
    return next(iter(intake.append(tx, owner, conversation, [draft], run.ref)), None)


def _hand_over(tx: Transaction, run: Run, reason: str) -> None:
    if id := handovers.add(tx, run, reason):
        runs.change(tx, run.id, expires_at=None)  # A visitor's question is kept until somebody has dealt with it.
        emit(tx, events.TRANSFER_REQUESTED, run.ref, run.customer_id or 0, handover=id, run=run.ref, reason=reason)


def completed(tx: Transaction, event: Event) -> Outcome:
    announce(tx, "run.finished", event.customer_id, **event.payload)
    return {"result": "announced"}


def transfer_requested(tx: Transaction, event: Event) -> Outcome:
    announce(tx, "conversation.handover", event.customer_id, **event.payload)
    return {"result": "announced"}
