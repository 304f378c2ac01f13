"""`make scale`: recall, memory and rows read at 100,000 customers and 1,000,000 messages, against a tenth of that.

One customer goes through the real pipeline, and the others are copies of that one's rows, so vectors are synthetic.
"""

import random
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click
import httpx
import numpy as np
import psutil
import sqlalchemy as sa

from benchmarks import harness, report
from benchmarks.harness import Bench
from benchmarks.results import milliseconds, percentile
from domain.access.callers import ROLES
from keepbook.output import err, print_table
from storage import vectors
from storage.ledger.engine import Reader, Transaction, reading, transactional
from storage.ledger.tables import all_tables
from storage.models.embedder import embedder, unit
from tasks.jobs import jobs

SAID = [
    "我是保守型",
    "I like index funds.",
    "The statement for March has not arrived.",
    "下周我要去杭州出差",
    "Could you explain the fees on that product?",
    "孩子的学校开学了",
    "My flight home was delayed by three hours.",
    "请把资料再发一遍",
    "We are repainting the kitchen this month.",
    "好的，谢谢",
]
# The tables that are copied, in order. A copy's ids are the original's plus STRIDE times its number.
TABLES = ("customers", "conversations", "episodes", "messages", "memory_unit", "memory_evidence", "user_facts")
STRIDE = 100
STEP = 2000
QUERIES = 400


@transactional
def _copy(tx: Transaction, first: int, last: int) -> None:
    numbers = f"JSON_TABLE('{list(range(first, last))}', '$[*]' COLUMNS (n BIGINT PATH '$')) numbers"
    for table in (all_tables().tables[name] for name in TABLES):
        columns = [column for column in table.c if column.computed is None]
        values = [f"`{c.name}` + n * {STRIDE}" if c.primary_key or c.foreign_keys else f"`{c.name}`" for c in columns]
        if table.name == "customers":
            values[1] = "CONCAT('c', n)"
        names = ", ".join(f"`{column.name}`" for column in columns)
        source = f"FROM {numbers} STRAIGHT_JOIN {table.name} WHERE id < {STRIDE} ORDER BY n, id"
        tx.execute(sa.text(f"INSERT INTO {table.name} ({names}) SELECT {', '.join(values)} {source}"))


@reading
def _memories(db: Reader, first: int, last: int) -> list[tuple[int, int]]:
    query = sa.text("SELECT id, customer_id FROM memory_unit WHERE id BETWEEN :first AND :last")
    return [(id, owner) for id, owner in db.execute(query, {"first": first * STRIDE, "last": last * STRIDE})]


def _project(first: int, last: int) -> None:
    """Straight into Milvus, a partition a call: the pipeline would take a call for each customer."""
    collection = vectors.MEMORIES
    with vectors.connection() as client:
        (original, *_) = client.query(collection.name, filter="owner == 1", output_fields=["model"])
        partitions: dict[str, list[dict[str, object]]] = {}
        for id, owner in _memories(first, last):
            row = {"id": id, "owner": owner, "model": original["model"]}
            partitions.setdefault(collection.partition(owner), []).append(row)
        for name, rows in partitions.items():
            if not client.has_partition(collection.name, name):
                client.create_partition(collection.name, name)
            made = unit(np.random.default_rng(first).standard_normal((len(rows), embedder().size), np.float32))
            data = [row | {"vector": vector} for row, vector in zip(rows, made.tolist(), strict=True)]
            client.insert(collection.name, data, partition_name=name, timeout=300)
        client.flush(collection.name, timeout=300)


@reading
def _rows_read_so_far(db: Reader) -> int:
    return int(db.execute(sa.text("SHOW GLOBAL STATUS LIKE 'Innodb_rows_read'")).one()[1])


def _rows_read(work: Callable[[], object]) -> int:
    before = _rows_read_so_far()
    work()
    return _rows_read_so_far() - before


def _megabytes(bench: Bench) -> float:
    """Of our own processes: the stores' memory is theirs to bound."""
    ours = [
        pid for name, pid in bench.supervisor.processes().items() if pid and name.startswith(("api", "relay", "work"))
    ]
    family = [member for pid in ours for member in (psutil.Process(pid), *psutil.Process(pid).children())]
    return sum(member.memory_full_info().pss for member in family) / 2**20


@transactional
def _assign_everyone(tx: Transaction) -> None:
    tx.execute(sa.text("REPLACE INTO assignments SELECT 'everyone', ref, created_at FROM customers"))


def _slowest_page(bench: Bench) -> float:
    """For somebody with every role, to whom every customer is assigned. Each page counts with its best of three."""
    _assign_everyone()
    link = bench.admin.issue("staff", "everyone", *ROLES).post("/console/links")["url"]
    with httpx.Client(base_url=f"{bench.api.url}/console/", trust_env=False, follow_redirects=True) as browser:
        listed = re.findall(r'href="/console/(\w+)" aria-current', browser.get(link).text)
        pages = [*listed, *(f"customers/c1{tab}" for tab in ("", "/memories", "/graph", "/recall", "/runs"))]
        return max(
            min(milliseconds(lambda page: browser.get(page).raise_for_status(), page) for _ in range(3))
            for page in pages
        )


def _figures(bench: Bench, customers: int) -> dict[str, float]:
    draw, api = random.Random(customers), bench.api

    def recall() -> None:
        found = api.post(f"/customers/c{draw.randrange(1, customers)}/recall", {"query": f"risk {draw.random()}"})
        if found["degraded"] or len(found["messages"]) != len(SAID):
            raise RuntimeError(f"A recall was not whole: {found['degraded']}.")

    def say() -> None:
        body = {"conversation_id": "later", "messages": [{"role": "user", "content": "我喜欢黄金"}]}
        api.finish([api.post(f"/customers/c{customers}-new/messages", body)])

    samples = [milliseconds(recall) for _ in range(2 * QUERIES)][QUERIES:]
    hot = {"recall": recall, "a message's whole path": say, "status": partial(bench.admin.get, "/status")}
    figures = {"Uncached recall, p95, ms": percentile(samples, 95), "Memory of our processes, MB": _megabytes(bench)}
    figures |= {f"Rows read by {name}": _rows_read(work) for name, work in hot.items()}
    figures["Slowest console page, ms"] = _slowest_page(bench)
    with bench.paused("relay"):
        figures |= {f"Rows read by the job {name}": _rows_read(job.run) for name, job in jobs().items()}
    return figures


@click.command()
@click.option("--customers", default=100_000, show_default=True)
def main(customers: int) -> None:
    with harness.running(Path(), smoke=False) as bench, bench.paused("beat"):
        messages = [{"role": "user", "content": text, "created_at": "2025-01-01T09:00:00Z"} for text in SAID]
        bench.api.finish([bench.api.post("/customers/c0/messages", {"conversation_id": "chat", "messages": messages})])
        bench.rest()
        results, have = [], 1
        for size in (customers // 10, customers):
            err.print(f"Growing to {size:,} customers ...")
            for first in range(have, size, STEP):
                _copy(first, min(first + STEP, size))
            _project(have, size)
            results.append(_figures(bench, size))
            have = size
    small, large = results
    rows = [[name, report.figure(small[name]), report.figure(large[name])] for name in large]
    print_table(["Customers", f"{customers // 10:,}", f"{customers:,}"], rows)


main()
