"""Bringing projections back in line with the ledger: all at once, or a little at each beat."""

import logging
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta

from domain.access import guard, policy
from domain.access.callers import Caller
from domain.delivery.events import VECTOR_SYNC_REQUESTED
from domain.delivery.upkeep import PRUNE_BATCH
from domain.projection.events import GRAPH_SYNC_REQUESTED
from domain.projection.kinds import END, Projection, projections
from storage import clock
from storage.errors import Failure, NotConfigured, Unavailable
from storage.ledger import backlog, locks
from storage.ledger import projections as ledger
from storage.ledger.engine import Transaction, reading, transactional
from storage.settings import settings

log = logging.getLogger(__name__)

BATCHES_A_RUN = 5
SECONDS_A_RUN = 2  # For each projection: the job shares its queue with live events.
LEASE_SECONDS = 300
MOST_REVIVED = 100_000


def _is_on(projection: Projection) -> bool:
    return projection.store is None or settings().configured(projection.store)


@transactional
def _begin(tx: Transaction, caller: Caller, projection: Projection) -> None:
    guard.require(tx, caller, policy.ADMINISTER)
    guard.record(tx, caller, "projection.rebuilt", projection=projection.name)


@transactional
def _revive_misfits(tx: Transaction) -> None:
    """Events die of a collection's old size, and can succeed now."""
    dead = backlog.dead(tx, MOST_REVIVED)
    backlog.revive(tx, [(step.outbox, step.id) for step in dead if step.error == "WRONG_VECTOR"])


def rebuild(caller: Caller, projection: Projection) -> Iterator[int]:
    """Write a whole projection from the ledger, in place. Yields how many items each batch wrote."""
    if not _is_on(projection):
        raise NotConfigured(str(projection.store))
    _begin(caller, projection)
    if projection.collection:
        projection.collection.fit()
        _revive_misfits()
    after = 0
    while after != END:
        batch = projection.repair(after, True)
        after = batch.through
        yield batch.repaired


def _advance(projection: Projection) -> None:
    after, deadline = reading(ledger.cursor)(projection.name), time.monotonic() + SECONDS_A_RUN
    for _ in range(BATCHES_A_RUN):
        batch = projection.repair(after, False)
        after = batch.through % END
        transactional(ledger.move_cursor)(projection.name, after)
        if batch.repaired:
            log.warning("Reconciled %d of %s", batch.repaired, projection.name)
        if after == 0 or time.monotonic() > deadline:
            return


def reconcile() -> None:
    """Go on in each projection from where the last run stopped. A store that is down does not hold up the others."""
    if not (token := transactional(locks.lease)("reconcile", LEASE_SECONDS)):
        return
    try:
        for projection in projections():
            if projection.routine and _is_on(projection):
                try:
                    with suppress(Unavailable):
                        _advance(projection)
                except Failure as failure:
                    log.error("Cannot reconcile %s: %s. Run `keepbook rebuild`.", projection.name, failure.code)
    finally:
        transactional(locks.release)("reconcile", token)


def prune_unwanted() -> None:
    """Drop old events for stores that are not configured. Should one ever be, reconciling fills it from the ledger."""
    cutoff = clock.now() - timedelta(days=settings().retention_days)
    for kind in (GRAPH_SYNC_REQUESTED, VECTOR_SYNC_REQUESTED):
        if not settings().configured(str(kind.target)):
            while transactional(ledger.drop_waiting)(kind, cutoff, PRUNE_BATCH):
                pass
