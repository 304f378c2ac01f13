"""Who may do what. Every route, tool and job is decided here, and nowhere else."""

from collections.abc import Callable
from dataclasses import dataclass

from domain.access.callers import KINDS, ROLES, Caller

READERS = ("advisor", "risk", "admin")  # The roles with the capability `memory:read:customer`.


@dataclass(frozen=True)
class Action:
    name: str
    anyone: tuple[str, ...] = ()  # Kinds of caller that may always do it.
    own: bool = False  # The customer concerned may.
    assigned: tuple[str, ...] = ()  # Roles that may, for customers assigned to them.
    roles: tuple[str, ...] = ()  # Roles that may, whoever the customer is.
    jobs: bool = False  # A scheduled job may, for the customer that it names.


APPLICATION = ("application",)

READ = Action("read", APPLICATION, own=True, assigned=READERS, jobs=True)
READ_ACROSS = Action("read across customers", roles=READERS)
WRITE = Action("write", APPLICATION, assigned=("advisor",))
PROPOSE = Action("write support messages and candidates", APPLICATION, own=True, assigned=("advisor",))
BE_CUSTOMER = Action("open a customer's own pages", own=True)
CONFIRM = Action("confirm a candidate", own=True)
APPROVE = Action("approve candidates", roles=("admin",))
REJECT = Action("reject a candidate", own=True, roles=("admin",))
FORGET = Action("forget or export", APPLICATION, own=True)
ERASE = Action("erase", APPLICATION, own=True, roles=("admin",))

RUN_SUPPORT = Action("run the support agent", KINDS)
RUN_ADVISOR = Action("run the advisor agent", APPLICATION, own=True, assigned=("advisor",))
RUN_RISK = Action("run the risk agent", assigned=("risk",))
RUN_ANALYST = Action("run the analyst agent", roles=("operator",))
READ_STEPS = Action("read an agent's steps", APPLICATION, roles=ROLES)
SERVE = Action("use the firm's shared memory", APPLICATION, roles=ROLES)
WRITE_FACTS = Action("write exact facts", APPLICATION, roles=("advisor",))

WATCH_RISK = Action("work with alerts and scans", roles=("risk",))
HANDLE_MAIL = Action("work with mail and orders", roles=("operator",))
ADMINISTER = Action("administer", roles=("admin",))
ISSUE_PUBLIC_KEYS = Action("issue customer and visitor keys", APPLICATION, roles=("admin",))
MONITOR = Action("see the system's health", APPLICATION, roles=("admin", "operator"))


def refusal(caller: Caller, action: Action, customer: str | None, is_assigned: Callable[[], bool]) -> str | None:
    """Why the caller may not, or None if they may. It never depends on whether the customer exists."""
    if caller.kind in action.anyone:
        return None
    if caller.kind == "customer" and action.own:
        return None if customer == caller.subject else "not_own"
    if caller.kind == "system" and action.jobs:
        return None if customer is not None and customer == caller.target else "not_target"
    if caller.kind == "staff" and not caller.roles.isdisjoint(action.roles):
        return None
    if caller.kind == "staff" and not caller.roles.isdisjoint(action.assigned):
        return None if customer is not None and is_assigned() else "not_assigned"
    return "missing_capability"


def could(caller: Caller, action: Action) -> bool:
    """Whether the caller may for somebody at least: for themselves, or for a customer assigned to them."""
    return refusal(caller, action, caller.subject, lambda: True) is None
