"""Our own processes."""

import os
import sys
from collections.abc import Callable

import click
import httpx

from keepbook.stack.home import Home, is_free
from keepbook.stack.parts import Process
from storage import signals
from storage.ledger.outbox import QUEUES

PYTHON = [sys.executable, "-P", "-m"]  # -P: the home's folders must not pass for modules.
CELERY = [*PYTHON, "celery", "-A", "tasks"]
CONCURRENCY = {"agent": 2, "profile": 2, "mail": 2}  # A risk scan or a long OCR must not hold up its whole queue.


def _serves(url: str, status: int) -> Callable[[], bool]:
    def is_ready() -> bool:
        try:
            return httpx.get(url, trust_env=False, verify=False).status_code == status
        except httpx.TransportError:
            return False

    return is_ready


def _on_duty(duty: str) -> Callable[[], bool]:
    return lambda: bool(signals.alive(duty))


def _api_port(home: Home) -> int:
    if not (chosen := os.environ.get("KEEPBOOK_PORT")):
        return home.port("api")
    if not chosen.isdecimal() or not 0 < int(chosen) < 65536:
        raise click.ClickException("KEEPBOOK_PORT must be a number from 1 to 65535.")
    if not is_free(int(chosen)):
        raise click.ClickException(f"Port {chosen} is taken. Choose another KEEPBOOK_PORT, or unset it for a free one.")
    return int(chosen)


def _api(home: Home) -> Process:
    address = f"127.0.0.1:{_api_port(home)}"
    command = [*PYTHON, "gunicorn", "-c", "python:api.gunicorn", "--bind", address]
    variables = {"KEEPBOOK_URL": f"http://{address}", "KEEPBOOK_ADMIN_KEY": "kb_" + home.secret("admin")}
    return Process("api", command, _serves(f"http://{address}/readyz", 200), variables)


def _worker(queue: str) -> Process:
    options = ["-Q", queue, "-n", f"{queue}@%h", "-c", str(CONCURRENCY.get(queue, 1))]
    command = [*CELERY, "--quiet", "worker", *options, "--without-mingle", "--without-gossip"]
    return Process(f"worker-{queue}", command, _on_duty(queue))


def _flower(home: Home) -> Process:
    port = home.port("flower")
    url = f"http://127.0.0.1:{port}"
    variables = {"KEEPBOOK_FLOWER_URL": url, "KEEPBOOK_FLOWER_LOGIN": f"admin:{home.secret('flower')}"}
    return Process(
        "flower", [*CELERY, "flower", f"--port={port}", "--inspect-timeout=5000"], _serves(url, 401), variables
    )


def services(home: Home) -> list[Process]:
    return [
        _api(home),
        Process("relay", [*PYTHON, "tasks.relay"], _on_duty("relay")),
        *map(_worker, QUEUES),
        Process("beat", [*CELERY, "--quiet", "beat"], lambda: True),
        _flower(home),
    ]
