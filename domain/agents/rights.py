"""Who may run an agent and read a run. The same check is made when a run is accepted and when it starts."""

from typing import Any

from domain.access import guard, keys, policy
from domain.access.callers import Caller
from domain.agents.declaring import Agent
from domain.agents.registry import agents
from storage.ledger import keys as stored_keys
from storage.ledger.engine import Reader
from storage.ledger.runs import Run, Viewer

_NOBODY = policy.Action("read this run, which another caller began")


def require_to_run(db: Reader, caller: Caller, agent: Agent, customer: str | None, channel: str | None) -> None:
    guard.require(db, caller, agent.callers, customer)
    if customer is not None:
        needed = {"advisory": policy.WRITE, "support": policy.PROPOSE, None: policy.READ}[channel]
        guard.require(db, caller, needed, customer)


def require_to_read(db: Reader, caller: Caller, run: Run) -> None:
    """Outside the customer's own conversation, a run may tell what only its agent's callers may know, as alerts."""
    if began(caller, run):
        return
    guard.require(db, caller, policy.READ if run.customer_ref else _NOBODY, run.customer_ref)
    if run.channel is None:
        agent = agents().get(run.agent)
        guard.require(db, caller, agent.callers if agent else _NOBODY, run.customer_ref)


def viewer(db: Reader, caller: Caller, customer: str) -> Viewer:
    """`require_to_read` as a filter for lists, once the caller is known to be allowed to read the customer."""
    runnable = [name for name, agent in agents().items() if guard.allows(db, caller, agent.callers, customer)]
    return Viewer(caller.identity, runnable)


def began(caller: Caller, run: Run) -> bool:
    return caller.identity == as_accepted(run).identity


def stored(caller: Caller) -> dict[str, Any]:
    who = {"kind": caller.kind, "subject": caller.subject, "roles": sorted(caller.roles)}
    return {**who, "key_id": caller.key_id, "key_issuer": caller.key_issuer}


def as_accepted(run: Run) -> Caller:
    return Caller(**{**run.caller, "roles": frozenset(run.caller["roles"])})


def as_of_now(db: Reader, run: Run) -> Caller:
    """The run's caller, whose key must still be valid. A token cannot be looked up, so its claims stand."""
    caller = as_accepted(run)
    return caller if caller.key_id is None else keys.caller_of(stored_keys.get(db, caller.key_id))
