"""Moves due events from the outboxes to the queues. Any number of relays may run: `python -m tasks.relay`."""

import logging
import signal
import threading
import time
from datetime import timedelta

from domain.delivery import health
from storage import logs, signals
from storage.errors import Unavailable
from storage.ledger import outbox
from storage.ledger.engine import Transaction, reading, transactional
from tasks import broker
from tasks.handlers import Handler, handlers

log = logging.getLogger("tasks.relay")

POLL_SECONDS = 1.0
FROM_THE_START = -1
# The backlog stays in the ledger. Short queues let events gather into full batches, and make Redis cheap to lose.
QUEUE_DEPTH = 4
TASKS_A_TURN = 2


@transactional
def _publish(tx: Transaction, handler: Handler, tasks: int, after: int) -> int | None:
    """Publish up to `tasks` batches, from the customers past `after`. A worker's claim waits for this commit.

    Customers take turns, so that one's backlog holds up nobody else. Returns where the next turn starts, or None when
    nothing is left.
    """
    limit = tasks * handler.batch
    due = outbox.lock_due(tx, handler.event, after, limit)
    batches = handler.batches(due)[:tasks]
    taken = [event for batch in batches for event in batch]
    if taken:
        overdue_at = due[0].now + timedelta(seconds=outbox.OVERDUE_SECONDS)
        outbox.mark_published(tx, handler.event, [event.id for event in taken], overdue_at)
        for batch in batches:
            broker.publish(handler.event, [event.id for event in batch], overdue_at)
    if len(due) == limit or len(taken) < len(due):
        return taken[-1].customer_id
    return None if after == FROM_THE_START else FROM_THE_START


class Relay:
    def __init__(self) -> None:
        # Event types that may have due rows, in the order of their turns, each with the last customer served.
        self._waiting: dict[str, int] = {}
        self._next_poll = 0.0
        self._pause = 0.0
        self._said: set[str] = set()

    def run(self, stop: threading.Event) -> None:
        while not stop.is_set():
            try:
                self._step()
            except Unavailable as error:
                self._say_once(f"{error.store} is down; events wait")
                stop.wait(0.5)
        signals.retire(["relay"])

    def _step(self) -> None:
        if time.monotonic() >= self._next_poll:
            self._poll()
        published = [self._take_turn(name) for name in list(self._waiting)]
        # While a queue is full, look again soon; if it stays full, less and less often.
        self._pause = 0.0 if any(published) else min(max(2 * self._pause, 0.004), 0.25)
        self._note(signals.await_wake(self._pause if self._waiting else self._next_poll - time.monotonic()))

    def _poll(self) -> None:
        transactional(outbox.recover)(broker.heads())
        self._note(reading(outbox.due_types)())
        signals.announce(["relay"])
        health.take_sample()
        self._said = {message for message in self._said if "is down" not in message}
        self._next_poll = time.monotonic() + POLL_SECONDS

    def _note(self, event_types: list[str]) -> None:
        for handler in filter(None, map(handlers().get, event_types)):
            if handler.can_run:
                self._waiting.setdefault(handler.event.name, FROM_THE_START)
            else:
                self._say_once(f"{handler.event.target} is not configured; its events stay pending")

    def _take_turn(self, event_type: str) -> bool:
        handler = handlers()[event_type]
        room = min(QUEUE_DEPTH - broker.depth(handler.event.queue), TASKS_A_TURN)
        if room <= 0:
            return False
        after = _publish(handler, room, self._waiting.pop(event_type))
        if after is not None:
            self._waiting[event_type] = after
        return True

    def _say_once(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            log.warning(message)


def main() -> None:
    logs.configure()
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    Relay().run(stop)


if __name__ == "__main__":
    main()
