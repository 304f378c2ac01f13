"""`make scale`: recall, memory and rows read at 100,000 customers and 1,000,000 messages, against a tenth of that."""

import multiprocessing
import random
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path

import click
import httpx
import psutil
import sqlalchemy as sa

from benchmarks import harness, report
from benchmarks.client import Client
from benchmarks.harness import Bench
from benchmarks.population import SAID, populate
from benchmarks.results import milliseconds, percentile
from domain.access.callers import ROLES
from keepbook.output import err, print_table
from storage.ledger.engine import Reader, Transaction, reading, transactional
from tasks.jobs import jobs

WARM_UP = 200
QUERIES = 800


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


def _recall(api: Client, customers: int) -> None:
    found = api.post(f"/customers/c{random.randrange(1, customers)}/recall", {"query": f"risk {random.random()}"})
    if found["degraded"] or len(found["messages"]) != len(SAID):
        raise RuntimeError(f"A recall was not whole: {found['degraded']}.")


def _figures(bench: Bench, customers: int) -> dict[str, float]:
    def say() -> None:
        body = {"conversation_id": "later", "messages": [{"role": "user", "content": "我喜欢黄金"}]}
        bench.api.finish([bench.api.post("/customers/new/messages", body)])

    hot = {
        "recall": partial(_recall, bench.api, customers),
        "a message's whole path": say,
        "status": partial(bench.admin.get, "/status"),
    }
    figures = {"Memory of our processes, MB": _megabytes(bench), "Slowest console page, ms": _slowest_page(bench)}
    figures |= {f"Rows read by {name}": _rows_read(work) for name, work in hot.items()}
    with bench.paused("relay"):
        figures |= {f"Rows read by the job {name}": _rows_read(job.run) for name, job in jobs().items()}
    return figures


def _host(customers: int, pipe: Connection) -> None:
    """Send a filled stack's URL and key, and when asked, its figures."""
    with harness.running(Path(), smoke=False) as bench, bench.paused("beat"):
        err.print(f"Making {customers:,} customers ...")
        populate(bench, customers)
        pipe.send((bench.api.url, bench.api.key))
        pipe.recv()
        pipe.send(_figures(bench, customers))


@contextmanager
def _hosted(customers: int) -> Iterator[tuple[Client, Connection]]:
    """In a process of its own, since a process has the settings of one stack."""
    ours, theirs = multiprocessing.Pipe()
    host = multiprocessing.get_context("spawn").Process(target=_host, args=(customers, theirs))
    host.start()
    theirs.close()
    try:
        yield Client(*ours.recv()), ours
    finally:
        ours.close()
        host.join()


@click.command()
@click.option("--customers", default=100_000, show_default=True)
def main(customers: int) -> None:
    sizes, results = (customers // 10, customers), []
    with ExitStack() as cleanup:
        apis, pipes = zip(*(cleanup.enter_context(_hosted(size)) for size in sizes), strict=True)
        # The two stacks take turns, so that the machine's noise falls on both alike.
        turns = [list(map(partial(milliseconds, _recall), apis, sizes)) for _ in range(WARM_UP + QUERIES)]
        for pipe, samples in zip(pipes, zip(*turns[WARM_UP:], strict=True), strict=True):
            pipe.send("figures")
            results.append({"Uncached recall, p95, ms": percentile(samples, 95), **pipe.recv()})
    rows = [[name, *(report.figure(own[name]) for own in results)] for name in results[0]]
    print_table(["Customers", *(f"{size:,}" for size in sizes)], rows)


if __name__ == "__main__":
    main()
