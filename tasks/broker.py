"""Publishing tasks, and looking into the queues."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import cast

import orjson
import redis
from kombu.exceptions import OperationalError

from storage import cache
from storage.errors import Unavailable
from storage.ledger.outbox import QUEUES, EventType
from tasks.celery import app

PEEK = 16


@contextmanager
def _outages() -> Iterator[None]:
    try:
        yield
    except (OperationalError, redis.RedisError, OSError) as error:
        raise Unavailable("redis") from error


def publish(kind: EventType, ids: list[int], overdue_at: datetime) -> None:
    with _outages():
        headers = {"overdue_at": overdue_at.isoformat()}
        app.send_task("keepbook.deliver", (kind.name, ids), queue=kind.queue, headers=headers, shadow=kind.name)


def depth(queue: str) -> int:
    with cache.connection() as client:
        return client.llen(queue)


def heads() -> dict[str, datetime | None]:
    """For each queue, when its oldest waiting task of ours is overdue; None if it holds none."""
    with cache.connection() as client:
        return {queue: _head(client, queue) for queue in QUEUES}


def _head(client: redis.Redis, queue: str) -> datetime | None:
    end = -1  # kombu pushes on the left and pops on the right.
    while tasks := cast(list[bytes], client.lrange(queue, end - PEEK + 1, end)):
        if stamps := [stamp for task in tasks if (stamp := orjson.loads(task)["headers"].get("overdue_at"))]:
            return min(map(datetime.fromisoformat, stamps))
        end -= PEEK
    return None
