"""The run's side of a Mem0 process: one JSON line out, one back."""

import os
import subprocess
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import orjson

from benchmarks.datasets import Record, conversations
from benchmarks.peer import environment
from keepbook.stack.home import Home

ROOT = Path(__file__).parent.parent.parent


class Peer:
    def __init__(self, store: str, process: "subprocess.Popen[bytes]") -> None:
        self.name = f"Mem0, {store}"
        self._process = process

    def call(self, action: str, **arguments: object) -> Any:
        assert self._process.stdin
        assert self._process.stdout
        self._process.stdin.write(orjson.dumps({"action": action, **arguments}) + b"\n")
        self._process.stdin.flush()
        if not (line := self._process.stdout.readline()):
            raise RuntimeError(f"{self.name} ended during `{action}`.")
        return orjson.loads(line)

    def load(self, customer: str, messages: Sequence[Record], timed: bool = False, hnsw: bool = False) -> float:
        """Add messages, and return the seconds that it took. Unless `timed`, it takes short cuts to the same state."""
        return float(self.call("load", customer=customer, bodies=conversations(messages), timed=timed, hnsw=hnsw))

    def search(self, customer: str, queries: Sequence[str]) -> list[Record]:
        """For each query, the `ids` of the first 10 messages and the `milliseconds` taken inside Mem0's process."""
        return list(self.call("search", customer=customer, queries=queries))


def start_peers(home: Home, data: Path, cleanup: ExitStack) -> list[Peer]:
    python, vectors = environment.python(), environment.vectors(data)
    places = {
        "Qdrant": str(home.folder("qdrant")),
        "pgvector": cleanup.enter_context(environment.postgres(home.port("postgres"))),
    }
    peers = []
    for store, place in places.items():
        variables = {"MEM0_TELEMETRY": "False", "MEM0_DIR": str(home.folder(f"mem0-{store}")), "HF_HUB_OFFLINE": "1"}
        command = [str(python), "-s", "-W", "ignore:Payload indexes", "-m", "benchmarks.peer.runner"]
        pipe = subprocess.PIPE
        process = subprocess.Popen(command, stdin=pipe, stdout=pipe, cwd=ROOT, env=os.environ | variables)
        cleanup.enter_context(process)
        cleanup.callback(process.terminate)
        peers.append((Peer(store, process), {"store": store, "place": place, "vectors": str(vectors)}))
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda pair: pair[0].call("start", **pair[1]), peers))
    return [peer for peer, _ in peers]


def best(figures: Mapping[str, float], pick: Callable[..., str] = max) -> dict[str, Any]:
    """The fields of a row that compare it with the better of Mem0's stores."""
    name = pick(figures, key=figures.__getitem__)
    return {"baseline": figures[name], "baseline_name": name}


def others(figures: Mapping[str, float]) -> str:
    return "; ".join(f"{name}: {value:.3g}" for name, value in figures.items())
