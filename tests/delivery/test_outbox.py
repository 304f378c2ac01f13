import logging

import psutil
import pytest

from domain.delivery import events, upkeep
from storage import logs
from storage.errors import Failure
from storage.ledger import outbox
from storage.ledger.engine import transactional
from tasks.delivery import deliver
from tasks.handlers import Handler, handlers
from tests.support import ledger
from tests.support.api import C, unique


def extraction_of(accepted, columns):
    where = "receipt = :id AND queue = 'extraction'"
    return ledger.sql(f"SELECT {columns} FROM domain_event_outbox WHERE {where}", id=accepted["receipt"])[0]


def break_payload(accepted):
    id, payload = extraction_of(accepted, "id, payload")
    ledger.sql("UPDATE domain_event_outbox SET payload = '{}' WHERE id = :id", id=id)
    return lambda: ledger.sql("UPDATE domain_event_outbox SET payload = :old WHERE id = :id", id=id, old=payload)


def test_an_event_rolls_back_with_its_transaction(api):
    @transactional
    def change(tx):
        outbox.emit(tx, events.PROFILE_REBUILD_REQUESTED, "rolled-back")
        raise Failure("CHANGED_MY_MIND")

    with pytest.raises(Failure):
        change()
    assert ledger.sql("SELECT id FROM domain_event_outbox WHERE receipt = 'rolled-back'") == []


def test_one_bad_event_fails_alone(api):
    customers = [unique() for _ in range(5)]
    accepted = [api.send(customer, "我是保守型") for customer in customers]
    break_payload(accepted[2])
    assert [type(error) for error in ledger.drain()] == [KeyError]
    assert [len(api.memories(customer)) for customer in customers] == [1, 1, 0, 1, 1]


def test_a_failure_backs_off_dies_after_five_tries_and_can_be_retried(api, customer, stores):
    accepted = api.send(customer, "我是保守型")
    mend = break_payload(accepted)
    for tries in range(1, 5):
        ledger.drain()
        status, counted, wait = extraction_of(
            accepted, "status, tries, TIMESTAMPDIFF(MICROSECOND, NOW(6), due_at) / 1e6"
        )
        assert (status, counted) == ("pending", tries)
        assert wait <= 2**tries
        assert tries < 4 or wait > 8
        ledger.skip_waits()
    shown = stores.run("drain", check=False)
    assert (shown.returncode, "KeyError: 'messages'" in shown.stderr) == (1, True)
    assert extraction_of(accepted, "status, tries, error") == ("dead", 5, "KeyError")
    assert api.get(f"/receipts/{accepted['receipt']}")["status"] == "failed"
    assert api.get("/status")["queues"]["extraction"]["dead"] == 1
    name = f"domain_event_outbox:{extraction_of(accepted, 'id')[0]}"
    assert name in stores.run("outbox").stdout
    mend()
    stores.run("outbox", "retry", name)
    api.finish(accepted)
    assert len(api.memories(customer)) == 1


def test_batches_go_by_weight_and_retries_run_singly():
    tries_and_weights = [(0, 1), (0, 2), (0, 1), (1, 1), (0, 1), (0, 9), (0, 1)]
    due = [outbox.Due(id, 0, tries, weight, None) for id, (tries, weight) in enumerate(tries_and_weights)]
    batches = Handler(events.EXTRACTION_REQUESTED, list, batch=3).batches(due)
    assert [[event.id for event in batch] for batch in batches] == [[0, 1], [2], [3], [4], [5], [6]]


def test_a_worker_that_lost_its_lease_writes_nothing(api, customer):
    (id,) = extraction_of(api.send(customer, "我是保守型"), "id")
    real = handlers()[events.EXTRACTION_REQUESTED.name]

    def overtaken(tx, batch):
        ledger.sql("UPDATE domain_event_outbox SET lease = 'another' WHERE id = :id", id=id)
        return real.handle(tx, batch)

    _, failures = deliver(Handler(real.event, overtaken), [id])
    assert [error.code for _, error in failures] == ["LEASE_LOST"]
    assert api.memories(customer) == []


def test_an_event_without_a_handler_is_left_alone(api):
    transactional(outbox.emit)(outbox.EventType("not.handled", "profile"), "unhandled")
    ledger.drain()
    assert ledger.sql("SELECT status, tries FROM domain_event_outbox WHERE receipt = 'unhandled'") == [("pending", 0)]


def test_a_store_that_is_not_configured_is_skipped_and_caught_up_later(api, customer, configure, stores):
    configure(milvus_url="")
    accepted = api.send(customer, "我是保守型")
    assert [step["status"] for step in api.finish(accepted)["steps"] if step["store"] == "milvus"] == ["skipped"]
    assert api.get("/status")["stores"]["milvus"]["status"] == "not_configured"
    configure(milvus_url=stores.env()["KEEPBOOK_MILVUS_URL"])
    assert [step["status"] for step in api.finish(accepted)["steps"] if step["store"] == "milvus"] == ["done"]


def test_pruning_takes_only_what_is_finished_old_and_not_permanent(api, customer):
    old, permanent, recent = (api.say(customer, "Hello")["id"] for _ in range(3))
    unfinished = api.send(customer, "Hello")["receipt"]
    ledger.sql("UPDATE receipts SET permanent = 1 WHERE id = :id", id=permanent)
    for id in (old, permanent, unfinished):
        ledger.sql("UPDATE receipts SET created_at = '2020-01-01' WHERE id = :id", id=id)
        ledger.sql("UPDATE domain_event_outbox SET due_at = '2020-01-01' WHERE receipt = :id", id=id)
    upkeep.prune()
    api.get(f"/receipts/{old}", expect=404)
    assert all(api.get(f"/receipts/{id}")["steps"] for id in (permanent, recent, unfinished))


def test_status_says_when_no_worker_is_alive(api, customer):
    api.send(customer, "Hello")
    status = api.get("/status")
    assert (status["queues"]["extraction"]["workers"], status["queues"]["extraction"]["backlog"]) == (0, 1)
    assert "No worker is alive on the extraction queue." in status["problems"]


def test_with_mysql_down_the_api_says_503_and_then_recovers(api, customer, outage):
    with outage("mysql"):
        assert api.get(f"{C(customer)}/memories", expect=503)["code"] == "mysql_unavailable"
    api.say(customer, "我是保守型")


@pytest.mark.timeout(60)  # Half of what other statements wait.
def test_with_mysql_frozen_the_api_says_503_too(api, customer, stores):
    mysql = psutil.Process(stores.status()["processes"]["mysql"])
    api.memories(customer)
    mysql.suspend()
    try:
        assert api.get(f"{C(customer)}/memories", expect=503)["code"] == "mysql_unavailable"
    finally:
        mysql.resume()
    api.say(customer, "我是保守型")


def test_a_log_line_has_an_errors_class_but_not_its_text():
    error = ValueError("Duplicate entry '我是保守型'")
    record = logging.LogRecord("tasks", logging.ERROR, "", 0, "failed", (), (ValueError, error, None))
    line = logs.JsonFormatter().format(record)
    assert "ValueError" in line
    assert "保守" not in line
