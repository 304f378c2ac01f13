import neo4j
import psutil
import pytest

from domain.delivery import health
from domain.projection import repair
from domain.projection.kinds import graph as graph_kind
from keepbook.stack.home import Home
from keepbook.stack.supervisor import Supervisor
from storage import graph as store
from tests.support import ledger
from tests.support.api import C, unique


def edges(api, customer, degraded=()):
    answer = api.get(f"{C(customer)}/graph")
    assert answer["degraded"] == list(degraded)
    return {(edge["type"], edge["target"]) for edge in answer["edges"]}


def in_neo4j(customer):
    query = "MATCH (:Customer {id: $id})-[r]->(t) RETURN type(r), coalesce(t.name, t.code)"
    return sorted(map(tuple, store.run(query, id=ledger.internal_id(customer))))


def trade(api, customer, side, product="F'1}) //"):
    return api.post(f"{C(customer)}/events", {"type": "trade", "product": product, "side": side, "amount": 10})


def write(api, customer, key, value):
    return api.post(f"{C(customer)}/memories", {"key": key, "value": value})


def test_the_graph_follows_memories_and_trades(api, graph, customer):
    api.say(customer, "我喜欢股票")
    api.finish(write(api, customer, "goal:retirement", True))
    api.finish(trade(api, customer, "buy"))
    drawn = [("HAS_GOAL", "retirement"), ("HOLDS", "F'1}) //"), ("PREFERS", "product:equity:like")]
    assert sorted(edges(api, customer)) == in_neo4j(customer) == drawn
    api.say(customer, "我不喜欢股票了")
    api.finish(write(api, customer, "goal:retirement", False))
    api.finish(trade(api, customer, "sell"))
    assert sorted(edges(api, customer)) == in_neo4j(customer) == [("PREFERS", "product:equity:avoid")]


def test_an_edge_that_the_ledger_dropped_is_hidden_before_neo4j_knows(api, graph, customer):
    api.finish(trade(api, customer, "buy"))
    trade(api, customer, "sell")
    assert in_neo4j(customer)
    assert edges(api, customer) == set()


def test_candidates_and_notes_are_not_drawn(api, graph, customer):
    api.say(customer, "我喜欢股票", channel="support")
    api.finish(write(api, customer, "note:pet", "A cat"))
    assert store.count_customer(ledger.internal_id(customer)) == 0


def test_removing_a_customer_leaves_others_whole(api, graph):
    gone, kept = unique(), unique()
    for customer in (gone, kept):
        api.say(customer, "我喜欢黄金")
    store.replace({ledger.internal_id(gone): ()})
    assert [store.count_customer(ledger.internal_id(customer)) for customer in (gone, kept)] == [0, 2]


def test_without_neo4j_its_events_wait_until_there_is_one(api, customer, request):
    steps = api.say(customer, "我喜欢黄金")["steps"]
    assert [step["status"] for step in steps if step["store"] == "neo4j"] == ["skipped"]
    assert edges(api, customer, ["neo4j"]) == {("PREFERS", "product:gold:like")}
    assert "KEEPBOOK_NEO4J_URL" in api.get("/status")["stores"]["neo4j"]["reason"]
    request.getfixturevalue("graph")
    assert ledger.drain() == []
    assert in_neo4j(customer) == [("PREFERS", "product:gold:like")]


def test_without_neo4j_old_events_are_dropped_and_a_rebuild_makes_up_for_them(api, customer, request):
    def waiting():
        query = "SELECT event_type FROM memory_sync_outbox WHERE customer_id = :id AND status = 'pending'"
        return sorted(kind for (kind,) in ledger.sql(query, id=ledger.internal_id(customer)))

    api.finish(api.post(f"{C(customer)}/erasure", {"mode": "delete"}))
    of_erasure = waiting()
    api.say(customer, "I like gold.")
    repair.prune_unwanted()
    assert len(waiting()) > len(of_erasure) > 0
    age = "UPDATE memory_sync_outbox SET due_at = '2020-01-01' WHERE customer_id = :id"
    ledger.sql(age, id=ledger.internal_id(customer))
    repair.prune_unwanted()
    assert waiting() == of_erasure
    request.getfixturevalue("graph")
    graph_kind.repair(ledger.internal_id(customer) - 1, anew=False)
    assert api.get(f"{C(customer)}/graph")["edges"] == [{"type": "PREFERS", "target": "product:gold:like"}]


def test_while_neo4j_is_down_the_rest_works_and_its_events_spend_no_tries(api, graph, outage, customer):
    with outage("neo4j"):
        accepted = api.send(customer, "我喜欢黄金")
        ledger.drain()
        receipt = api.get(f"/receipts/{accepted['receipt']}")
        waiting = [(step["error"], step["tries"]) for step in receipt["steps"] if step["status"] != "done"]
        assert (receipt["status"], waiting) == ("pending", [("NEO4J_UNAVAILABLE", 0)])
        assert api.recall(customer, "黄金")["degraded"] == []
        assert edges(api, customer, ["neo4j"]) == {("PREFERS", "product:gold:like")}
        assert "neo4j is down." in api.get("/status")["problems"]
    ledger.skip_waits()
    api.finish(accepted)
    assert edges(api, customer) == {("PREFERS", "product:gold:like")}


def test_the_local_neo4j_listens_on_loopback_only_and_wants_its_password(graph):
    server = psutil.Process(Supervisor(Home(graph.home)).processes()["neo4j"])
    listening = [c.laddr for c in server.net_connections() if c.status == "LISTEN"]
    assert [address.ip.removeprefix("::ffff:") for address in listening] == ["127.0.0.1"]
    url = f"bolt://127.0.0.1:{listening[0].port}"
    with neo4j.GraphDatabase.driver(url, auth=("neo4j", "neo4j")) as driver, pytest.raises(neo4j.exceptions.AuthError):
        driver.verify_connectivity()
    assert health.store_state("neo4j") == {"status": "up"}
