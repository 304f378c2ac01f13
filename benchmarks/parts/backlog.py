"""How quickly cheap events get from the outbox through the relay, Redis and a worker to `done`."""

import time
from collections.abc import Iterator

import sqlalchemy as sa

from benchmarks.harness import Bench
from benchmarks.results import Row
from domain.delivery.events import PROFILE_REBUILD_REQUESTED as EVENT
from storage.ledger import customers
from storage.ledger.engine import Reader, Transaction, reading, transactional
from storage.ledger.outbox import emit

ORDER = 40
CUSTOMERS = 10


@transactional
def _pile_up(tx: Transaction, count: int) -> None:
    owners = [customers.open_for_write(tx, f"backlog-{number}").id for number in range(CUSTOMERS)]
    for number in range(count):
        emit(tx, EVENT, None, owners[number % CUSTOMERS])


@reading
def _unfinished(db: Reader) -> bool:
    events = EVENT.table.c
    open_ = events.status.in_(["pending", "published", "running"]) & (events.event_type == EVENT.name)
    return db.execute(sa.select(events.id).where(open_).limit(1)).first() is not None


def measure(bench: Bench) -> Iterator[Row]:
    count = bench.size(10_000, 200)
    _pile_up(count)
    started = time.perf_counter()
    while _unfinished():
        time.sleep(0.02)
    rate = count / (time.perf_counter() - started)
    if dead := bench.admin.get("/status")["queues"][EVENT.queue]["dead"]:
        raise RuntimeError(f"{dead} events died.")
    note = f"{count:,} profile rebuilds for {CUSTOMERS} customers"
    yield Row("Backlog drain, events a second", rate, at_least=2000, note=note)
