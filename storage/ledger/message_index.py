"""The terms and vectors by which messages are found."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from storage.ledger.conversations import MESSAGES, Message
from storage.ledger.engine import Reader, Transaction
from storage.ledger.schema import in_one_value, select_for, time_in_json
from storage.ledger.tables.conversations import messages
from storage.ledger.tables.memory import conflicts, evidence, memories


@dataclass(frozen=True, slots=True)
class Entry:
    id: int
    conversation_id: int
    role: str
    name: str | None
    created_at: datetime
    searchable: bool
    terms: bytes | None
    vectors: bytes | None
    vector_model: str | None
    content: str | None  # Only until the message has its terms.


@dataclass(frozen=True, slots=True)
class Indexed:
    message_id: int
    revision: int
    terms: bytes
    vectors: bytes
    vector_model: str


@dataclass(frozen=True, slots=True)
class Statement:
    key: str
    value: Any
    quote: str
    said_at: datetime
    message_id: int | None
    superseded: bool


MOST_STATEMENTS = 500

_OWN = messages.c.customer_id == sa.bindparam("customer_id")
# Ids are sorted apart, since MySQL's sort buffer does not hold vectors.
_LATEST = (
    sa.select(messages.c.id)
    .where(_OWN, messages.c.revision > sa.bindparam("since"))
    .order_by(messages.c.searchable.desc(), messages.c.created_at.desc(), messages.c.id.desc())
    .limit(sa.bindparam("limit"))
    .subquery()
)
_CHANGED = select_for(Entry, messages, content=sa.case((messages.c.terms.is_(None), messages.c.content))).join_from(
    _LATEST, messages, messages.c.id == _LATEST.c.id
)
_SUPERSEDED = (
    sa.exists()
    .where(evidence.c.message_id == messages.c.id, evidence.c.memory_id == memories.c.id)
    .where(memories.c.status == "superseded")
)
_CHANGED_KEYS = sa.select(conflicts.c.key).where(conflicts.c.customer_id == sa.bindparam("customer_id"))
_FOUND = in_one_value(
    MESSAGES.add_columns(_SUPERSEDED, _CHANGED_KEYS.exists())
    .where(_OWN, messages.c.searchable, messages.c.id.in_(sa.bindparam("ids")))
    .with_hint(messages, "FORCE INDEX (PRIMARY)")
)
_STATEMENTS = (
    select_for(Statement, evidence, value=memories.c.value, superseded=memories.c.status == "superseded")
    .join_from(evidence, memories)
    .where(evidence.c.customer_id == sa.bindparam("customer_id"), evidence.c.key.in_(_CHANGED_KEYS))
    .where(memories.c.status.in_(["active", "superseded", "expired"]))
    .order_by(evidence.c.said_at.desc(), evidence.c.message_id.desc())
    .limit(MOST_STATEMENTS)
)
_STORE = messages.update().where(messages.c.id == sa.bindparam("message_id"), messages.c.searchable)


def changed(db: Reader, customer_id: int, since: int, limit: int) -> list[Entry]:
    """The messages that changed after a revision; of more than `limit`, the last searchable ones to be said."""
    return [Entry(*row) for row in db.execute(_CHANGED, {"customer_id": customer_id, "since": since, "limit": limit})]


def found(db: Reader, customer_id: int, ids: Sequence[int]) -> tuple[dict[int, tuple[Message, bool]], bool]:
    """Those of the messages that may still be recalled, each with whether a memory behind it was superseded.

    With them comes whether the value of any of the customer's keys has changed.
    """
    rows = db.execute(_FOUND, {"customer_id": customer_id, "ids": list(ids)}).scalar() or []
    for row in rows:
        row[-3] = time_in_json(row[-3])
    return {row[0]: (Message(*row[:-2]), bool(row[-2])) for row in rows}, any(row[-1] for row in rows)


def statements_on_changed_keys(db: Reader, customer_id: int) -> list[Statement]:
    """The latest evidence for keys whose value has changed, oldest first."""
    return [Statement(*row) for row in db.execute(_STATEMENTS, {"customer_id": customer_id})][::-1]


def store(tx: Transaction, entries: Sequence[Indexed]) -> None:
    if entries:
        tx.execute(_STORE, [{name: getattr(entry, name) for name in Indexed.__slots__} for entry in entries])
