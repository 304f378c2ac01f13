"""What staff see of the customers assigned to them."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import orjson
from flask import request
from werkzeug import Response

from api.auth import caller
from api.console import drawing
from api.console.pages import PAGE_SIZE, go, load, pages, show, window
from api.routes.memories import MemoryQuery
from api.routes.recall import QuerySchema
from domain.access import staff
from domain.business import reads as business
from domain.memory import reads as memories
from domain.profile import reads as profiles
from domain.projection import graph
from domain.recall import context, search
from storage.ledger.paging import Window
from storage.ledger.profiles import Profile


@pages.get("/customers")
def customers() -> Response | str:
    if wanted := request.args.get("customer"):
        return go("customer", customer=wanted)
    found = staff.my_customers(caller(), PAGE_SIZE + 1, request.args.get("after", ""))
    return show("customers", customers=found[:PAGE_SIZE], more=len(found) > PAGE_SIZE)


def _flat(fields: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in sorted(fields.items()):
        if isinstance(value, dict) and "amount" not in value:
            yield from _flat(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _shown(profile: Profile) -> dict[str, Any]:
    return ({"investor_type": profile.investor_type} if profile.investor_type else {}) | dict(_flat(profile.fields))


def _changes(old: Profile, new: Profile) -> list[tuple[str, Any, Any]]:
    before, after = _shown(old), _shown(new)
    return [(name, before.get(name), after.get(name)) for name in before | after if before.get(name) != after.get(name)]


@pages.get("/customers/<customer>")
def customer(customer: str) -> str:
    versions = profiles.versions(caller(), customer, window())
    earlier = profiles.versions(caller(), customer, Window(int(versions.next), 1)).items if versions.next else []
    timeline = [(new, _changes(old, new)) for new, old in pairwise([*versions.items, *(earlier or [Profile()])])]
    profile, holdings = profiles.current(caller(), customer), business.holdings(caller(), customer)
    values = {"profile": profile, "fields": _shown(profile), "timeline": timeline, "versions": versions}
    return show("customer", customer=customer, holdings=holdings, **values)


@pages.get("/customers/<customer>/memories")
def customer_memories(customer: str) -> str:
    status = load(MemoryQuery, request.args).get("status", "active")
    accounts = memories.accounts(caller(), customer, window(), status)
    return show("customer_memories", customer=customer, status=status, accounts=accounts)


@pages.get("/customers/<customer>/graph")
def customer_graph(customer: str) -> str:
    found = graph.read(caller(), customer)
    return show("customer_graph", customer=customer, picture=drawing.graph(found.edges), degraded=found.degraded)


@pages.route("/customers/<customer>/recall", methods=["GET", "POST"])
def customer_recall(customer: str) -> str:
    """The query is posted, so that it stays out of addresses and of proxies' logs."""
    query = load(QuerySchema).get("query", "")
    found = orjson.loads(search.recall(caller(), customer, query))
    packed = context.context(caller(), customer, query)
    return show("customer_recall", customer=customer, query=query, found=found, context=packed)
