"""Recall at 10: the share of a question's evidence that is among the first 10 messages recalled."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import mean

from benchmarks import datasets
from benchmarks.harness import Bench
from benchmarks.peer.session import Peer, best, others
from benchmarks.results import Row

ORDER = 90
# Each set's title, least recall, and least multiple of Mem0's.
SETS = {"locomo": ("LoCoMo", 0.84, None), "lifebench": ("LifeBench", 0.72, 2)}
# The ranking's weights were chosen on these customers, and on no others.
TUNED_ON = {"locomo-26", "locomo-41", "locomo-42", "lifebench-1"}

Answer = Callable[[str, Sequence[datasets.Record], Sequence[str]], list[list[str]]]


def _keepbook(bench: Bench, customer: str, said: Sequence[datasets.Record], queries: Sequence[str]) -> list[list[str]]:
    bench.load(customer, said)
    replies = (bench.api.post(f"/customers/{customer}/recall", {"query": query, "limit": 10}) for query in queries)
    return [[message["id"] for message in reply["messages"]] for reply in replies]


def _mem0(peer: Peer, customer: str, said: Sequence[datasets.Record], queries: Sequence[str]) -> list[list[str]]:
    peer.load(customer, datasets.named(said))
    return [found["ids"] for found in peer.search(customer, queries)]


def _shares(bench: Bench, answer: Answer) -> dict[str, list[tuple[str, float]]]:
    """For each set, each question's customer and the share of its evidence that was found."""
    shares: dict[str, list[tuple[str, float]]] = {name: [] for name in SETS}
    for name in SETS:
        messages = datasets.by_customer(datasets.read(bench.data, f"{name}.messages"))
        for customer, questions in datasets.by_customer(datasets.read(bench.data, f"{name}.questions")).items():
            said, asked = messages[customer], questions
            if bench.smoke:
                asked = questions[:2]
                said = [m for n, m in enumerate(said) if n < 12 or any(m["id"] in q["evidence"] for q in asked)]
            for question, ids in zip(asked, answer(customer, said, [q["question"] for q in asked]), strict=True):
                evidence = set(question["evidence"])
                shares[name].append((customer, len(evidence.intersection(ids)) / len(evidence)))
    return shares


def measure(bench: Bench) -> Iterator[Row]:
    systems = [partial(_keepbook, bench), *(partial(_mem0, peer) for peer in bench.peers)]
    with ThreadPoolExecutor() as pool:
        ours, *peers = pool.map(partial(_shares, bench), systems)
    for name, (title, least, ratio) in SETS.items():
        for label, left_out in (("", set[str]()), (", customers not tuned on", TUNED_ON)):
            value, *rest = (mean(s for who, s in own[name] if who not in left_out) for own in (ours, *peers))
            theirs = dict(zip((peer.name for peer in bench.peers), rest, strict=True))
            targets = {} if left_out else {"at_least": least, "ratio": ratio}
            yield Row(f"{title}, recall at 10{label}", value, note=others(theirs), **targets, **best(theirs))
