"""The report of failures by action, and of the recoveries that worked. It holds counts and fixed words only."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from domain.access import guard, policy
from domain.access.callers import Caller
from domain.steps import circuits
from storage import clock
from storage.ledger import steps
from storage.ledger.engine import Reader, reading
from storage.ledger.steps import Tally


@dataclass(frozen=True)
class Recovery:
    recovery: str
    tried: int
    worked: int


@dataclass(frozen=True)
class Error:
    error: str
    count: int
    share: float
    recoveries: list[Recovery]  # The one that worked most often comes first.


@dataclass(frozen=True)
class ActionReport:
    action: str
    hosted: bool
    steps: int
    failures: int
    circuit_open: bool
    errors: list[Error]


def _recoveries(tallies: Sequence[Tally]) -> list[Recovery]:
    tried: Counter[str] = Counter()
    worked: Counter[str] = Counter()
    for tally in tallies:
        if tally.recovery:
            tried[tally.recovery] += tally.count
            worked[tally.recovery] += tally.count if tally.recovered else 0
    return [Recovery(name, tried[name], count) for name, count in worked.most_common()]


def _errors(tallies: Sequence[Tally], total: int) -> list[Error]:
    counts: Counter[str] = Counter()
    for tally in tallies:
        if tally.error:
            counts[tally.error] += tally.count
    return [
        Error(error, count, round(count / total, 4), _recoveries([t for t in tallies if t.error == error]))
        for error, count in counts.most_common()
    ]


@reading
def by_action(db: Reader, caller: Caller, hours: float = 24, agent: str | None = None) -> list[ActionReport]:
    guard.require(db, caller, policy.READ_STEPS)
    grouped = defaultdict(list)
    for tally in steps.tallies(db, clock.now() - timedelta(hours=hours), agent):
        grouped[tally.action, tally.hosted].append(tally)
    reports = []
    for (action, hosted), tallies in grouped.items():
        errors = _errors(tallies, total := sum(tally.count for tally in tallies))
        is_open = bool(errors) and circuits.is_open(db, action, hosted)
        reports.append(ActionReport(action, hosted, total, sum(error.count for error in errors), is_open, errors))
    return sorted(reports, key=lambda report: (-report.failures, report.action))
