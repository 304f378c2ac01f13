"""Conversations and their messages."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from storage.ledger.customers import Customer
from storage.ledger.engine import Reader, Transaction
from storage.ledger.paging import Page, Window, page
from storage.ledger.schema import select_for
from storage.ledger.tables.conversations import conversations, messages


@dataclass(frozen=True, slots=True)
class Conversation:
    id: int
    ref: str
    channel: str
    created_at: datetime


@dataclass(frozen=True, slots=True)
class Message:
    id: int
    customer_id: int
    conversation_id: int
    conversation_ref: str
    channel: str
    ref: str
    role: str
    name: str | None
    content: str
    created_at: datetime


_CONVERSATIONS = select_for(Conversation, conversations).where(
    conversations.c.customer_id == sa.bindparam("customer_id")
)
_BY_REF = _CONVERSATIONS.where(conversations.c.ref == sa.bindparam("ref"))
MESSAGES = select_for(
    Message, messages, conversation_ref=conversations.c.ref, channel=conversations.c.channel
).join_from(messages, conversations)
_BY_IDS = MESSAGES.where(messages.c.id.in_(sa.bindparam("ids"))).order_by(messages.c.created_at, messages.c.id)
_IN_CONVERSATION = messages.c.conversation_id == sa.bindparam("conversation_id")
_KNOWN = sa.select(messages.c.ref).where(_IN_CONVERSATION, messages.c.ref.in_(sa.bindparam("refs")))
_ADD = messages.insert()
_ADDED = sa.select(messages.c.ref, messages.c.id).where(_IN_CONVERSATION, messages.c.ref.in_(sa.bindparam("refs")))
_BEFORE = (
    MESSAGES.where(_IN_CONVERSATION, messages.c.created_at <= sa.bindparam("time"))
    .where((messages.c.created_at < sa.bindparam("time")) | (messages.c.id < sa.bindparam("id")))
    .order_by(messages.c.created_at.desc(), messages.c.id.desc())
    .limit(sa.bindparam("limit"))
)


def find(db: Reader, customer_id: int, ref: str) -> Conversation | None:
    row = db.execute(_BY_REF, {"customer_id": customer_id, "ref": ref}).first()
    return Conversation(*row) if row else None


def create(tx: Transaction, customer_id: int, ref: str, channel: str, created_at: datetime) -> Conversation:
    row = {"customer_id": customer_id, "ref": ref, "channel": channel, "created_at": created_at}
    return Conversation(tx.execute(conversations.insert(), row).lastrowid, ref, channel, created_at)


def listed(db: Reader, customer_id: int, window: Window) -> Page[Conversation]:
    query = _CONVERSATIONS.params(customer_id=customer_id)
    return page(db, Conversation, query, window, conversations.c.id, newest_first=True)


def known_refs(db: Reader, conversation_id: int, refs: list[str]) -> set[str]:
    return set(db.execute(_KNOWN, {"conversation_id": conversation_id, "refs": refs}).scalars())


def add_messages(
    tx: Transaction, customer: Customer, conversation_id: int, searchable: bool, rows: Sequence[dict[str, Any]]
) -> list[int]:
    """Store messages of a customer whom the caller has locked, and return their ids in the same order."""
    shared = {"customer_id": customer.id, "revision": customer.revision, "conversation_id": conversation_id}
    result = tx.execute(_ADD, [{**row, **shared, "searchable": searchable} for row in rows])
    if len(rows) == 1:
        return [result.lastrowid]
    refs = [row["ref"] for row in rows]
    ids = dict(tx.execute(_ADDED, {"conversation_id": conversation_id, "refs": refs}).all())
    return [ids[ref] for ref in refs]


def messages_by_id(db: Reader, ids: Iterable[int]) -> list[Message]:
    """Those of the messages that still exist, in the order they were said."""
    return [Message(*row) for row in db.execute(_BY_IDS, {"ids": list(ids)})]


def before(db: Reader, conversation_id: int, time: datetime, id: int = 2**63 - 1, limit: int = 1) -> list[Message]:
    """The last messages of a conversation ahead of the one at `time` with `id`, in the order they were said."""
    rows = db.execute(_BEFORE, {"conversation_id": conversation_id, "time": time, "id": id, "limit": limit}).all()
    return [Message(*row) for row in reversed(rows)]


def transcript(db: Reader, customer_id: int, ref: str, window: Window) -> Page[Message]:
    query = MESSAGES.where(conversations.c.customer_id == customer_id, conversations.c.ref == ref)
    return page(db, Message, query, window, messages.c.created_at, messages.c.id)


def all_messages(db: Reader, customer_id: int, page_size: int = 500) -> Iterator[Message]:
    """A customer's messages, by conversation and in the order they were said."""
    order = messages.c.conversation_id, messages.c.created_at, messages.c.id
    ids = (
        db.execute(sa.select(messages.c.id).where(messages.c.customer_id == customer_id).order_by(*order))
        .scalars()
        .all()
    )
    for start in range(0, len(ids), page_size):
        # Sorted here, since MySQL's sort buffer does not hold long texts.
        page_ids = ids[start : start + page_size]
        found = {row.id: Message(*row) for row in db.execute(MESSAGES.where(messages.c.id.in_(page_ids)))}
        yield from (found[id] for id in page_ids)


def searchable_ids(db: Reader, customer_id: int) -> list[int]:
    query = sa.select(messages.c.id).where(messages.c.customer_id == customer_id, messages.c.searchable)
    return list(db.execute(query.order_by(messages.c.id)).scalars())


def newest_id(db: Reader) -> int:
    """Of anybody's messages. A locked customer's next one gets a higher id."""
    return db.execute(sa.select(sa.func.max(messages.c.id))).scalar() or 0


def mark_read(tx: Transaction, ids: Iterable[int], extractor: str) -> None:
    tx.execute(messages.update().where(messages.c.id.in_(list(ids))).values(read_by=extractor))


def remove_if_empty(tx: Transaction, id: int) -> None:
    tx.execute(
        conversations.delete().where(conversations.c.id == id, ~sa.exists().where(messages.c.conversation_id == id))
    )
