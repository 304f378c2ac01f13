import secrets
from collections.abc import Callable, Mapping
from typing import Any

from domain.access.callers import Caller
from domain.agents import rights
from domain.agents.runs import thread_of
from domain.forgetting.subjects import Forgotten, Subject
from storage.ledger import conversations, removal, runs, steps
from storage.ledger.customers import Customer
from storage.ledger.engine import Reader, Transaction
from storage.ledger.rows import Row
from storage.ledger.runs import Run

_ADDRESS = ("type", "id", "key")  # What a source is found by.


def _scrub_answer(tx: Transaction, forgotten: Forgotten, run: Run, has_read: bool) -> bool:
    """A run that read a memory may have put it in other words, so there any telling word is enough."""
    if run.output is None:
        return False
    words = forgotten.words
    holds = words.touched_on if has_read else words.echoed_in
    sources = [
        {name: value if name in _ADDRESS else words.scrub(value, words.found_in) for name, value in source.items()}
        for source in run.output["sources"]
        if source.get("key") not in forgotten.keys
    ]
    output = {**run.output, "text": words.scrub(run.output["text"], holds), "sources": sources}
    if output == run.output:
        return False
    runs.change(tx, run.id, output=output)
    for reply in conversations.messages_by_id(tx, filter(None, [run.reply_id])):
        if (content := words.scrub(reply.content, holds)) != reply.content:
            removal.rewrite_message(tx, forgotten.customer, reply.id, content, forgotten.keeper)
    return True


def _scrub_input(tx: Transaction, forgotten: Forgotten, run: Run, left: Mapping[str, str]) -> bool:
    """A question keeps what its copy in the conversation keeps."""
    if (content := left.get(f"{run.ref}:input")) is not None:
        runs.change(tx, run.id, input=content)
    return content is not None or forgotten.words.found_in(run.input)


def forget(tx: Transaction, forgotten: Forgotten) -> None:
    customer = forgotten.customer.id
    left = {message.ref: message.content for message in conversations.messages_by_id(tx, forgotten.message_ids)}
    touched = steps.runs_that_read(tx, customer, forgotten.memory_ids)
    for run in runs.all_of(tx, customer):
        if run.status == "running":  # It may hold the memory, so it loses its lease and starts afresh.
            runs.requeue(tx, run.id, 0, tries=run.tries - 1)
        has_read = _scrub_input(tx, forgotten, run, left) or run.ref in touched
        if _scrub_answer(tx, forgotten, run, has_read) or has_read or not run.finished:
            touched.add(run.ref)
    steps.blank(tx, customer, touched, forgotten.keeper)


def unreadable(db: Reader, caller: Caller, customer: Customer) -> dict[str, Callable[[Row], bool]]:
    hidden = runs.hidden_from(db, customer.id, rights.viewer(db, caller, customer.ref))
    parts = dict.fromkeys(("agent_steps", "handovers"), lambda row: row["run_id"] in hidden)
    return {"agent_runs": lambda row: row["id"] in hidden, **parts}


def restore(tx: Transaction, customer: Customer, *_: object) -> None:
    """An imported run shares no thread with the one that it was copied from."""
    for run in runs.all_of(tx, customer.id):
        thread = thread_of(customer.id, run.channel, rights.as_accepted(run).identity, run.conversation_ref)
        runs.change(tx, run.id, thread=thread)
        steps.rename_run(tx, run.id, run.ref)


def _run(row: dict[str, Any], _: Mapping[str, Mapping[Any, Any]]) -> None:
    """An imported run is history, and is not run again."""
    row.update(receipt=secrets.token_hex(16), lease=None)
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
    restore=restore,
    unreadable=unreadable,
    not_for_customers=("agent_runs", "agent_steps", "handovers"),  # Their own exchanges are among their messages.
    adapt={"agent_runs": _run, "agent_steps": _step, "handovers": _handover},
)
