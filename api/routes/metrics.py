"""Prometheus metrics."""

import os
import threading
import time
from collections.abc import Iterator
from typing import Any

from cachetools import TTLCache, cached
from flask import Response, g, request
from prometheus_client import CONTENT_TYPE_LATEST, REGISTRY, CollectorRegistry, generate_latest, multiprocess
from prometheus_client.core import GaugeMetricFamily

from api.blueprint import PublicRoutes
from domain.delivery import health
from storage.metrics import LATENCY

routes = PublicRoutes("metrics", "Prometheus metrics")

QUEUE_GAUGES = {
    "workers": ("keepbook_workers", "Live workers"),
    "backlog": ("keepbook_backlog_events", "Events still to do"),
    "oldest_age": ("keepbook_backlog_age_seconds", "Age of the oldest event still to do"),
    "dead": ("keepbook_dead_events", "Events that ran out of tries"),
}


@routes.before_app_request
def _start_clock() -> None:
    g.started = time.perf_counter()


@routes.after_app_request
def _observe(response: Response) -> Response:
    if request.url_rule and "started" in g:
        LATENCY.labels(request.method, request.url_rule.rule, response.status_code).observe(
            time.perf_counter() - g.started
        )
    return response


@cached(TTLCache(1, 2), lock=threading.Lock())  # The route needs no key, so it must not cost a query each time.
def _health() -> dict[str, Any]:
    return health.snapshot()


def _gauge(name: str, about: str, label: str, values: dict[str, Any]) -> GaugeMetricFamily:
    gauge = GaugeMetricFamily(name, about, labels=[label])
    for key, value in values.items():
        if value is not None:
            gauge.add_metric([key], value)
    return gauge


class HealthCollector:
    def collect(self) -> Iterator[GaugeMetricFamily]:
        report = _health()
        up = {name: {"up": 1, "down": 0}.get(store["status"]) for name, store in report["stores"].items()}
        yield _gauge("keepbook_store_up", "Whether a configured store answers", "store", up)
        yield GaugeMetricFamily("keepbook_relays", "Live relays", value=report["relays"] or 0)
        for field, (name, about) in QUEUE_GAUGES.items():
            yield _gauge(name, about, "queue", {queue: state[field] for queue, state in report["queues"].items()})


@routes.get("/metrics")
@routes.doc(security=[], responses={200: {"description": "Prometheus's text format"}})
def read_metrics() -> Response:
    """Latency, cache hits, degraded recalls, stores, backlog and dead events."""
    registry = CollectorRegistry()
    registry.register(HealthCollector())
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:  # Under gunicorn, each process counts in a file there.
        multiprocess.MultiProcessCollector(registry)
    else:
        registry.register(REGISTRY)
    return Response(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)
