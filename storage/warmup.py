"""Loading what a process's first search or projection would otherwise wait for."""

import threading
from collections.abc import Callable
from contextlib import suppress

from storage import vectors
from storage.errors import Failure
from storage.ledger import engine
from storage.models.embedder import embedder
from storage.settings import settings


def _load_embedder() -> None:
    if not settings().embedding_url:
        embedder().embed(["warm"])


def _run(steps: tuple[Callable[[], object], ...]) -> None:
    for step in steps:
        with suppress(Failure):
            step()


def start(*more: Callable[[], object]) -> None:
    """In a thread, since Celery gives a new process only four seconds to start."""
    threading.Thread(target=_run, args=[(_load_embedder, engine.ping, vectors.ping, *more)], daemon=True).start()
