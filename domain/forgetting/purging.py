"""Taking deleted vectors off Milvus Lite's disk."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from domain.access import guard
from domain.access.callers import job
from domain.delivery import events
from storage import vector_files
from storage.errors import Unavailable
from storage.ledger import customers, erasures, locks, memories
from storage.ledger.engine import Transaction, transactional
from storage.ledger.erasures import Record
from storage.ledger.outbox import emit
from storage.vectors import MEMORIES

ERASURES_A_BATCH = 500
PARTITIONS_A_RUN = 8


@transactional
def _purge_oldest(tx: Transaction) -> bool:
    """Purge the partition that has waited longest, for all its erasures at once. After a crash they still wait."""
    locks.hold(tx, "purge")
    waiting = defaultdict(list)
    for erasure in erasures.awaiting_purge(tx, ERASURES_A_BATCH):
        waiting[MEMORIES.partition(erasure.customer_id)].append(erasure)
    if not waiting:
        return False
    batch = next(iter(waiting.values()))
    if lite := vector_files.keeps_deleted_rows():
        vector_files.drop_partition(MEMORIES, batch[0].customer_id)
        _refill(tx, batch[0].customer_id)
    _record(tx, batch, "purged" if lite else "left_to_compaction")
    return True


def _refill(tx: Transaction, owner: int) -> None:
    sharing = range(owner % MEMORIES.partitions, customers.newest_id(tx) + 1, MEMORIES.partitions)
    for id in memories.owners_with_active(tx, sharing):
        emit(tx, events.VECTOR_SYNC_REQUESTED, None, id)


def _record(tx: Transaction, batch: Sequence[Record], result: str) -> None:
    erasures.change(tx, [erasure.id for erasure in batch], awaits_purge=False)
    for erasure in batch:
        customer = customers.get(tx, erasure.customer_id).ref
        guard.record(tx, job("purge", customer), "erasure.purged", customer, receipt=erasure.receipt, result=result)


def purge() -> None:
    with suppress(Unavailable):  # The next beat tries again.
        for _ in range(PARTITIONS_A_RUN):
            if not _purge_oldest():
                return
