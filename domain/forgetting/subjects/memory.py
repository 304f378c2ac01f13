"""Messages and memories on their way back in. Forgetting them is the work of `hiding` itself."""

from collections.abc import Sequence
from typing import Any

from domain.conversations import intake
from domain.conversations.secrets import mask
from domain.delivery import events
from domain.forgetting.subjects import Subject
from domain.memory import timeline, writing
from storage.ledger import conversations
from storage.ledger.customers import Customer
from storage.ledger.engine import Transaction
from storage.ledger.outbox import emit
from storage.ledger.restoring import BadRow, NewIds
from storage.ledger.rows import Row
from storage.settings import settings


def restore(tx: Transaction, customer: Customer, _: Any, receipt: str) -> None:
    ids = conversations.searchable_ids(tx, customer.id) if settings().message_search else []
    for start in range(0, len(ids), intake.EVENT_MESSAGES):
        chunk = ids[start : start + intake.EVENT_MESSAGES]
        emit(tx, events.MESSAGE_INDEX_REQUESTED, receipt, customer.id, messages=chunk)
    writing.announce_change(tx, customer.id, receipt)


def _require(row: Row, column: str, words: Sequence[str]) -> None:
    if row[column] not in words:
        raise BadRow(column, f"Must be one of: {', '.join(words)}.")


def _conversation(row: Row, _: NewIds) -> None:
    _require(row, "channel", intake.CHANNELS)


def _message(row: Row, _: NewIds) -> None:
    _require(row, "role", ("user", "assistant"))
    row["content"] = mask(row["content"])


def _memory(row: Row, _: NewIds) -> None:
    _require(row, "status", timeline.STATUSES)
    row["content"] = mask(row["content"])


def _evidence(row: Row, _: NewIds) -> None:
    row["quote"] = mask(row["quote"])
    if row["message_id"]:
        row["source_id"] = str(row["message_id"])


def _tombstone(row: Row, _: NewIds) -> None:
    row["last_message_id"] = 0  # It counted in the other ledger's ids. Its time still holds.


SUBJECT = Subject(
    "memory",
    restore=restore,
    adapt={
        "conversations": _conversation,
        "messages": _message,
        "memory_unit": _memory,
        "memory_evidence": _evidence,
        "tombstones": _tombstone,
    },
)
