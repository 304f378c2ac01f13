"""All of a customer's working memory at once. Conversations go by the digest in their key, which is all Redis has."""

from collections.abc import Mapping
from typing import cast

from storage import working
from storage.cache import connection


def read(customer_id: int) -> dict[str, list[bytes]]:
    with connection() as client:
        keys = sorted(cast(set[bytes], client.smembers(working._index(customer_id))))
        return {key.decode().rpartition(":")[2]: cast(list[bytes], client.hvals(key)) for key in keys}


def write(customer_id: int, conversation_digest: str, items: Mapping[str, bytes]) -> None:
    index = working._index(customer_id)
    key = f"{index.rpartition(':')[0]}:{conversation_digest}"
    with connection() as client, client.pipeline() as pipe:
        pipe.hset(key, mapping=dict(items.items()))
        pipe.sadd(index, key)
        pipe.expire(key, working.IDLE_SECONDS)
        pipe.expire(index, working.IDLE_SECONDS)
        pipe.execute()
