"""Loading what a process's first search or projection would otherwise wait for."""

import importlib
import threading
from contextlib import suppress

from storage import vectors
from storage.errors import Failure
from storage.ledger import engine
from storage.models import language
from storage.models.embedder import embedder
from storage.settings import settings


def import_libraries() -> None:
    """Call this before there are threads: two that import overlapping libraries can leave one half made for good."""
    importlib.import_module("sqlalchemy.dialects.mysql.pymysql").dialect.import_dbapi()
    if settings().milvus_url:
        vectors.library()
    if language.configured() or settings().embedding_url:
        importlib.import_module("storage.models.endpoint").import_the_rest()
    if not settings().embedding_url:
        for name in ("storage.models.local", "onnxruntime", "sentencepiece"):
            importlib.import_module(name)


def _load_embedder() -> None:
    if not settings().embedding_url:
        embedder().embed_one("warm")


def _run() -> None:
    for step in (_load_embedder, engine.ping, vectors.ping):
        with suppress(Failure):
            step()


def start() -> threading.Thread:
    """In a thread, since Celery gives a new process only four seconds to start."""
    thread = threading.Thread(target=_run, daemon=True)
    thread.start()
    return thread
