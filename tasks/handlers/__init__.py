"""The table from event to handler. Each module here lists its subject's `HANDLERS`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from storage.discovery import modules_of
from storage.ledger.engine import Transaction
from storage.ledger.outbox import Event, EventType, Outcome
from storage.settings import settings

Handle = Callable[[Transaction, Sequence[Event]], Sequence[Outcome]]


@dataclass(frozen=True)
class Handler:
    """`handle` gets up to `batch` events, and the transaction that marks them done. It returns an outcome for each."""

    event: EventType
    handle: Handle
    batch: int = 1

    @property
    def consumer(self) -> str:
        return f"{self.event.queue}:{self.event.name}"

    @property
    def can_run(self) -> bool:
        return self.event.target is None or settings().configured(self.event.target)

    def batches(self, events: Sequence[tuple[int, int]]) -> list[list[int]]:
        """Group events, given as id and tries, into tasks. One that has failed before runs alone."""
        fresh = [id for id, tries in events if not tries]
        grouped = [fresh[start : start + self.batch] for start in range(0, len(fresh), self.batch)]
        return grouped + [[id] for id, tries in events if tries]


def each(handle: Callable[[Transaction, Event], Outcome]) -> Handle:
    return lambda tx, events: [handle(tx, event) for event in events]


@cache
def handlers() -> dict[str, Handler]:
    listed = (handler for module in modules_of(__name__) for handler in module.HANDLERS)
    return {handler.event.name: handler for handler in listed}
