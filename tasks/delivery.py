"""The one wrapper around every handler: claim, keep the lease, commit with the work, or schedule the next try."""

import logging
import secrets
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from storage import logs
from storage.errors import Postponed, Unavailable, code_of
from storage.ledger import outbox
from storage.ledger.engine import Transaction, transactional
from storage.ledger.outbox import Event
from storage.renewing import renewing
from storage.settings import settings
from tasks.handlers import Handler

log = logging.getLogger(__name__)

Failures = list[tuple[Event, Exception]]


def deliver(handler: Handler, ids: Sequence[int]) -> tuple[int, Failures]:
    """Handle those of the events that are still to do. Returns how many that was, and the ones that did not finish."""
    lease = secrets.token_hex(16)
    events = transactional(outbox.claim)(handler.event, ids, lease, settings().lease_seconds)
    if not events:
        return 0, []
    with renewing(partial(transactional(outbox.renew), handler.event, ids, lease)):
        return len(events), _attempt(handler, events, lease)


@transactional
def _handle(tx: Transaction, handler: Handler, events: Sequence[Event], lease: str) -> None:
    outcomes = dict(zip((event.id for event in events), handler.handle(tx, events), strict=True))
    outbox.finish(tx, handler.event, outcomes, lease, handler.consumer)


def _attempt(handler: Handler, events: Sequence[Event], lease: str) -> Failures:
    logs.receipt.set(events[0].receipt if len(events) == 1 else None)
    try:
        _handle(handler, events, lease)
    except Exception as error:  # noqa: BLE001 - this is the task's edge
        if len(events) > 1 and not isinstance(error, Unavailable):  # One bad event fails alone.
            return [failure for event in events for failure in _attempt(handler, [event], lease)]
        _settle(handler, events, lease, error)
        return [(event, error) for event in events]
    for receipt in dict.fromkeys(event.receipt for event in events):
        logs.receipt.set(receipt)
        log.info("%s is done", handler.event.name)
    return []


def _settle(handler: Handler, events: Sequence[Event], lease: str, error: Exception) -> None:
    ids = [event.id for event in events]
    if isinstance(error, Postponed):
        log.info("%s %s waits: %s", handler.event.name, ids, error.code)
        _insist(lambda: transactional(outbox.postpone)(handler.event, ids, lease, error.code, error.seconds))
    else:
        log.error("%s %s failed on try %d", handler.event.name, ids, events[0].tries, exc_info=error)
        _insist(lambda: transactional(outbox.fail)(handler.event, events[0], lease, code_of(error)))


def _insist(write: Callable[[], None]) -> None:
    """Outwait an outage of the ledger, so that it costs the event no try. Past the lease, the relay takes over."""
    deadline = time.monotonic() + settings().lease_seconds
    while time.monotonic() < deadline:
        with suppress(Unavailable):
            return write()
        time.sleep(0.5)
    return None
