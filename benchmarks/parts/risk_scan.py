"""The risk scan over 10,000 customers: the first, which raises alerts, and a second, which finds nothing new."""

import random
import time
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

import sqlalchemy as sa

from benchmarks.harness import Bench
from benchmarks.results import Row
from domain.risk.scan import NAME
from storage import clock
from storage.ledger import business, locks
from storage.ledger.engine import Transaction, transactional
from storage.ledger.tables.access import customers
from storage.ledger.tables.business import assessments, holdings
from storage.ledger.tables.memory import memories

ORDER = 900  # Last, since its customers would give the scheduled scan work during other parts.
CLASSES = ("deposit", "bond", "index_fund", "equity", "derivative")
PRODUCTS = [
    business.Product(f"scan-{n}", f"Product {n}", CLASSES[n % 5], f"R{n % 5 + 1}", lockup_months=12 * (n % 4 == 0))
    for n in range(40)
]


def _memories(dice: random.Random) -> list[dict[str, Any]]:
    now = clock.now()
    shared = {"content": "Said so", "confidence": 1, "status": "active", "version": 1, "evidence_count": 1}
    shared |= {"valid_from": now, "last_said_at": now}
    stated = [
        ("preference:risk_level", dice.choice(["low", "medium", "high"]), {}),
        (f"preference:product:{dice.choice(CLASSES)}", dice.choice(["like", "avoid"]), {}),
        ("constraint:cash_need", 50_000, {"date": f"{now + timedelta(days=dice.randrange(30, 900)):%Y-%m-%d}"}),
    ]
    return [{**shared, "key": key, "value": value, "details": details} for key, value, details in stated]


def _assessment(dice: random.Random) -> list[dict[str, Any]]:
    taken = clock.now() - timedelta(days=dice.randrange(400))
    level = f"C{dice.randint(1, 5)}"
    return [{"ref": "a", "occurred_at": taken, "investor_type": level, "expires_at": taken + timedelta(days=365)}]


def _holdings(dice: random.Random) -> list[dict[str, Any]]:
    bought = clock.now() - timedelta(days=dice.randrange(400))
    shared = {"last_bought_at": bought, "last_traded_at": bought, "in_graph": False}
    return [{**shared, "product": p.code, "amount": dice.randrange(1000, 100_000)} for p in dice.sample(PRODUCTS, 4)]


@transactional
def _populate(tx: Transaction, count: int) -> None:
    """Straight into the ledger: an assessment, four holdings and three memories each, at random. Most get alerts."""
    dice = random.Random(1)
    for product in PRODUCTS:
        business.save_product(tx, product)
    tx.execute(customers.insert(), [{"ref": f"scan-{number}", "revision": 1} for number in range(count)])
    ids = tx.execute(sa.select(customers.c.id).where(customers.c.ref.startswith("scan-"))).scalars().all()
    for table, rows_of in ((assessments, _assessment), (holdings, _holdings), (memories, _memories)):
        tx.execute(table.insert(), [{**row, "customer_id": id} for id in ids for row in rows_of(dice)])


def measure(bench: Bench) -> Iterator[Row]:
    count = bench.size(10_000, 200)
    officer = bench.admin.issue("staff", "bench-risk", "risk")
    while (token := transactional(locks.lease)(NAME, 600)) is None:  # Or a scheduled scan might raise the alerts.
        time.sleep(0.2)
    _populate(count)
    transactional(locks.release)(NAME, token)
    for which in ("first", "repeated"):
        started = time.perf_counter()
        scan = officer.post("/risk/alerts/scan", {})
        seconds = time.perf_counter() - started
        if not scan["complete"] or scan["scanned"] < count or bool(scan["raised"]) != (which == "first"):
            raise RuntimeError(f"The {which} scan did not do its work: {scan}")
        note = f"{scan['scanned']:,} customers, {scan['raised']:,} alerts raised"
        yield Row(f"Risk scan, {which}", seconds, "s", at_most=60, note=note)
