import secrets
from collections.abc import Mapping
from typing import Any

from domain.agents.runs import thread_of
from domain.forgetting.subjects import Forgotten, Subject
from storage.ledger import runs, steps
from storage.ledger.engine import Transaction


def forget(tx: Transaction, forgotten: Forgotten) -> None:
    """A run that read a memory may have put it in other words. One that is under way starts afresh without it."""
    customer, words = forgotten.customer.id, forgotten.words
    readers = steps.runs_that_read(tx, customer, forgotten.memory_ids)
    for run in runs.started(tx, customer):
        if run.status == "running":
            runs.requeue(tx, run.id, 0, tries=run.tries - 1)
        if run.output:
            text = words.scrub(run.output["text"], words.touched_on if run.ref in readers else None)
            sources = [source for source in run.output["sources"] if source.get("key") not in forgotten.keys]
            if (output := {**run.output, "text": text, "sources": sources}) != run.output:
                runs.change(tx, run.id, output=output)
                readers.add(run.ref)
        if not run.finished or words.found_in(run.input):
            readers.add(run.ref)
    steps.blank(tx, customer, readers)


def _run(row: dict[str, Any], _: Mapping[str, Mapping[Any, Any]]) -> None:
    """An imported run is history: it is not run again, and shares no id or thread with the one it was copied from."""
    identity = "{kind}:{subject}".format(**row["caller"])
    row["thread"] = thread_of(row["customer_id"], row["channel"], identity, row["conversation_ref"])
    row.update(ref=secrets.token_hex(16), lease=None)
    if row["status"] in runs.UNFINISHED:
        row["status"] = "cancelled"


def _step(row: dict[str, Any], ids: Mapping[str, Mapping[Any, Any]]) -> None:
    memories = ids.get("memory_unit", {})
    row["memories"] = [memories[id] for id in row["memories"] if id in memories]


def _handover(row: dict[str, Any], _: Mapping[str, Mapping[Any, Any]]) -> None:
    row["open_thread"] = None


SUBJECT = Subject(
    "agents",
    forget=forget,
    not_for_customers=("agent_runs", "agent_steps", "handovers"),  # Their own exchanges are among their messages.
    adapt={"agent_runs": _run, "agent_steps": _step, "handovers": _handover},
)
