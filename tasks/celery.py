"""The Celery app that `celery -A tasks` finds."""

import logging
import sys
import threading
import time
from typing import Any

from celery import Celery, signals
from kombu.entity import Queue

import beat_schedule
from domain.agents import registry
from storage import logs, warmup
from storage import signals as presence
from storage.errors import NotConfigured
from storage.ledger.outbox import QUEUES
from storage.settings import settings
from tasks import delivery, flower
from tasks.handlers import handlers
from tasks.jobs import jobs

log = logging.getLogger(__name__)


def _configuration() -> dict[str, Any]:
    if not settings().redis_url:
        raise SystemExit(str(NotConfigured("redis")))
    return {
        "broker_url": settings().redis_url,
        # kombu sets no socket timeout, and stops reconnecting after 100 tries.
        "broker_transport_options": {"socket_timeout": 5, "socket_connect_timeout": 2, "socket_keepalive": True},
        "broker_connection_max_retries": None,
        "broker_connection_retry_on_startup": True,
        "broker_channel_error_retry": True,
        "task_queues": [Queue(name, routing_key=name) for name in QUEUES],
        "task_default_queue": "profile",  # An unrouted task would sit unread in `celery`.
        "task_ignore_result": True,
        "task_publish_retry": False,
        # The ledger, not the broker, redelivers. Late acknowledgement only keeps a busy worker from reserving tasks.
        "task_acks_late": True,
        "worker_prefetch_multiplier": 1,
        "worker_cancel_long_running_tasks_on_connection_loss": False,
        "worker_enable_prefetch_count_reduction": False,
        "beat_schedule": beat_schedule.schedule(),
        "beat_scheduler": "celery.beat:Scheduler",  # Keeps no file.
    }


app = Celery("keepbook")
app.add_defaults(_configuration)
if "flower" in sys.argv:  # Flower has no hook, and reads its options before it touches the app.
    flower.secure_defaults()


# Both tasks catch everything: Celery would hand an exception's text to its log and to Flower.
@app.task(name="keepbook.deliver")
def deliver(event_type: str, ids: list[int]) -> None:
    try:
        delivery.deliver(handlers()[event_type], ids)
    except Exception:
        log.exception("%s %s could not be claimed, and will be published again", event_type, ids)


@app.task(name="keepbook.job")
def job(name: str) -> None:
    logs.receipt.set(None)
    try:
        jobs()[name].run()
    except Exception:
        log.exception("job %s failed", name)


@signals.setup_logging.connect
def _log_without_text(**_: Any) -> None:
    logs.configure()


def _queues() -> list[str]:
    return list(app.amqp.queues.consume_from)


def _embeds() -> bool:
    return bool({"agent", "projection"} & set(_queues()))


@signals.worker_init.connect
def _load_handlers(**_: Any) -> None:
    handlers()  # Before the fork, so that children share the modules.
    registry.agents()
    if _embeds():
        warmup.import_libraries()


@signals.worker_process_init.connect
def _warm_up(**_: Any) -> None:
    if _embeds():
        warmup.start()


@signals.heartbeat_sent.connect
def _announce(**_: Any) -> None:
    presence.announce(_queues())


@signals.beat_init.connect
def _announce_beat(**_: Any) -> None:
    def announce() -> None:
        while True:
            presence.announce(["beat"])
            time.sleep(presence.ALIVE_SECONDS / 4)

    threading.Thread(target=announce, daemon=True).start()


@signals.worker_shutdown.connect
def _retire(**_: Any) -> None:
    presence.retire(_queues())
