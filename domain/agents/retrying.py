"""Whether a run is tried again after a failure, and when."""

from dataclasses import dataclass

from storage import clock
from storage.errors import Postponed, code_of
from storage.ledger.runs import Run
from storage.models import language
from storage.settings.agents import agent_settings

MAX_TRIES = 3
SHORTEST_WAIT_SECONDS, LONGEST_WAIT_SECONDS = 2, 30


@dataclass(frozen=True)
class Retry:
    seconds: float
    tries: int  # Those that count as spent.


def after(error: Exception, run: Run) -> Retry | None:
    """What follows a failed try, for the run as it was before that try. None ends the run.

    An outage spends no try, as with events. But somebody waits for this answer, so that holds only for a while.
    """
    age, spent = (clock.now() - run.created_at).total_seconds(), run.tries
    if isinstance(error, Postponed) and age < agent_settings().agent_patience_seconds:
        return Retry(min(max(SHORTEST_WAIT_SECONDS, age / 2), LONGEST_WAIT_SECONDS), spent)
    passing = isinstance(error, Postponed) or code_of(error) == language.CUT_OFF
    return Retry(2 ** (spent + 1), spent + 1) if passing and spent + 1 < MAX_TRIES else None
