"""Redis: the connection, and the recall cache. Everything in it may be lost at any time."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import cast

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from storage.errors import NotConfigured, Unavailable
from storage.process import Breaker, per_process
from storage.settings import settings

RECALL_SECONDS = 300
TIMEOUT_SECONDS = 2

# An answer computed before a forgetting must not be written after its clean-up, hence the floor.
_PUT_RECALL = """
if tonumber(ARGV[1]) < tonumber(redis.call('GET', KEYS[3]) or 0) then return end
redis.call('SET', KEYS[1], ARGV[2], 'PX', ARGV[3])
local now = redis.call('TIME')[1]
redis.call('ZREMRANGEBYSCORE', KEYS[2], 0, now - ARGV[4] - 1)
redis.call('ZADD', KEYS[2], now, KEYS[1])
redis.call('EXPIRE', KEYS[2], ARGV[4])
"""

_breaker = Breaker("redis", lambda error: isinstance(error, redis.RedisError))


@per_process
def _client() -> redis.Redis:
    if not (url := settings().redis_url):
        raise NotConfigured("redis")
    return redis.Redis.from_url(
        url, socket_timeout=TIMEOUT_SECONDS, socket_connect_timeout=0.5, retry=Retry(NoBackoff(), 1)
    )


@contextmanager
def connection() -> Iterator[redis.Redis]:
    with _breaker.guard():
        yield _client()


def ping() -> None:
    with connection() as client:
        client.ping()


def _recall_key(customer_id: int, *parts: object) -> str:
    return ":".join(map(str, ("mem:recall", customer_id, *parts)))


def get_recall(customer_id: int, revision: int, digest: str) -> bytes | None:
    with suppress(Unavailable), connection() as client:
        return cast(bytes | None, client.get(_recall_key(customer_id, revision, digest)))
    return None


def put_recall(customer_id: int, revision: int, digest: str, answer: bytes, seconds: float) -> None:
    keys = [_recall_key(customer_id, *parts) for parts in ((revision, digest), ("keys",), ("floor",))]
    milliseconds = max(1, int(min(seconds, RECALL_SECONDS) * 1000))
    with suppress(Unavailable), connection() as client:
        client.eval(_PUT_RECALL, len(keys), *keys, revision, answer, milliseconds, RECALL_SECONDS)


def drop_recalls(customer_id: int, revision: int) -> None:
    """Remove a customer's cached answers, and refuse any computed before `revision` that is still on its way."""
    index = _recall_key(customer_id, "keys")
    with connection() as client:
        client.set(_recall_key(customer_id, "floor"), revision, ex=RECALL_SECONDS)
        if keys := cast(list[bytes], client.zrange(index, 0, -1)):
            client.delete(*keys)
            client.zrem(index, *keys)


def recalls_before(customer_id: int, revision: int) -> int:
    """How many cached answers were computed before `revision`."""
    with connection() as client:
        keys = cast(list[bytes], client.zrange(_recall_key(customer_id, "keys"), 0, -1))
    return sum(int(key.split(b":")[3]) < revision for key in keys)
