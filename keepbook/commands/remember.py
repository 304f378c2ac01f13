"""Store what a customer said, and show what was learned from it."""

from contextlib import suppress
from typing import Any

import click
import orjson

from domain.access.callers import COMMAND_LINE
from domain.conversations import intake
from domain.delivery import receipts
from domain.memory import direct, reads
from domain.vocabulary.model import NOTE
from keepbook import output
from keepbook.following import follow
from keepbook.parameters import ID, WORDS
from storage.ledger.memories import Memory


def _value(key: str, words: str) -> Any:
    """`12` and `true` stand for a number and a truth, except in a note."""
    with suppress(orjson.JSONDecodeError):
        return words if key.startswith(NOTE) else orjson.loads(words)
    return words


def _learned(customer: str, receipt: str) -> list[Memory]:
    steps = receipts.progress(COMMAND_LINE, receipt).steps
    ids = {id for step in steps for id in (step.outcome or {}).get("memories", [])}
    return [reads.account(COMMAND_LINE, customer, id).memory for id in sorted(ids)]


@click.command()
@click.argument("customer", type=ID)
@click.argument("words", type=WORDS)
@click.option("--key", type=ID, help="Write WORDS as the value of this memory, such as note:pet, without extraction.")
@click.option("--conversation", type=ID, default="command-line", show_default=True)
@click.option("--wait/--no-wait", default=True, help="Whether to wait until the words have been read.")
@output.as_json
def command(customer: str, words: str, key: str | None, conversation: str, wait: bool, as_json: bool) -> None:
    if key:
        memory, receipt = direct.write(COMMAND_LINE, customer, key, _value(key, words))
    else:
        receipt = intake.post(COMMAND_LINE, customer, conversation, [intake.Draft("user", words)])["receipt"]
    if wait and follow({receipt: 1}, "Remembering"):
        raise click.ClickException("It is stored, but could not be processed. See `keepbook outbox`.")
    learned = [memory] if key else _learned(customer, receipt)
    if as_json:
        output.print_json({"receipt": receipt, "memories": learned})
    elif learned:
        output.print_table(["id", "key", "value", "status"], ([m.id, m.key, m.value, m.status] for m in learned))
    else:
        output.out.print("Stored. No memory was drawn from it, but recall finds the message." if wait else "Stored.")
