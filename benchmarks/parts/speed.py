"""Indexing and uncached recall, beside Mem0. Whatever is being timed has the machine to itself."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from benchmarks import datasets
from benchmarks.harness import Bench
from benchmarks.peer.session import best, others
from benchmarks.results import Row, milliseconds, percentile
from storage.models.embedder import embedder

ORDER = 20
WARM_UP = 10
TURN = 50
PREFERENCES = (
    "I am a conservative investor. I like index funds and gold. I won't touch crypto. I am saving for a house."
)


def _recall(bench: Bench, customer: str, query: str) -> None:
    found = bench.api.post(f"/customers/{customer}/recall", {"query": query})
    if found["degraded"] or not found["messages"]:
        raise RuntimeError(f"Recall found {len(found['messages'])} messages, without {found['degraded']}.")


def _embedder_alone(messages: Sequence[datasets.Record], queries: Sequence[str]) -> Iterator[Row]:
    """The floor under both systems, which differs severalfold from one processor to another."""
    single = [milliseconds(embedder().embed_one, query) for query in queries]
    yield Row("The embedder alone, one query, median", percentile(single, 50), "ms")
    rate = len(messages) * 1000 / milliseconds(embedder().embed, [message["content"] for message in messages])
    yield Row("The embedder alone, messages a second", rate, note="in batches, on every core")


def _indexing(bench: Bench, customer: str, messages: Sequence[datasets.Record]) -> Row:
    theirs = {peer.name: len(messages) / peer.load(customer, messages, timed=True) for peer in bench.peers}
    ours = len(messages) * 1000 / milliseconds(bench.load, customer, messages)
    return Row("Messages a second, until searchable", ours, ratio=2.5, note=others(theirs), **best(theirs))


def _latency(bench: Bench, customer: str, size: int, queries: Sequence[str]) -> Iterator[Row]:
    """Every query is asked once, so none is answered from the cache. Turns spread the machine's noise over all."""
    bench.rest()
    ours: list[float] = []
    samples: dict[str, list[float]] = {peer.name: [] for peer in bench.peers}
    for start in range(0, len(queries), TURN):
        asked = queries[start : start + TURN]
        ours += [milliseconds(_recall, bench, customer, query) for query in asked]
        for peer in bench.peers:
            # Local Qdrant scans in Python, and would take minutes over a long history.
            if not (start and size > 1000 and "Qdrant" in peer.name):
                samples[peer.name] += [found["milliseconds"] for found in peer.search(customer, asked)]
    theirs = {name: percentile(own[WARM_UP:], 95) for name, own in samples.items()}
    note = f"median {percentile(ours[WARM_UP:], 50):.1f} ms; {others(theirs)}"
    measure, p95 = f"Uncached recall p95, {size:,} messages", percentile(ours[WARM_UP:], 95)
    yield Row(measure, p95, "ms", ratio=3, lower_is_better=True, note=note, **best(theirs, min))
    yield Row(f"A process's first query, {size:,} messages", ours[0], "ms", note="loads the customer from MySQL")


def _refresh(bench: Bench, customer: str, size: int, queries: Sequence[str]) -> Row:
    samples = []
    for query in queries:
        bench.load(customer, [{"conversation_id": "new", "role": "user", "content": f"I wonder: {query}"}])
        time.sleep(0.02)
        samples.append(milliseconds(_recall, bench, customer, query))
    return Row(f"Recall after a new message p95, {size:,} messages", percentile(samples, 95), "ms")


def _with_memories(bench: Bench, customer: str, size: int, queries: Sequence[str]) -> Row:
    """LoCoMo's people state no preference of the vocabulary's, so their recalls have nothing to ask Milvus."""
    bench.load(customer, [{"conversation_id": "new", "role": "user", "content": PREFERENCES}])
    samples = [milliseconds(_recall, bench, customer, query) for query in queries][WARM_UP:]
    note = f"median {percentile(samples, 50):.1f} ms; it searches Milvus too"
    return Row(f"Uncached recall p95, {size:,} messages and preferences", percentile(samples, 95), "ms", note=note)


def measure(bench: Bench) -> Iterator[Row]:
    small, large = bench.size(600, 30), bench.size(6000, 60)
    questions = dict.fromkeys(line["question"] for line in datasets.read(bench.data, "locomo.questions"))
    queries = list(questions)[: WARM_UP + bench.size(400, 3)]
    bench.load("warm", datasets.history(bench.data, 20))  # As Mem0 has loaded its models by now.
    yield from _embedder_alone(datasets.history(bench.data, small), queries[:100])
    yield _indexing(bench, "small", datasets.history(bench.data, small))
    yield from _latency(bench, "small", small, queries)
    yield _with_memories(bench, "small", small, queries)
    history = datasets.history(bench.data, large)
    with ThreadPoolExecutor() as pool:
        loads = [bench.load, *(partial(peer.load, hnsw=True) for peer in bench.peers)]
        list(pool.map(lambda load: load("large", history), loads))
    yield from _latency(bench, "large", large, queries)
    yield _refresh(bench, "large", large, queries[: bench.size(40, 2)])
