"""The built-in rules, on cases that they were not written against."""

from collections.abc import Iterator

from benchmarks import extraction
from benchmarks.harness import Bench
from benchmarks.results import Row

ORDER = 80


def measure(bench: Bench) -> Iterator[Row]:
    found = extraction.measure(bench.data)
    note = f"{found['cases']} model-labelled cases, in process; Mem0 needs a language model"
    yield Row("Extraction on unseen cases, precision", found["precision"], at_least=0.98, note=note)
    yield Row("Extraction on unseen cases, recall", found["recall"], at_least=0.85)
    lines = found["banking_lines"]
    yield Row(f"Banking questions that leave a memory, of {lines:,}", found["banking_with_memory"], at_most=lines / 200)
