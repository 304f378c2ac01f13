"""What stops forgotten things from coming back. A tombstone is a digest and a time, and holds no text."""

import hashlib
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

import orjson

from storage import clock
from storage.ledger import conversations, erasures
from storage.ledger.conversations import Message
from storage.ledger.engine import Reader, Transaction
from storage.ledger.erasures import Tombstone
from storage.ledger.memories import Evidence


def _digest(*parts: object) -> bytes:
    return hashlib.sha256(orjson.dumps(parts)).digest()


EVERY_KEY = _digest("customer")


def of_key(key: str) -> bytes:
    return _digest("key", key)


def of_source(item: Evidence) -> bytes:
    return _digest("source", item.key, item.source, item.source_id)


def of_message(conversation: str, id: str | None, role: str, content: str, said_at: datetime | None) -> list[bytes]:
    """A message is the same one again when its words come with its id or its time. With neither, it is said anew."""
    by_id = [_digest("id", conversation, id, role, content)] if id else []
    return by_id + ([_digest("time", said_at.astimezone(UTC), role, content)] if said_at else [])


def of_stored(messages: Iterable[Message]) -> list[bytes]:
    return [d for m in messages for d in of_message(m.conversation_ref, m.ref, m.role, m.content, m.created_at)]


def lay(tx: Transaction, customer_id: int, mode: str, digests: Iterable[bytes]) -> None:
    erasures.lay(tx, customer_id, digests, Tombstone(mode, conversations.newest_id(tx), clock.now()))


def _predates(item: Evidence, stone: Tombstone) -> bool:
    if item.message_id is None:
        return item.said_at <= stone.created_at
    # A caller's clock may give whole seconds, or run ahead of ours. The order of arrival settles both.
    return item.message_id <= stone.last_message_id or item.said_at < stone.created_at.replace(microsecond=0)


def over(db: Reader, customer_id: int, statements: Sequence[Evidence]) -> list[Tombstone | None]:
    """For each statement, the tombstone that refuses it, if it was made before its key was forgotten."""
    if not statements:
        return []
    digests = {EVERY_KEY, *(digest for item in statements for digest in (of_key(item.key), of_source(item)))}
    stones = erasures.standing(db, customer_id, digests)

    def refusing(item: Evidence) -> Tombstone | None:
        # An erased customer's messages are refused at the door, one by one. Any that got in is new to us.
        scopes = [of_key(item.key), *([] if item.message_id else [EVERY_KEY])]
        earlier = (stones[scope] for scope in scopes if scope in stones and _predates(item, stones[scope]))
        return stones.get(of_source(item)) or next(earlier, None)

    return [refusing(item) for item in statements]
