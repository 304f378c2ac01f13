"""Requests a second from 16 clients, beside bare Flask routes under the same server and on the same MySQL."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from api import gunicorn
from benchmarks import bare, datasets
from benchmarks.client import Client
from benchmarks.harness import Bench
from benchmarks.peer.session import ROOT
from benchmarks.results import Row, percentile
from keepbook.stack.home import is_free
from storage.ledger.engine import writer

ORDER = 30
CLIENTS = 16
QUERY = {"query": "What is my attitude to risk?"}

Request = Callable[[int], tuple[str, object]]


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


def _rates(bench: Bench, *loads: tuple[Client, Request]) -> list[float]:
    """Each load's median rate. They take turns, so that noise falls on all alike; the first turn only warms up."""
    turns = [
        [client.flood(request, CLIENTS, 0.1 if bench.smoke else 0.7) for client, request in loads]
        for _ in range(1 + bench.size(9, 1))
    ]
    return [percentile(own, 50) for own in zip(*turns[1:], strict=True)]


def measure(bench: Bench) -> Iterator[Row]:
    history = datasets.history(bench.data, 500)
    bodies = [{"conversation_id": "chat", "messages": [{"role": "user", "content": m["content"]}]} for m in history]
    accept: tuple[Client, Request] = bench.api, lambda n: (f"/customers/busy-{n % 64}/messages", bodies[n % 500])
    bench.load("cached", [{"conversation_id": "chat", "role": "user", "content": "I am a conservative investor."}])
    bench.load("cached", history[:20])
    bench.rest()
    with _bare_server(bench) as plain:
        plain.post("/commit", bodies[0])
        recall = bench.api, lambda _: ("/customers/cached/recall", QUERY)
        cached, reads = _rates(bench, recall, (plain, lambda _: ("/read", QUERY)))
        yield Row("Cached recalls a second", cached, baseline=reads, baseline_name="Flask, one read", ratio=0.5)
        with bench.paused("relay"):
            accepts, commits = _rates(bench, accept, (plain, lambda n: ("/commit", bodies[n % 500])))
    beside = {"baseline": commits, "baseline_name": "Flask, one commit"}
    yield Row("Accepts a second", accepts, ratio=0.5, note="workers at rest", **beside)
    (busy,) = _rates(bench, accept)
    yield Row("Accepts a second, workers busy", busy, note="extraction and embedding share the cores", **beside)
