"""What beat runs. Each module here lists its subject's `JOBS`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from storage.discovery import modules_of
from storage.ledger.outbox import Queue


@dataclass(frozen=True)
class Job:
    """Beat has no leader lock, so a job must do no harm when it runs twice, or twice at once."""

    name: str
    run: Callable[[], object]
    every_seconds: float
    queue: Queue


@cache
def jobs() -> dict[str, Job]:
    return {job.name: job for module in modules_of(__name__) for job in module.JOBS}
