"""What the API's processes count. None of it names a customer."""

from prometheus_client import Counter, Histogram

LATENCY = Histogram(
    "keepbook_request_seconds",
    "Time to answer a request",
    ["method", "route", "status"],
    buckets=(0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 60),
)
RECALL_CACHE = Counter("keepbook_recall_cache", "Recalls, by whether the cache had the answer", ["result"])
DEGRADED = Counter("keepbook_degraded_recalls", "Recalls answered without a part", ["missing"])
