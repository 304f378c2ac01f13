"""Work is stopped at its worst moment, after it has read and before it writes, and the forgetting goes in between."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from domain.access.callers import COMMAND_LINE_ADMIN
from domain.memory import episodes
from domain.memory.events import EPISODE_REQUESTED
from domain.projection import kinds, repair
from storage import graph as neo4j
from storage.ledger.engine import transactional
from storage.ledger.outbox import emit
from storage.vectors import MEMORIES
from tests.support import ledger
from tests.support.api import C, said
from tests.support.memory import erase, every_read, forget, replay

GOLD = "preference:product:gold"
LIKES_GOLD = json.dumps({"facts": [{"key": GOLD, "value": "like", "quote": "黄金我一直在买"}]})


@pytest.fixture(params=["memory", "customer"])
def forgetting(request, api, customer):
    api.finish(api.post(f"{C(customer)}/memories", {"key": GOLD, "value": "like", "content": "Likes gold"}))
    return lambda: forget(api, customer, GOLD) if request.param == "memory" else erase(api, customer)


class Gate:
    def __init__(self):
        self.barrier, self.used = threading.Barrier(2, timeout=120), False

    def stop(self):
        if not self.used:
            self.used = True
            self.barrier.wait()
            self.barrier.wait()

    def race(self, work, forgetting):
        """The clean-up starts while the work is stopped, and so has every chance to finish too early."""
        with ThreadPoolExecutor() as pool, ExitStack() as on_failure:
            on_failure.callback(self.barrier.abort)
            working = pool.submit(work)
            self.barrier.wait()
            accepted = forgetting()
            cleaning = pool.submit(ledger.drain)
            while not (
                cleaning.done()
                or ledger.sql("SELECT 1 FROM information_schema.innodb_trx WHERE trx_state = 'LOCK WAIT'")
            ):
                time.sleep(0.2)  # MySQL refreshes that table only when it is left alone for 0.1 s.
            self.barrier.wait()
            working.result()
            assert cleaning.result() == []
        return accepted


def assert_nothing_came_back(api, customer, accepted):
    api.finish(accepted)
    shown = every_read(api, customer, "黄金 gold")
    assert [word for word in ("黄金", "gold") if word in shown] == []
    assert MEMORIES.ids(ledger.internal_id(customer)) == set()


def slow_model(model):
    gate = Gate()
    model.replies = [lambda _: (gate.stop(), LIKES_GOLD)[1]]
    return gate


def test_extraction_in_flight_brings_nothing_back(api, customer, forgetting, model):
    gate = slow_model(model)
    api.send(customer, "黄金我一直在买")
    assert_nothing_came_back(api, customer, gate.race(ledger.drain, forgetting))


def test_an_episode_in_flight_brings_nothing_back(api, customer, forgetting, model):
    gate = slow_model(model)
    api.send(customer, said("黄金我一直在买", "2026-01-01T00:00:00Z"))
    ledger.drop_unfinished_events()
    id = ledger.internal_id(customer)
    ((conversation,),) = ledger.sql("SELECT id FROM conversations WHERE customer_id = :id", id=id)
    episodes._cut(id, conversation, episodes.clock.now())
    ((episode,),) = ledger.sql("SELECT id FROM episodes WHERE customer_id = :id", id=id)
    accepted = gate.race(ledger.drain, forgetting)
    transactional(emit)(EPISODE_REQUESTED, None, id, episode=episode)
    assert_nothing_came_back(api, customer, accepted)


def stop_before(monkeypatch, owner, name, concerns):
    gate, write = Gate(), getattr(owner, name)

    def stopped(*arguments):
        if concerns(arguments[0]):
            gate.stop()
        return write(*arguments)

    monkeypatch.setattr(owner, name, stopped)
    return gate


def test_replayed_events_bring_nothing_back(api, customer, forgetting, monkeypatch):
    api.say(customer, "我喜欢黄金")
    id = ledger.internal_id(customer)
    MEMORIES.delete(id, list(MEMORIES.ids(id)))  # So that the replay has a vector to write.
    gate = stop_before(monkeypatch, MEMORIES, "upsert", lambda owner: owner == id)
    replay(customer)
    accepted = gate.race(ledger.drain, forgetting)
    assert_nothing_came_back(api, customer, accepted)
    replay(customer)
    assert_nothing_came_back(api, customer, accepted)


def rebuild(store):
    (projection,) = [p for p in kinds.projections() if p.store == store and p.collection in (None, MEMORIES)]
    return lambda: list(repair.rebuild(COMMAND_LINE_ADMIN, projection))


def test_a_rebuild_of_the_vectors_brings_nothing_back(api, customer, forgetting, monkeypatch):
    id = ledger.internal_id(customer)
    gate = stop_before(monkeypatch, MEMORIES, "upsert", lambda owner: owner == id)
    assert_nothing_came_back(api, customer, gate.race(rebuild("milvus"), forgetting))


def test_a_rebuild_of_the_graph_brings_nothing_back(api, customer, graph, forgetting, monkeypatch):
    id = ledger.internal_id(customer)
    neo4j.replace({id: ()})  # So that the rebuild has edges to write.
    gate = stop_before(monkeypatch, neo4j, "replace", lambda edges: id in edges)
    assert_nothing_came_back(api, customer, gate.race(rebuild("neo4j"), forgetting))
    assert neo4j.count_customer(id) == 0
