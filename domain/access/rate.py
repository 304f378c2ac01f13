"""How many requests a key may make."""

from domain.access.callers import Caller
from domain.errors import TooMany
from storage.counters import count_this_minute
from storage.settings import settings


def admit(caller: Caller) -> None:
    limits = {"application": settings().application_requests_a_minute, "staff": settings().staff_requests_a_minute}
    limit = limits.get(caller.kind, settings().public_requests_a_minute)
    if limit and count_this_minute(str(caller.key_id or caller.identity)) > limit:
        raise TooMany("rate_limited", f"This key may make {limit} requests a minute. Try again in the next one.")
