"""Delivery in the foreground, without the broker."""

from collections.abc import Iterator
from dataclasses import dataclass

from storage.ledger import outbox
from storage.ledger.engine import reading, transactional
from tasks.delivery import Failures, deliver
from tasks.handlers import handlers

PAGE = 500


@dataclass(frozen=True)
class Delivered:
    event_type: str
    count: int
    failures: Failures


def drain() -> Iterator[Delivered]:
    """Handle every event that is due, and those that they cause. None is tried twice."""
    transactional(outbox.recover)(dict.fromkeys(outbox.QUEUES))
    reached = {name: 0 for name, handler in handlers().items() if handler.can_run}
    progressed = True
    while progressed:
        progressed = False
        for name, after in reached.items():
            handler = handlers()[name]
            if waiting := reading(outbox.waiting)(handler.event, after, PAGE):
                progressed, reached[name] = True, waiting[-1].id
                for batch in handler.batches(waiting):
                    yield Delivered(name, *deliver(handler, [event.id for event in batch]))
