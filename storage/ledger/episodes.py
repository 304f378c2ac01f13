"""Episodes, and the messages that are in none yet."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from storage.ledger.engine import Reader, Transaction
from storage.ledger.schema import select_for
from storage.ledger.tables.conversations import episodes, messages
from storage.ledger.tables.delivery import domain_events


@dataclass(frozen=True, slots=True)
class Line:
    id: int
    role: str
    created_at: datetime
    read_by: str | None


_LINES = select_for(Line, messages).order_by(messages.c.created_at, messages.c.id)
_UNCUT = messages.c.episode_id.is_(None)


def silent(db: Reader, since: datetime, after: tuple[int, int], limit: int) -> list[tuple[int, int]]:
    """Customers and conversations, from `after` on, whose uncut messages are all older than `since`."""
    customer, conversation = place = messages.c.customer_id, messages.c.conversation_id
    further = (customer > after[0]) | ((customer == after[0]) & (conversation > after[1]))
    query = sa.select(*place).with_hint(messages, "FORCE INDEX (ix_messages_episode)").where(_UNCUT, further)
    query = query.group_by(*place).having(sa.func.max(messages.c.created_at) <= since)
    return [(row[0], row[1]) for row in db.execute(query.order_by(*place).limit(limit))]


def uncut(db: Reader, customer_id: int, conversation_id: int, limit: int) -> list[Line]:
    own = (messages.c.customer_id == customer_id) & (messages.c.conversation_id == conversation_id)
    return [Line(*row) for row in db.execute(_LINES.where(_UNCUT, own).limit(limit))]


def lines(db: Reader, episode_id: int) -> list[Line]:
    return [Line(*row) for row in db.execute(_LINES.where(messages.c.episode_id == episode_id))]


def add(tx: Transaction, message_ids: Sequence[int], **row: Any) -> int:
    id: int = tx.execute(episodes.insert(), row).lastrowid
    tx.execute(messages.update().where(messages.c.id.in_(message_ids)).values(episode_id=id))
    return id


def read_by_others(db: Reader, extractor: str, limit: int) -> list[tuple[int, int]]:
    """The ids and customers of episodes that another extractor read last."""
    query = sa.select(episodes.c.id, episodes.c.customer_id).with_hint(episodes, "FORCE INDEX (ix_episodes_extractor)")
    return [(row[0], row[1]) for row in db.execute(query.where(episodes.c.extractor != extractor).limit(limit))]


def reassign(tx: Transaction, id: int, extractor: str, digest: bytes) -> bool:
    outdated = episodes.update().where(episodes.c.id == id, episodes.c.digest != digest)
    return bool(tx.execute(outdated.values(extractor=extractor, digest=digest)).rowcount)


def has_unfinished(db: Reader, customer_id: int, event_types: Collection[str]) -> bool:
    t = domain_events
    waiting = t.c.status.in_(["pending", "published", "running"]) & t.c.event_type.in_(event_types)
    return bool(db.execute(sa.select(sa.exists().where(waiting, t.c.customer_id == customer_id))).scalar())
