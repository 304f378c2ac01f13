"""How soon a run starts, and how soon the support agent answers without a model."""

import time
from collections.abc import Iterator
from datetime import datetime

from benchmarks.harness import Bench
from benchmarks.results import Row, percentile

ORDER = 15
WARM_UP = 8  # Enough to reach each of the worker's processes.
ARTICLES = (
    ("Redemption times", "Redemptions reach your account within three working days.", "How long do redemptions take?"),
    ("Custody fees", "The custody fee is 0.1% a year, charged each quarter.", "What is the custody fee?"),
    ("基金赎回到账时间", "基金赎回后，资金在三个工作日内到账。", "基金赎回多久到账？"),
    ("风险测评有效期", "风险测评的有效期为一年，过期后需要重新测评。", "风险测评的有效期是多久？"),
)


def _ask(bench: Bench, number: int) -> tuple[float, float]:
    """Milliseconds until the run started, by the ledger's times, and until the client had its answer."""
    question = ARTICLES[number % len(ARTICLES)][2]
    body = {"agent": "support", "customer_id": f"asker-{number}", "conversation_id": "help", "input": question}
    began = time.perf_counter()
    run = bench.api.get(f"/runs/{bench.api.post('/runs', body)['id']}?wait=60")
    answered = time.perf_counter() - began
    if run["status"] != "succeeded" or not run["output"]["sources"]:
        raise RuntimeError(f"Run {run['id']} gave no cited answer.")
    started = datetime.fromisoformat(run["started_at"]) - datetime.fromisoformat(run["created_at"])
    return started.total_seconds() * 1000, answered * 1000


def measure(bench: Bench) -> Iterator[Row]:
    articles = [{"collection": "faq", "title": title, "content": content} for title, content, _ in ARTICLES]
    bench.admin.finish([bench.admin.post("/knowledge", article) for article in articles])
    samples = []
    for number in range(WARM_UP + bench.size(100, 2)):
        samples.append(_ask(bench, number))
        time.sleep(0.1)
        bench.settle()
    starts, answers = zip(*samples[WARM_UP:], strict=True)
    for what, times, limit in (("Run accepted to started", starts, 50), ("Support answer, no model", answers, 100)):
        note = f"median {percentile(times, 50):.0f} ms"
        yield Row(f"{what}, idle, p95", percentile(times, 95), "ms", at_most=limit, note=note)
