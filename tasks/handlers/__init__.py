"""The table from event to handler. Each module here lists its subject's `HANDLERS`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from storage.discovery import modules_of
from storage.ledger.engine import Transaction
from storage.ledger.outbox import Due, Event, EventType, Outcome
from storage.settings import settings

Handle = Callable[[Transaction, Sequence[Event]], Sequence[Outcome]]


@dataclass(frozen=True)
class Handler:
    """`handle` gets events, and the transaction that marks them done. It returns an outcome for each.

    A task holds up to `batch` events; one whose payload lists 10 ids counts as 10.
    """

    event: EventType
    handle: Handle
    batch: int = 1

    @property
    def consumer(self) -> str:
        return f"{self.event.queue}:{self.event.name}"

    @property
    def can_run(self) -> bool:
        return self.event.target is None or settings().configured(self.event.target)

    def batches(self, events: Sequence[Due]) -> list[list[Due]]:
        """Group events into tasks, in order. One that has failed before runs alone."""
        batches: list[list[Due]] = []
        room = 0
        for event in events:
            if event.tries or event.weight > room:
                batches.append([])
                room = 0 if event.tries else self.batch
            batches[-1].append(event)
            room -= event.weight
        return batches


def each(handle: Callable[[Transaction, Event], Outcome]) -> Handle:
    return lambda tx, events: [handle(tx, event) for event in events]


@cache
def handlers() -> dict[str, Handler]:
    listed = (handler for module in modules_of(__name__) for handler in module.HANDLERS)
    return {handler.event.name: handler for handler in listed}
