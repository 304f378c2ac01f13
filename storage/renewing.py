"""Keeping a lease while work goes on."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from storage.errors import Unavailable
from storage.settings import settings


@contextmanager
def renewing(renew: Callable[[float], object]) -> Iterator[None]:
    """Call `renew` with the lease's length, at every third of it, until the block ends."""
    seconds, finished = settings().lease_seconds, threading.Event()

    def keep() -> None:
        while not finished.wait(seconds / 3):
            with suppress(Unavailable):
                renew(seconds)

    threading.Thread(target=keep, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
