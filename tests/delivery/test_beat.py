import pytest
from celery.contrib.testing.worker import start_worker

from storage import cache
from storage.ledger.outbox import QUEUES
from tasks.celery import app
from tests.support import ledger
from tests.support.waiting import eventually


@pytest.mark.filterwarnings("ignore:You're running the worker with superuser privileges")
def test_a_worker_runs_what_beat_schedules(api, customer):
    receipt = api.say(customer, "Hello")["id"]
    ledger.sql("UPDATE domain_event_outbox SET due_at = '2020-01-01' WHERE receipt = :id", id=receipt)
    entry = app.conf.beat_schedule["prune"]
    with start_worker(app, perform_ping_check=False, shutdown_timeout=60, queues=[entry["options"]["queue"]]):
        app.send_task(entry["task"], entry["args"], **entry["options"])
        eventually(lambda: not api.get(f"/receipts/{receipt}")["steps"])
    with cache.connection() as redis:
        redis.flushall()


def test_every_job_goes_to_a_queue_that_workers_serve(stores):
    assert {entry["options"]["queue"] for entry in app.conf.beat_schedule.values()} <= set(QUEUES)
