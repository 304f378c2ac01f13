"""Real relays and workers, and what they survive."""

import json
import os
import signal
import threading
import time

import pytest

from storage import cache
from storage.ledger.outbox import OVERDUE_SECONDS
from tasks import broker
from tests.support import ledger
from tests.support.api import unique
from tests.support.stack import BIN
from tests.support.waiting import eventually

FACT = json.dumps({"facts": [{"key": "preference:risk_level", "value": "low", "quote": "保守型", "confidence": 0.9}]})


def steps_of(api, accepted):
    return [step for one in accepted for step in api.finish(one)["steps"]]


def held_first_call(model):
    """Keep the first call to the model waiting, so that its worker is in mid-task."""
    release = threading.Event()
    model.replies = [lambda _: release.wait(120) and FACT, FACT]
    return release


def test_two_relays_and_two_workers_handle_each_event_once(api, processes, model):
    model.replies = [FACT]
    for _ in range(2):
        processes.relay()
        processes.worker(KEEPBOOK_LEASE_SECONDS="60")
    processes.await_alive("relay", 2)
    processes.await_alive("extraction", 2)
    customers = [unique() for _ in range(6)]
    steps = steps_of(api, [api.send(customer, f"我是保守型 {n}") for n in range(10) for customer in customers])
    assert {step["tries"] for step in steps if step["status"] == "done"} == {1}
    assert len(model.requests) == 60
    assert [api.memories(customer)[0]["evidence_count"] for customer in customers] == [10] * 6
    consumed = set(ledger.sql("SELECT outbox, event_id FROM event_consumption"))
    assert {(step["outbox"], step["id"]) for step in steps if step["status"] == "done"} <= consumed
    assert "保守" not in processes.logs()
    eventually(lambda: all(f'"receipt":"{step["receipt"]}"' in processes.logs() for step in steps))


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "frozen"])
def test_a_worker_lost_in_mid_task_loses_and_doubles_nothing(api, customer, processes, model, fault):
    release = held_first_call(model)
    processes.relay()
    first = processes.worker("extraction")
    accepted = api.send(customer, "我是保守型")
    eventually(lambda: model.requests)
    processes.send(first, fault)
    release.set()
    processes.worker()
    assert [step["tries"] for step in steps_of(api, [accepted]) if step["queue"] == "extraction"] == [2]
    if fault == signal.SIGSTOP:
        processes.send(first, signal.SIGCONT)
        eventually(lambda: "LEASE_LOST" in processes.logs())
    assert [memory["evidence_count"] for memory in api.memories(customer)] == [1]


def test_a_slow_task_keeps_its_lease(api, customer, processes, model):
    model.replies = [lambda _: time.sleep(8) or FACT]
    processes.relay()
    processes.worker(KEEPBOOK_LEASE_SECONDS="5")
    assert [s["tries"] for s in steps_of(api, [api.send(customer, "我是保守型")]) if s["queue"] == "extraction"] == [1]


def test_a_redis_emptied_in_mid_run_loses_nothing(api, processes, model):
    release = held_first_call(model)
    processes.relay()
    processes.worker()
    customers = [unique() for _ in range(20)]
    accepted = [api.send(customer, "我是保守型") for customer in customers]
    eventually(lambda: model.requests and broker.depth("extraction"))
    with cache.connection() as redis:
        redis.flushall()
    release.set()
    steps_of(api, accepted)
    assert [api.profile(customer)["fields"] for customer in customers] == [{"risk_level": "low"}] * 20


def test_work_goes_on_by_itself_after_redis_and_mysql_restart(api, customer, processes, outage):
    processes.relay()
    processes.worker()
    api.say(customer, "我是保守型")
    with outage("redis"):
        accepted = api.send(customer, "我改成激进型了")
        with outage("mysql"):
            pass
    api.finish(accepted)
    assert api.profile(customer)["fields"] == {"risk_level": "high"}


def test_one_customers_backlog_does_not_hold_up_anothers_message(api, processes, model):
    importer, other = unique(), unique()
    for number in range(40):
        api.send(importer, f"我是保守型 {number}")
    api.send(other, "我是激进型")
    processes.relay()
    processes.worker("extraction")
    eventually(lambda: len(model.requests) == 41)
    assert any("激进" in request["messages"][1]["content"] for request in model.requests[:4])


def test_a_stopped_queue_gathers_no_copies_and_no_text(api, customer, processes):
    api.send(customer, "我是保守型")
    processes.relay()
    eventually(lambda: broker.depth("extraction"))
    time.sleep(2 * OVERDUE_SECONDS)
    with cache.connection() as redis:
        (task,) = redis.lrange("extraction", 0, -1)
    assert json.loads(task)["headers"]["argsrepr"].startswith("('memory.extraction_requested', [")


def test_the_documented_worker_command_serves_its_queues(api, processes):
    processes.start(BIN / "celery", "-A", "tasks", "worker", "-Q", "agent,projection")
    processes.await_alive("projection")
    workers = {name: queue["workers"] for name, queue in api.get("/status")["queues"].items()}
    assert workers == {"agent": 1, "extraction": 0, "profile": 0, "projection": 1, "mail": 0}


def test_flower_will_not_start_without_a_login(processes):
    assert "KEEPBOOK_FLOWER_LOGIN" not in os.environ
    assert processes.start(BIN / "celery", "-A", "tasks", "flower").wait(60) != 0
    assert "KEEPBOOK_FLOWER_LOGIN" in processes.logs()
