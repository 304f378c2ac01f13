"""gunicorn's settings: `gunicorn -c python:api.gunicorn`."""

import os
from typing import Any

from api.blueprint import THREADS
from storage import logs, warmup

wsgi_app = "api.app:create_app()"
workers = int(os.environ.get("WEB_CONCURRENCY", "2"))
worker_class = "gthread"
threads = THREADS
keepalive = 75
graceful_timeout = 10
preload_app = True
control_socket_disable = True


def post_fork(server: Any, worker: Any) -> None:
    logs.configure()
    warmup.start()
