"""Clients that each process builds for itself."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

from storage.errors import Unavailable

T = TypeVar("T")


class per_process(Generic[T]):
    """Build a value on first use, once, and again after a fork: sockets and thread pools do not survive one."""

    def __init__(self, build: Callable[[], T]) -> None:
        self._build = build
        self._inherited: list[T] = []
        self._built: list[T] = []
        self._lock = threading.Lock()
        os.register_at_fork(after_in_child=self._after_fork)

    def __call__(self) -> T:
        if not self._built:
            with self._lock:
                if not self._built:
                    self._built.append(self._build())
        return self._built[0]

    def cache_clear(self) -> None:
        self._built = []

    def _after_fork(self) -> None:
        self._inherited += self._built  # Collecting it would close the parent's connections.
        self._built = []
        self._lock = threading.Lock()


class Breaker:
    """Turns a store's outage into `Unavailable`, and spares callers its time-out for a moment afterwards."""

    def __init__(self, store: str, is_outage: Callable[[Exception], bool], pause: float = 1.0) -> None:
        self._store = store
        self._is_outage = is_outage
        self._pause = pause
        self._open_until = 0.0

    @contextmanager
    def guard(self) -> Iterator[None]:
        if time.monotonic() < self._open_until:
            raise Unavailable(self._store)
        try:
            yield
        except Exception as error:
            if not self._is_outage(error):
                raise
            self._open_until = time.monotonic() + self._pause
            raise Unavailable(self._store) from error
