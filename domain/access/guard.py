"""The policy, applied: the first call of every use case."""

from domain.access import policy
from domain.access.callers import Caller
from domain.errors import Forbidden
from storage.ledger import assignments, audit, customers
from storage.ledger.customers import Customer
from storage.ledger.engine import Reader

_ADVICE = {
    "missing_capability": "This key may not {action}. Use a key of a kind or role that may.",
    "not_assigned": "This customer is not assigned to you. Ask an admin to assign them.",
    "not_own": "A customer's key reaches that customer only.",
    "not_target": "A job reaches only the customer that it names.",
}


def _refusal(db: Reader, caller: Caller, action: policy.Action, customer: str | None) -> str | None:
    return policy.refusal(caller, action, customer, lambda: assignments.exists(db, caller.subject, customer or ""))


def allows(db: Reader, caller: Caller, action: policy.Action, customer: str | None = None) -> bool:
    return _refusal(db, caller, action, customer) is None


def require(db: Reader, caller: Caller, action: policy.Action, customer: str | None = None) -> None:
    if code := _refusal(db, caller, action, customer):
        raise Forbidden(code, _ADVICE[code].format(action=action.name))


def record(db: Reader, caller: Caller, action: str, customer: str | None = None, **detail: object) -> None:
    """Add to the audit trail. `detail` holds ids, counts and fixed words, never what somebody wrote."""
    who = {"actor": caller.identity, "key_id": caller.key_id, "key_issuer": caller.key_issuer}
    audit.add(db, action=action, customer_ref=customer, detail=detail, **who)


def open_for_read(db: Reader, caller: Caller, customer: str, what: str) -> Customer:
    """Check that the caller may read a customer, and audit it if they are staff."""
    require(db, caller, policy.READ, customer)
    if caller.kind == "staff":
        record(db, caller, f"{what}.read", customer)
    known = caller.looked_up
    return known if known and known.ref == customer else customers.find(db, customer)
