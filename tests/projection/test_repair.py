import json

import numpy as np
import pytest

from domain.access.callers import COMMAND_LINE_ADMIN
from domain.projection import repair
from domain.projection.kinds import graph as graph_kind
from domain.projection.kinds import memories as memory_kind
from domain.projection.kinds import projections
from storage import cache, vectors
from storage import graph as store
from storage.graph import Edge
from storage.models.embedder import embedder
from storage.vectors import MEMORIES
from tests.support import ledger
from tests.support.api import C, said, unique
from tests.support.waiting import eventually

LONG_AGO = "2021-03-01T00:00:00Z"  # So long that the match in Milvus, and not a memory's age, gives its score.
NOBODY = 10**12


def fill(api, customer):
    api.say(
        customer, said("我喜欢黄金", LONG_AGO), said("我是保守型", LONG_AGO), said("My dog is called Rex", LONG_AGO)
    )
    api.finish(api.post(f"{C(customer)}/events", {"type": "trade", "product": "F1", "side": "buy", "amount": 1}))


def seen(api, customer):
    return api.recall(customer, "precious metals"), api.get(f"{C(customer)}/graph")


def rebuild():
    for projection in projections():
        if projection.store != "neo4j":
            list(repair.rebuild(COMMAND_LINE_ADMIN, projection))


def test_after_milvus_neo4j_and_redis_are_wiped_a_rebuild_restores_recall_and_graph(api, graph, stores):
    customers = [unique(), unique()]
    for customer in customers:
        fill(api, customer)
    before = [seen(api, customer) for customer in customers]
    store.run("MATCH (n) DETACH DELETE n")
    for (name,) in store.run("SHOW CONSTRAINTS YIELD name"):
        store.run(f"DROP CONSTRAINT {name}")
    with vectors.connection() as milvus, cache.connection() as redis:
        for collection in milvus.list_collections():
            milvus.drop_collection(collection)
        redis.flushall()
    recalled, drawn = seen(api, customers[0])
    assert (recalled["memories"] != before[0][0]["memories"], drawn["edges"]) == (True, [])
    assert {row["result"] for row in json.loads(stores.run("rebuild", "--json").stdout)} == {"done"}
    assert [seen(api, customer) for customer in customers] == before


def test_reconciling_adds_what_is_missing_and_removes_only_what_is_extra(api, graph, monkeypatch):
    damaged, whole = unique(), unique()
    for customer in (damaged, whole):
        fill(api, customer)
    id, before = ledger.internal_id(damaged), seen(api, damaged)
    right, stray = MEMORIES.ids(id), np.ones(embedder().size, np.float32)
    MEMORIES.delete(id, [min(right)])
    MEMORIES.upsert(id, {NOBODY: stray}, embedder().name)
    MEMORIES.upsert(NOBODY, {NOBODY + 1: stray}, embedder().name)
    store.replace({id: [Edge("HOLDS", "never bought")], NOBODY: [Edge("PREFERS", "tea")]})
    revision = ledger.sql("SELECT revision FROM customers WHERE ref = :ref", ref=whole)
    pages = max(2, ledger.sql("SELECT COUNT(*) FROM customers")[0][0] // 8)  # More than one run takes.
    for kind in (memory_kind, graph_kind):
        monkeypatch.setattr(kind, "PAGE", pages)

    def settled():
        repair.reconcile()
        return not (MEMORIES.ids(NOBODY) or store.count_customer(NOBODY))

    eventually(settled)
    assert (MEMORIES.ids(id), seen(api, damaged)) == (right, before)
    assert Edge("HOLDS", "never bought") not in store.edges_for([id])[id]
    assert ledger.sql("SELECT revision FROM customers WHERE ref = :ref", ref=whole) == revision


def test_a_rebuild_leaves_no_gap_in_recall(api, customer, monkeypatch):
    fill(api, customer)
    id, call, held = ledger.internal_id(customer), MEMORIES._call, []
    right = MEMORIES.ids(id)

    def watched(method, owner, **arguments):
        answer = call(method, owner, **arguments)
        if method in ("upsert", "delete") and owner == id:
            held.append(MEMORIES.ids(id))
        return answer

    monkeypatch.setattr(MEMORIES, "_call", watched)
    rebuild()
    assert held == [right]


@pytest.fixture
def smaller_model(endpoint, configure, monkeypatch):
    """Switches to an endpoint that gives the real model's first 128 dimensions. Afterwards, switches back."""
    whole = endpoint._embed

    def cut(request):
        reply = whole(request)
        return reply | {"data": [row | {"embedding": row["embedding"][:128]} for row in reply["data"]]}

    monkeypatch.setattr(endpoint, "_embed", cut)
    ledger.sql("UPDATE messages SET searchable = 0")  # Or each rebuild would embed what every earlier test said.
    yield lambda: configure(embedding_url=endpoint.url, embedding_model="smaller")
    configure(embedding_url="", embedding_model="")
    rebuild()


def test_changing_to_a_model_of_another_size_is_a_rebuild(api, customer, smaller_model):
    fill(api, customer)
    smaller_model()
    assert api.recall(customer, "precious metals")["degraded"] == ["milvus"]
    accepted = api.post(f"{C(customer)}/memories", {"key": "preference:contact", "value": "sms", "said_at": LONG_AGO})
    assert [error.code for error in ledger.drain()] == ["WRONG_VECTOR"]
    ledger.sql("UPDATE memory_sync_outbox SET status = 'dead' WHERE error = 'WRONG_VECTOR'")
    rebuild()
    api.finish(accepted)
    found = api.recall(customer, "precious metals")
    assert (found["degraded"], found["memories"][0]["key"]) == ([], "preference:product:gold")
    assert found["memories"][0]["score"] > 0.1
    assert api.recall(customer, "宠物")["messages"][0]["content"] == "My dog is called Rex"
    models = ledger.sql(
        "SELECT DISTINCT vector_model FROM messages WHERE customer_id = :id", id=ledger.internal_id(customer)
    )
    assert models == [("smaller",)]


def test_business_records_outlast_an_erasure_and_bring_nothing_back(api, graph, customer):
    assessment = {"type": "assessment", "id": "a1", "investor_type": "C3", "horizon_months": 36}
    api.finish(api.post(f"{C(customer)}/events", assessment))
    fill(api, customer)
    api.finish(api.post(f"{C(customer)}/erasure", {"mode": "delete"}))
    api.finish(api.post(f"{C(customer)}/events", assessment))
    list(repair.rebuild(COMMAND_LINE_ADMIN, graph_kind.PROJECTIONS[0]))
    assert (api.memories(customer), store.count_customer(ledger.internal_id(customer))) == ([], 0)
    assert [ledger.count(table, customer) for table in ("assessments", "trades", "holdings")] == [1, 1, 1]
