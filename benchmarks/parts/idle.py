"""The memory that the local stack holds before it has done any work."""

import time
from collections.abc import Iterator

import psutil

from benchmarks.harness import Bench
from benchmarks.results import Row

ORDER = 0
WARM_UP_SECONDS = 5  # Processes load the embedder after they report ready.


def measure(bench: Bench) -> Iterator[Row]:
    time.sleep(WARM_UP_SECONDS)
    supervisor = psutil.Process(bench.supervisor.pid())
    sizes = [process.memory_full_info() for process in (supervisor, *supervisor.children(recursive=True))]
    resident = sum(size.rss for size in sizes) / 1e9
    shared_once = sum(getattr(size, "pss", size.rss) for size in sizes) / 1e9  # Only Linux reports PSS.
    note = f"PSS of {len(sizes)} processes; their RSS, which counts shared pages in each, adds up to {resident:.2f} GB"
    yield Row("Idle memory of the local stack", shared_once, "GB", at_most=3, note=note)
