"""Requests a second from 16 clients, beside bare Flask routes under the same server and on the same MySQL."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from api import gunicorn
from benchmarks import bare
from benchmarks.client import Client
from benchmarks.harness import Bench
from benchmarks.peer.session import ROOT
from benchmarks.results import Row
from keepbook.stack.home import is_free
from storage.ledger.engine import writer

ORDER = 30
CLIENTS = 16
QUERY = {"query": "What is my attitude to risk?"}


def _message(number: int) -> dict[str, object]:
    return {"conversation_id": "chat", "messages": [{"role": "user", "content": f"Hello, this is note {number}."}]}


@contextmanager
def _bare_server(bench: Bench) -> Iterator[Client]:
    bare.rows.create(writer())
    port = bench.home.port("bare")
    like_ours = ["-w", str(gunicorn.workers), "-k", gunicorn.worker_class, "--threads", str(gunicorn.threads)]
    options = ["--preload", "--no-control-socket", "--log-level", "error", "--bind", f"127.0.0.1:{port}"]
    command = [sys.executable, "-m", "gunicorn", *like_ours, *options, "benchmarks.bare:app"]
    with subprocess.Popen(command, cwd=ROOT) as server:
        try:
            while is_free(port) and server.poll() is None:
                time.sleep(0.1)
            yield Client(f"http://127.0.0.1:{port}", "none")
        finally:
            server.terminate()


def measure(bench: Bench) -> Iterator[Row]:
    def rate(client: Client, request: Callable[[int], tuple[str, object]]) -> float:
        client.flood(request, CLIENTS, 0.1 if bench.smoke else 0.7)  # Opens the connections, and fills the caches.
        return client.flood(request, CLIENTS, 0.2 if bench.smoke else 3)

    def accept(number: int) -> tuple[str, object]:
        return f"/customers/busy-{number % 64}/messages", _message(number)

    with _bare_server(bench) as plain:
        commits = rate(plain, lambda number: ("/commit", _message(number)))
        reads = rate(plain, lambda _: ("/read", QUERY))
    said = ["I am a conservative investor.", *(f"Here is remark number {number}." for number in range(20))]
    bench.load("cached", [{"conversation_id": "chat", "role": "user", "content": text} for text in said])
    cached = rate(bench.api, lambda _: ("/customers/cached/recall", QUERY))
    yield Row("Cached recalls a second", cached, baseline=reads, baseline_name="Flask, one read", ratio=0.5)
    name = "Flask, one commit"
    with bench.paused("relay"):
        accepts = rate(bench.api, accept)
    yield Row("Accepts a second", accepts, baseline=commits, baseline_name=name, ratio=0.5, note="workers at rest")
    bench.settle()
    note = "extraction and embedding share the cores"
    yield Row(
        "Accepts a second, workers busy", rate(bench.api, accept), baseline=commits, baseline_name=name, note=note
    )
