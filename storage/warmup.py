"""Loading what a process's first search or projection would otherwise wait for."""

import threading
from contextlib import suppress

from storage import vectors
from storage.errors import Failure
from storage.models.embedder import embedder


def _load() -> None:
    with suppress(Failure):
        embedder()
        vectors.ping()


def start() -> None:
    """In a thread, since Celery gives a new process only four seconds to start."""
    threading.Thread(target=_load, daemon=True).start()
