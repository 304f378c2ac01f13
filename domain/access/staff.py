"""Assigning customers to staff, and reading the audit trail."""

from domain.access import guard, policy
from domain.access.callers import Caller
from domain.errors import Forbidden
from storage.ledger import assignments, audit
from storage.ledger.engine import Reader, Transaction, reading, transactional
from storage.ledger.paging import Page, Window


@transactional
def assign(tx: Transaction, caller: Caller, staff: str, customer: str) -> None:
    guard.require(tx, caller, policy.ADMINISTER)
    if staff == caller.subject:
        raise Forbidden("self_assignment", "Nobody assigns a customer to themselves. Ask another admin.")
    assignments.add(tx, staff, customer)
    guard.record(tx, caller, "customer.assigned", customer, staff=staff)


@transactional
def withdraw(tx: Transaction, caller: Caller, staff: str, customer: str) -> None:
    guard.require(tx, caller, policy.ADMINISTER)
    assignments.remove(tx, staff, customer)
    guard.record(tx, caller, "customer.withdrawn", customer, staff=staff)


@reading
def audit_trail(db: Reader, caller: Caller, customer: str | None, window: Window) -> Page[audit.Entry]:
    guard.require(db, caller, policy.ADMINISTER)
    guard.record(db, caller, "audit.read", customer)
    return audit.listed(db, customer, window)


@reading
def my_customers(db: Reader, caller: Caller, limit: int, after: str = "") -> list[str]:
    guard.require(db, caller, policy.READ_ACROSS)
    return assignments.customers_of(db, caller.subject, limit, after)


@reading
def assigned(
    db: Reader, caller: Caller, limit: int, staff: str | None = None, after: tuple[str, str] = ("", "")
) -> list[tuple[str, str]]:
    guard.require(db, caller, policy.ADMINISTER)
    return assignments.listed(db, staff, after, limit)
