"""gunicorn's settings: `gunicorn -c python:api.gunicorn`."""

import os
import shutil
import tempfile
from typing import Any

from api.capacity import THREADS
from storage import logs, warmup

# prometheus_client reads this when it is imported, which loading the app does.
_metrics = os.environ["PROMETHEUS_MULTIPROC_DIR"] = tempfile.mkdtemp(prefix="keepbook-metrics-")

wsgi_app = "api.app:create_app()"
workers = int(os.environ.get("WEB_CONCURRENCY", "2"))
worker_class = "gthread"
threads = THREADS
keepalive = 75
graceful_timeout = 10
preload_app = True
control_socket_disable = True


def on_starting(server: Any) -> None:
    from domain.recall import query

    warmup.import_libraries()
    query.warm_up()


def post_fork(server: Any, worker: Any) -> None:
    logs.configure()
    warmup.start()


def on_exit(server: Any) -> None:
    shutil.rmtree(_metrics, ignore_errors=True)
