"""Counts that start again each minute, shared through Redis."""

import time
from contextlib import suppress

from storage.cache import connection
from storage.errors import Unavailable


def count_this_minute(name: str) -> int:
    """Add one, and return the total. Without Redis nothing is counted: an outage must not lock callers out."""
    key = f"rate:{name}:{int(time.time() // 60)}"
    with suppress(Unavailable), connection() as client:
        pipeline = client.pipeline(transaction=False)
        pipeline.incr(key)
        pipeline.expire(key, 120)
        return int(pipeline.execute()[0])
    return 0
