"""Dead events and old ones."""

from collections.abc import Sequence
from datetime import timedelta

from domain.access import guard, policy
from domain.access.callers import Caller
from storage import clock
from storage.ledger import backlog
from storage.ledger.engine import Reader, Transaction, reading, transactional
from storage.settings import settings

PRUNE_BATCH = 1000


@reading
def dead_events(db: Reader, caller: Caller, limit: int = 200) -> list[backlog.Step]:
    guard.require(db, caller, policy.ADMINISTER)
    return backlog.dead(db, limit)


@transactional
def retry(tx: Transaction, caller: Caller, only: Sequence[tuple[str, int]] | None = None) -> int:
    guard.require(tx, caller, policy.ADMINISTER)
    count = backlog.revive(tx, only)
    guard.record(tx, caller, "outbox.retried", count=count)
    return count


def prune() -> None:
    cutoff = clock.now() - timedelta(days=settings().retention_days)
    while transactional(backlog.prune)(cutoff, PRUNE_BATCH):
        pass
