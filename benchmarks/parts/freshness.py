"""How soon something that a customer says is in their profile."""

import time
from collections.abc import Iterator

from benchmarks.harness import Bench
from benchmarks.results import Row, milliseconds, percentile

ORDER = 10
WARM_UP = 3
STATEMENTS = ("我是保守型投资者", "I am a conservative investor.")


def measure(bench: Bench) -> Iterator[Row]:
    def say_and_watch(number: int) -> None:
        customer, deadline = f"/customers/fresh-{number}", time.monotonic() + 60
        message = {"role": "user", "content": STATEMENTS[number % 2]}
        bench.api.post(f"{customer}/messages", {"conversation_id": "chat", "messages": [message]})
        while not bench.api.get(f"{customer}/profile")["fields"]:
            if time.monotonic() > deadline:
                raise RuntimeError("A statement never reached the profile.")
            time.sleep(0.005)

    samples = []
    for number in range(WARM_UP + bench.size(60, 2)):
        samples.append(milliseconds(say_and_watch, number))
        time.sleep(0.1)
        bench.settle()
    note = f"median {percentile(samples[WARM_UP:], 50):.0f} ms"
    yield Row("Message to profile, idle, p95", percentile(samples[WARM_UP:], 95), "ms", at_most=100, note=note)
