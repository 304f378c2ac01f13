"""The last hours of each queue's backlog, kept in Redis for the console's charts."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

import orjson

from storage.cache import connection
from storage.errors import Unavailable

EVERY_SECONDS = 30
KEPT = 240
_KEY = "backlog:samples"


def take_if_due(look: Callable[[], dict[str, Any]]) -> None:
    """Add a sample, unless any process has added one lately."""
    with connection() as client:
        due = client.set(f"{_KEY}:taken", 1, nx=True, ex=EVERY_SECONDS)
    if due:
        sample = orjson.dumps(look())
        with connection() as client:
            client.rpush(_KEY, sample)
            client.ltrim(_KEY, -KEPT, -1)


def recent() -> list[dict[str, Any]]:
    with suppress(Unavailable), connection() as client:
        return [orjson.loads(sample) for sample in cast(list[bytes], client.lrange(_KEY, 0, -1))]
    return []
