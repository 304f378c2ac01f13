"""Working memory in Redis: a hash for each conversation, and for each customer the set of their hashes."""

import hashlib
from collections.abc import Callable, Collection, Mapping
from typing import cast

from storage.cache import connection

IDLE_SECONDS = 30 * 60


def _index(customer_id: int) -> str:
    return f"mem:work:{customer_id}:keys"


def _key_by_digest(customer_id: int, digest: str) -> str:
    return f"mem:work:{customer_id}:{digest}"


def _key(customer_id: int, conversation: str) -> str:
    return _key_by_digest(customer_id, hashlib.sha256(conversation.encode()).hexdigest()[:32])


def touch(customer_id: int, conversation: str, new: Mapping[str, bytes] | None = None) -> dict[str, bytes]:
    """Add `new` items, start the idle time again, and return all of the conversation's items by id."""
    return _touch(_index(customer_id), _key(customer_id, conversation), new)


def _touch(index: str, key: str, new: Mapping[str, bytes] | None) -> dict[str, bytes]:
    with connection() as client, client.pipeline() as pipe:
        if new:
            pipe.hset(key, mapping=dict(new.items()))
            pipe.sadd(index, key)
        pipe.expire(key, IDLE_SECONDS)
        pipe.expire(index, IDLE_SECONDS)
        pipe.hgetall(key)
        stored = pipe.execute()[-1]
    return {id.decode(): item for id, item in stored.items()}


def remove(customer_id: int, conversation: str, ids: Collection[str]) -> None:
    if ids:
        with connection() as client:
            client.hdel(_key(customer_id, conversation), *ids)


def clear(customer_id: int, conversation: str) -> None:
    with connection() as client:
        client.delete(_key(customer_id, conversation))


def prune(customer_id: int, is_stale: Callable[[bytes], bool]) -> int:
    """Remove stale items from all of a customer's conversations, and return how many there were."""
    found = 0
    with connection() as client:
        for key in cast(set[bytes], client.smembers(_index(customer_id))):
            stored = cast(dict[bytes, bytes], client.hgetall(key))
            if stale := [id for id, item in stored.items() if is_stale(item)]:
                found += len(stale)
                client.hdel(key, *stale)
    return found


def copy_out(customer_id: int) -> dict[str, list[bytes]]:
    """All of a customer's items. Conversations go by the digest in their key, which is all that Redis has."""
    with connection() as client:
        keys = sorted(cast(set[bytes], client.smembers(_index(customer_id))))
        return {key.decode().rpartition(":")[2]: cast(list[bytes], client.hvals(key)) for key in keys}


def copy_in(customer_id: int, conversation_digest: str, items: Mapping[str, bytes]) -> None:
    _touch(_index(customer_id), _key_by_digest(customer_id, conversation_digest), items)
