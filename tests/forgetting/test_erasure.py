import logging

import numpy as np
import pytest

from domain.forgetting import checks, purging, requests
from storage import cache
from storage import graph as neo4j
from storage.ledger import walk
from storage.ledger.tables import all_tables
from storage.models.embedder import unpack
from storage.vectors import MEMORIES
from tests.forgetting.planting import new_word, plant
from tests.forgetting.ways import memory as memory_ways
from tests.support import ledger
from tests.support.api import C, said, unique
from tests.support.memory import audit, erase, every_read, forget, note

both_modes = pytest.mark.parametrize("mode", requests.MODES)


def redis_dump():
    with cache.connection() as redis:
        readers = {
            b"string": redis.get,
            b"hash": redis.hgetall,
            b"set": redis.smembers,
            b"list": lambda key: redis.lrange(key, 0, -1),
            b"zset": lambda key: redis.zrange(key, 0, -1),
            b"stream": redis.xrange,
            b"none": lambda key: None,
        }
        return {f"redis {key.decode()}": repr((key, readers[redis.type(key)](key))) for key in redis.scan_iter()}


def holders(words):
    """The tables and Redis keys that hold each word. The tables are those that the server has, declared or not."""
    places = {name: text.lower() for name, text in (ledger.dump() | redis_dump()).items()}
    return {way: found for way, word in words.items() if (found := [n for n, text in places.items() if word in text])}


def results(receipt):
    outcomes = [step["outcome"] or {} for step in receipt["steps"]]
    return {outcome["store"]: outcome["result"] for outcome in outcomes if "store" in outcome}


def test_a_word_planted_by_every_way_in_is_nowhere_after_an_erasure(api, customer, graph, request, caplog):
    caplog.set_level(logging.WARNING, "httpx")  # The test's own client logs the paths that it asks for.
    caplog.set_level(logging.INFO)
    words = plant(request, api, customer)
    id = ledger.internal_id(customer)
    assert holders(words).keys() == words.keys()
    assert MEMORIES.ids(id)
    assert neo4j.count_customer(id)

    receipt = api.finish(erase(api, customer))

    assert holders(words) == {}
    elsewhere = caplog.text + repr(
        neo4j.run("MATCH (n) OPTIONAL MATCH (n)-[r]->() RETURN properties(n), properties(r)")
    )
    assert [way for way, word in words.items() if word in elsewhere.lower()] == []
    assert (MEMORIES.ids(id), neo4j.count_customer(id)) == (set(), 0)
    cleaned = dict.fromkeys(["mysql", "redis", "milvus", "neo4j"], "cleaned")
    assert results(receipt) == cleaned
    assert {entry["store"]: entry["result"] for entry in audit(api, customer, "erasure.checked")} == cleaned


def test_real_workers_leave_no_word_in_their_logs_or_the_broker(api, customer, processes, request):
    processes.relay()
    processes.worker()
    words = plant(request, api, customer, memory_ways.WAYS)
    api.finish(erase(api, customer))
    assert holders(words) == {}
    assert processes.logs()
    assert [way for way, word in words.items() if word in processes.logs()] == []


def test_invalidating_a_customer_hides_every_way_in_and_a_later_deletion_removes_it(api, customer, request):
    words = plant(request, api, customer)
    accepted = erase(api, customer, "invalidate")
    shown = every_read(api, customer, " ".join(words.values())).lower()
    assert [way for way, word in words.items() if word in shown] == []
    api.finish(accepted)
    assert {place for places in holders(words).values() for place in places} == {"memory_unit", "withheld_rows"}
    api.finish(erase(api, customer))
    assert holders(words) == {}


def test_no_kept_row_can_stand_in_an_erasures_way():
    erasable = set(walk.erasable())
    blocking = [
        str(key.parent)
        for table in all_tables().sorted_tables
        for key in table.foreign_keys
        if key.column.table in erasable and table not in erasable and not key.ondelete
    ]
    assert blocking == []


@both_modes
def test_150_memories_go_and_other_customers_stay_whole(api, customer, mode):
    other = customer[:-1]
    api.say(other, "我是保守型")
    for number in range(150):
        note(api, customer, number, f"Note number {number}")
    kept = api.memories(other), api.profile(other)
    assert len(api.memories(customer)) == 150
    accepted = erase(api, customer, mode)
    assert api.memories(customer, status="all") == []
    api.finish(accepted)
    assert (api.memories(other), api.profile(other)) == kept
    assert api.recall(other, "保守")["messages"]


