"""Asking to forget. When one of these returns, no read shows what was forgotten."""

from collections.abc import Sequence

from domain.access import guard, policy
from domain.access.callers import Caller, job
from domain.delivery import receipts
from domain.errors import Invalid, NotFound
from domain.forgetting import hiding
from storage.ledger import customers, removal
from storage.ledger.engine import Transaction, transactional
from storage.ledger.memories import Evidence

MODES = ("delete", "invalidate")


def _check(mode: str) -> None:
    if mode not in MODES:
        raise Invalid("mode", f"Must be one of: {', '.join(MODES)}.")


@transactional
def forget(tx: Transaction, caller: Caller, customer: str, ids: Sequence[int], mode: str = "delete") -> receipts.Ids:
    """Forget memories, each with all versions of its key. An unknown id refuses the whole request."""
    guard.require(tx, caller, policy.FORGET, customer)
    _check(mode)
    owner = customers.open_for_write(tx, customer)

    def work(receipt: str) -> receipts.Ids:
        keys = removal.keys_of(tx, owner.id, ids)
        if keys.keys() != set(ids):
            raise NotFound("memory")
        return hiding.memories_of(tx, owner.id, set(keys.values()), mode, receipt)

    return receipts.accept(tx, caller, "memory.forgotten", customer, work, permanent=True)


@transactional
def erase(tx: Transaction, caller: Caller, customer: str, mode: str = "delete") -> receipts.Ids:
    guard.require(tx, caller, policy.ERASE, customer)
    _check(mode)
    owner = customers.open_for_write(tx, customer)

    def work(receipt: str) -> receipts.Ids:
        return hiding.everything_of(tx, owner.id, mode, receipt)

    return receipts.accept(tx, caller, "customer.erased", customer, work, permanent=True)


def forget_latecomers(tx: Transaction, customer_id: int, statements: Sequence[Evidence], mode: str) -> None:
    """Forget the words of statements that were made before their key was forgotten, and read only after."""

    def work(receipt: str) -> receipts.Ids:
        return hiding.statements_of(tx, customer_id, statements, mode, receipt)

    customer = customers.get(tx, customer_id).ref
    receipts.accept(tx, job("extraction", customer), "memory.forgotten", customer, work, permanent=True)
