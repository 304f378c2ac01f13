"""Hints between processes, through Redis: that events are waiting, and who is alive."""

import os
import socket
from collections.abc import Iterable
from contextlib import suppress
from typing import cast

from storage.cache import connection
from storage.errors import Unavailable

ALIVE_SECONDS = 10
_WAKE = "relay:wake"


def wake_relay(event_types: Iterable[str]) -> None:
    with suppress(Unavailable), connection() as client:  # The relay also polls.
        client.zadd(_WAKE, dict.fromkeys(event_types, 0))


def await_wake(seconds: float) -> list[str]:
    """The event types that have new rows, waiting up to `seconds` for one."""
    with connection() as client:
        popped = client.execute_command("BZMPOP", max(seconds, 0.002), 1, _WAKE, "MIN", "COUNT", 100)
    return [name.decode() for name, _ in popped[1]] if popped else []


def _this_process() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


def announce(duties: Iterable[str]) -> None:
    """Say that this process is alive, and serves these queues, or is a `relay` or `beat`."""
    with suppress(Unavailable), connection() as client:
        now, _ = client.time()
        pipeline = client.pipeline(transaction=False)
        for duty in duties:
            pipeline.zadd(f"alive:{duty}", {_this_process(): now})
            pipeline.zremrangebyscore(f"alive:{duty}", 0, now - ALIVE_SECONDS)
        pipeline.execute()


def retire(duties: Iterable[str]) -> None:
    with suppress(Unavailable), connection() as client:
        for duty in duties:
            client.zrem(f"alive:{duty}", _this_process())


def _serving(duty: str) -> list[bytes] | None:
    with suppress(Unavailable), connection() as client:
        now, _ = client.time()
        return cast(list[bytes], client.zrangebyscore(f"alive:{duty}", now - ALIVE_SECONDS, "+inf"))
    return None


def alive(duty: str) -> int | None:
    """How many processes serve a duty, or None when Redis cannot say."""
    return None if (serving := _serving(duty)) is None else len(serving)


def alive_here(duty: str) -> bool:
    return any(name.decode().rpartition(":")[0] == socket.gethostname() for name in _serving(duty) or [])
