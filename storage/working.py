"""Working memory in Redis: a hash for each conversation, and for each customer the set of their hashes."""

import hashlib
from collections.abc import Callable, Collection, Mapping
from typing import cast

from storage.cache import connection

IDLE_SECONDS = 30 * 60


def _index(customer_id: int) -> str:
    return f"mem:work:{customer_id}:keys"


def _key(customer_id: int, conversation: str) -> str:
    return f"mem:work:{customer_id}:{hashlib.sha256(conversation.encode()).hexdigest()[:32]}"


def touch(customer_id: int, conversation: str, new: Mapping[str, bytes] | None = None) -> dict[str, bytes]:
    """Add `new` items, start the idle time again, and return all of the conversation's items by id."""
    key, index = _key(customer_id, conversation), _index(customer_id)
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
