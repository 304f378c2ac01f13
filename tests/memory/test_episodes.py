import json
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from domain.memory import episodes, expiry
from storage import clock
from storage.vectors import MEMORIES
from tests.support import ledger
from tests.support.api import C, said
from tests.support.memory import audit

LOW = json.dumps({"facts": [{"key": "preference:risk_level", "value": "low", "quote": "我是保守型"}]})


@pytest.fixture(autouse=True)
def _only_this_tests_messages(api):
    """Beat takes every customer's messages, and other tests leave theirs behind."""
    ledger.sql("UPDATE messages SET episode_id = NULL, created_at = '2999-01-01'")
    ledger.sql("DELETE FROM episodes")


def ago(minutes):
    return (clock.now() - timedelta(minutes=minutes)).isoformat()


def beat():
    episodes.cut()
    assert ledger.drain() == []


def test_conversations_are_cut_at_their_silences(api, customer):
    api.say(customer, said("我是保守型", ago(200)), said("你好", ago(180)), said("我喜欢黄金", ago(100)))
    api.say(customer, said("Hello", ago(40)), said("Still here", ago(20)), conversation="live")
    beat()
    beat()
    sizes = "SELECT COUNT(*) FROM messages WHERE episode_id IS NOT NULL GROUP BY episode_id ORDER BY episode_id"
    assert ledger.sql(sizes) == [(2,), (1,)]
    assert [memory["evidence_count"] for memory in api.memories(customer)] == [1, 1]


def test_two_beats_at_once_make_one_episode(api, customer, monkeypatch):
    api.say(customer, said("我是保守型", ago(60)))
    both_looked, cut = threading.Barrier(2, timeout=60), episodes._cut
    monkeypatch.setattr(episodes, "_cut", lambda *place: (both_looked.wait(), cut(*place)))
    with ThreadPoolExecutor() as pool:
        for running in [pool.submit(episodes.cut) for _ in range(2)]:
            running.result()
    assert ledger.count("episodes", customer) == 1
    assert ledger.sql("SELECT COUNT(*) FROM domain_event_outbox WHERE status = 'pending'") == [(1,)]


@pytest.mark.parametrize(("channel", "status"), [("advisory", "active"), ("support", "candidate")])
def test_an_episode_finds_what_was_missed_under_its_channels_rules(api, customer, channel, status):
    api.send(customer, said("我是保守型", ago(60)), channel=channel)
    ledger.drop_unfinished_events()
    beat()
    assert [memory["status"] for memory in api.memories(customer, status="all")] == [status]


def test_a_model_reads_a_message_once_and_a_better_one_reads_it_again(api, customer, model, configure):
    api.send(customer, said("我是保守型", ago(60)))
    beat()
    assert (len(model.requests), api.values(customer)) == (1, {})

    configure(llm_model="better")
    model.replies = [LOW]
    beat()
    beat()
    assert (len(model.requests), api.values(customer)) == (2, {"preference:risk_level": "low"})


def test_expiry_drops_the_fact_and_the_vector(api, customer):
    api.finish(api.post(f"{C(customer)}/memories", {"key": "preference:risk_level", "value": "low"}))
    id = ledger.internal_id(customer)
    assert api.profile(customer)["fields"]
    assert api.recall(customer, "risk")["memories"]
    ledger.sql("UPDATE memory_unit SET expires_at = NOW(6) WHERE customer_id = :id", id=id)
    expiry.expire()
    expiry.expire()
    assert ledger.count("user_facts", customer) == 0
    assert api.recall(customer, "risk")["memories"] == []
    api.work()
    assert (api.profile(customer)["fields"], MEMORIES.ids(id)) == ({}, set())
    assert len(audit(api, customer, "memory.expired")) == 1
