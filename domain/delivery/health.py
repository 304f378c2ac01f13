"""How each store and queue is doing."""

from collections.abc import Callable
from typing import Any

from domain.access import guard, policy
from domain.access.callers import Caller
from domain.mail import gates
from storage import cache, clock, graph, samples, signals, vectors
from storage.errors import NotConfigured, Unavailable
from storage.ledger import backlog, engine
from storage.ledger.engine import reading
from storage.ledger.outbox import QUEUES
from storage.settings import settings

OUT_OF_REACH = "The ledger is out of reach. To start the local stack, run `keepbook up --detach`."
PINGS: dict[str, Callable[[], None]] = {
    "mysql": engine.ping,
    "redis": cache.ping,
    "milvus": vectors.ping,
    "neo4j": graph.ping,
}


def store_state(store: str) -> dict[str, str]:
    try:
        PINGS[store]()
    except NotConfigured:
        return {"status": "not_configured", "reason": f"KEEPBOOK_{store.upper()}_URL is not set."}
    except Unavailable:
        return {"status": "down", "reason": f"The server at KEEPBOOK_{store.upper()}_URL does not answer."}
    return {"status": "up"}


def _queue_state(queue: str, tallies: list[backlog.Tally]) -> dict[str, Any]:
    mine = [tally for tally in tallies if tally.queue == queue]
    unfinished = [tally for tally in mine if tally.status != "dead"]
    waiting = [tally for tally in unfinished if tally.target is None or settings().configured(tally.target)]
    oldest = min((tally.oldest for tally in waiting), default=None)
    return {
        "workers": signals.alive(queue),
        "backlog": sum(tally.count for tally in waiting),
        "skipped": sum(tally.count for tally in unfinished if tally not in waiting),
        "oldest_age": round((clock.now() - oldest).total_seconds(), 3) if oldest else 0,
        "dead": sum(tally.count for tally in mine if tally.status == "dead"),
    }


def _queues(tallies: list[backlog.Tally]) -> dict[str, Any]:
    return {queue: _queue_state(queue, tallies) for queue in QUEUES}


def _problems(stores: dict[str, Any], queues: dict[str, Any], relays: int | None) -> list[str]:
    return [
        *(f"{name} is down." for name, store in stores.items() if store["status"] == "down"),
        *(["No relay is alive."] if relays == 0 else []),
        *(f"No worker is alive on the {name} queue." for name, queue in queues.items() if queue["workers"] == 0),
        *(f"The {name} queue has dead events. See `keepbook outbox`." for name, q in queues.items() if q["dead"]),
    ]


def snapshot() -> dict[str, Any]:
    """Counts and states, which name no customer."""
    stores = {store: store_state(store) for store in PINGS}
    try:
        tallies, mail = reading(backlog.unfinished)(), gates.report()
    except Unavailable:
        return {"status": "down", "problems": [OUT_OF_REACH], "stores": stores, "queues": {}, "relays": None}
    queues = _queues(tallies)
    relays = signals.alive("relay")
    problems = _problems(stores, queues, relays) + mail["problems"]
    status = "degraded" if problems else "ok"
    return {"status": status, "problems": problems, "stores": stores, "queues": queues, "relays": relays, "mail": mail}


def report(caller: Caller) -> dict[str, Any]:
    reading(guard.require)(caller, policy.MONITOR)
    return snapshot()


def take_sample() -> None:
    """The relay does this, not a job: the moments most worth seeing are those without a worker."""
    samples.take_if_due(lambda: {"time": clock.now().timestamp(), "queues": _queues(reading(backlog.unfinished)())})


def history(caller: Caller) -> list[dict[str, Any]]:
    reading(guard.require)(caller, policy.MONITOR)
    return samples.recent()
