"""Reading memories the way Mem0 does: by user, agent, app, run and metadata."""

from collections.abc import Callable, Mapping
from datetime import timedelta
from typing import Any

from domain.access import guard, policy
from domain.access.callers import Caller
from domain.errors import Invalid, NotFound
from domain.items import filters, finding
from domain.memory import timeline
from domain.vocabulary.model import NOTE
from storage.ledger import customers, items, memories
from storage.ledger.customers import Customer
from storage.ledger.engine import Reader, reading
from storage.ledger.items import Entry
from storage.settings import settings

Record = dict[str, Any]

NO_USER = "mem0:"  # What has no user is kept under a customer such as `mem0:agent_id:planner`.


def id_of(entry: Entry) -> str:
    return entry.key.removeprefix(NOTE) if entry.space else str(entry.memory_id)


def record(entry: Entry) -> Record:
    zone = settings().timezone
    return {
        "id": id_of(entry),
        "memory": entry.content,
        "user_id": None if entry.customer.startswith(NO_USER) else entry.customer,
        "agent_id": entry.agent_id,
        "app_id": entry.app_id,
        "run_id": entry.run_id,
        "role": entry.role,
        "metadata": entry.data or {},
        "categories": [],
        "created_at": entry.created_at,
        "updated_at": entry.updated_at,
        "expiration_date": entry.expires_at and (entry.expires_at - timedelta.resolution).astimezone(zone).date(),
        "superseded": entry.superseded,
    }


def _named_customers(db: Reader, caller: Caller, wanted: Mapping[str, Any], action: policy.Action) -> list[str]:
    if (ids := filters.bound(wanted)) is None:
        raise Invalid("filters", "Must name a user_id, agent_id, app_id or run_id.")
    named = [id for field, id in ids if field == "user_id" and id]
    if open_ended := [(field, id) for field, id in ids if field != "user_id" or id is None]:
        if caller.kind == "customer":
            return [*named, caller.subject]
        guard.require(db, caller, action)
        if len(open_ended) > finding.MAX_CUSTOMERS:
            raise Invalid("filters", f"Names more than {finding.MAX_CUSTOMERS} ids.")
        named += [ref for id in open_ended for ref in items.owners_with(db, *id, finding.MAX_CUSTOMERS + 1)]
    return named


def select(
    db: Reader, caller: Caller, wanted: Mapping[str, Any], action: policy.Action, latest_only: bool = False
) -> tuple[list[Customer], Callable[[Entry], bool]]:
    """The customers whom a filter reaches, all of them allowed for `action`, and the test for their entries."""
    passes = filters.for_mem0(wanted)
    named = finding.within_reach(_named_customers(db, caller, wanted, action), "filters")
    owners = [_open(db, caller, ref, action) for ref in named]
    return owners, lambda e: e.space != "store" and not (latest_only and e.superseded) and passes(record(e))


def _open(db: Reader, caller: Caller, customer: str, action: policy.Action) -> Customer:
    if action is policy.READ:
        return guard.open_for_read(db, caller, customer, "memories")
    guard.require(db, caller, action, customer)
    return customers.find(db, customer)


def locate(db: Reader, caller: Caller, id: str, action: policy.Action) -> tuple[Customer, Entry]:
    """The memory with an id. Whoever may not reach every customer is not told whether another's id exists."""
    places = [(ref, NOTE + id) for ref in items.holders(db, NOTE + id)]
    if not places and id.isascii() and id.isdecimal() and (place := items.place_of(db, int(id[:19]))):
        places = [place]
    if not places:
        guard.require(db, caller, action, caller.subject if caller.kind == "customer" else None)
        raise NotFound("memory")
    customer, key = next((place for place in places if guard.allows(db, caller, action, place[0])), places[0])
    owner = _open(db, caller, customer, action)
    if (entry := items.get(db, owner.id, key)) is None or entry.space == "store":
        raise NotFound("memory")
    return owner, entry


@reading
def get(db: Reader, caller: Caller, id: str) -> Record:
    return record(locate(db, caller, id, policy.READ)[1])


@reading
def listed(
    db: Reader, caller: Caller, wanted: Mapping[str, Any], span: slice, latest_only: bool = False
) -> tuple[list[Record], int]:
    """A slice of the memories that pass a filter, newest first, and how many pass."""
    owners, passes = select(db, caller, wanted, policy.READ, latest_only)
    found = [entry for owner in owners for entry in items.entries(db, owner.id) if passes(entry)]
    found.sort(key=lambda entry: (entry.created_at, entry.key), reverse=True)
    return [record(entry) for entry in found[span]], len(found)


@reading
def search(
    db: Reader,
    caller: Caller,
    wanted: Mapping[str, Any],
    query: str,
    limit: int,
    threshold: float = 0,
    latest_only: bool = False,
) -> tuple[list[Record], list[str]]:
    owners, passes = select(db, caller, wanted, policy.READ, latest_only)
    hits, degraded = finding.search(db, owners, query, passes, limit)
    return [{**record(entry), "score": score} for entry, score in hits if score >= threshold], degraded


@reading
def history(db: Reader, caller: Caller, id: str) -> list[Record]:
    owner, entry = locate(db, caller, id, policy.READ)
    versions = [m for m in memories.versions(db, owner.id, entry.key) if m.status in timeline.ON_TIMELINE]
    return [
        {
            "id": str(version.id),
            "memory_id": id,
            "user_id": record(entry)["user_id"],
            "event": "UPDATE" if before else "ADD",
            "old_memory": before and before.content,
            "new_memory": version.content,
            "created_at": entry.created_at,
            "updated_at": version.valid_from,
        }
        for before, version in zip([None, *versions], versions, strict=False)
    ]


@reading
def entities(db: Reader, caller: Caller) -> list[Record]:
    """Each user, agent, app and run that has a memory from Mem0's API. A customer's key is told of its own."""
    own = caller.subject if caller.kind == "customer" else None
    guard.require(db, caller, policy.READ, own)
    owner = customers.find(db, own).id if own else None
    return [
        {"id": name, "name": name, "type": scope.removesuffix("_id"), "total_memories": count}
        | {"created_at": first, "updated_at": last}
        for scope in filters.ENTITIES
        for name, count, first, last in items.totals(db, owner, scope)
        if not (scope == "user_id" and name.startswith(NO_USER))
    ]