@both_modes
def test_an_erased_customers_import_stays_out_but_they_can_start_again(api, customer, mode):
    log = [{"content": "我是保守型", "id": "m1"}, said("我喜欢黄金", "2025-01-01T00:00:00Z")]
    api.say(customer, *log)
    api.finish(erase(api, customer, mode))
    assert api.send(customer, *log)["stored"] == 0
    assert api.get(f"{C(customer)}/conversations")["items"] == []
    api.say(customer, "我是保守型", {"content": "我不碰股票", "id": "m1"})
    assert api.values(customer) == {"preference:risk_level": "low", "preference:product:equity": "avoid"}


def test_events_in_flight_or_dead_end_as_dropped(api, customer):
    waiting, dead = api.send(customer, "我是保守型"), api.send(customer, "我喜欢黄金")
    ledger.sql("UPDATE domain_event_outbox SET status = 'dead' WHERE receipt = :id", id=dead["receipt"])
    api.finish(erase(api, customer))
    for accepted in (waiting, dead):
        assert {"result": "dropped"} in [step["outcome"] for step in api.finish(accepted)["steps"]]
    assert api.memories(customer, status="all") == []


def test_a_store_that_is_down_is_skipped_and_tried_again(api, customer, outage, configure):
    configure(neo4j_url="")
    api.say(customer, "我喜欢黄金")
    api.recall(customer, "黄金")
    with outage("redis"):
        accepted = erase(api, customer)
        api.work()
        ledger.skip_waits()
        api.work()
        assert api.get(f"/receipts/{accepted['receipt']}")["status"] == "pending"
        assert audit(api, customer, "erasure.finished") == []
    ledger.skip_waits()
    receipt = api.finish(accepted)
    checked = [(e["store"], e["result"], e.get("reason")) for e in audit(api, customer, "erasure.checked")]
    assert [entry[1:] for entry in checked if entry[0] == "redis"] == [
        ("skipped", "redis_unavailable"),
        ("cleaned", None),
    ]
    assert ("neo4j", "skipped", "not_configured") in checked
    assert {step["status"] for step in receipt["steps"] if step["store"] == "neo4j"} == {"skipped"}


def test_a_store_that_ignores_the_deletion_is_not_reported_clean(api, customer, monkeypatch):
    api.say(customer, "我喜欢黄金")
    monkeypatch.setattr(checks.MEMORIES, "delete", lambda *_: None)
    accepted = erase(api, customer)
    assert [error.code for error in ledger.drain()] == ["LEFT_IN_MILVUS"]
    assert api.get(f"/receipts/{accepted['receipt']}")["status"] == "pending"


def test_search_forget_search_finds_it_in_no_graph_or_prompt(api, customer, graph):
    api.say(customer, "我喜欢黄金", "我是保守型")
    assert "product:gold" in repr(api.get(f"{C(customer)}/graph"))
    accepted = forget(api, customer, "preference:product:gold")
    assert "gold" not in every_read(api, customer, "黄金")
    api.finish(accepted)
    id = ledger.internal_id(customer)
    assert [edge.target for edge in neo4j.edges_for([id])[id]] == ["risk_level:low"]


def files_holding(stores, vector):
    import pyarrow.parquet as parquet

    def holds(path):
        if path.suffix != ".parquet":
            return vector.tobytes() in path.read_bytes()
        table = parquet.read_table(path)
        return "vector" in table.column_names and any(
            np.array_equal(row, vector) for row in table["vector"].to_pylist()
        )

    return [path for path in (stores.home / "milvus").rglob("*") if path.is_file() and holds(path)]


def test_the_purge_takes_a_deleted_vector_off_the_disk_and_refills_its_neighbours(api, customer, stores):
    body = {"key": "preference:product:gold", "value": "like", "content": f"Likes gold from {new_word()}"}
    api.finish(api.post(f"{C(customer)}/memories", body))
    id, neighbour = ledger.internal_id(customer), unique()
    ledger.sql("INSERT INTO customers VALUES (:id, :ref, 1, 0, NOW())", id=id + MEMORIES.partitions, ref=neighbour)
    api.say(neighbour, "我喜欢黄金")
    ((packed,),) = ledger.sql("SELECT vector FROM memory_unit WHERE customer_id = :id", id=id)
    vector = unpack(packed).astype(np.float32)
    api.finish(erase(api, customer))
    assert files_holding(stores, vector)

    while not audit(api, customer, "erasure.purged"):
        purging.purge()
    api.work()

    assert files_holding(stores, vector) == []
    assert MEMORIES.ids(id + MEMORIES.partitions) == {memory["id"] for memory in api.memories(neighbour)}
