"""From evidence to versions. The result depends on when things were said, never on the order they arrived in."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from typing import Any

from storage.ledger.memories import Evidence

ON_TIMELINE = ("active", "superseded", "expired")
IN_REVIEW = ("candidate", "verified")
STATUSES = (*ON_TIMELINE, *IN_REVIEW, "rejected", "invalidated")
SUPERSEDED = "superseded"  # Among the details of a note that is still active, and repeats a claim that no longer is.


@dataclass(frozen=True)
class Version:
    evidence: Sequence[Evidence]
    state: dict[str, Any]  # The columns of its memory.


def in_order(evidence: Iterable[Evidence]) -> list[Evidence]:
    return sorted(evidence, key=lambda item: (item.said_at, item.message_id or 0, item.id is None, item.id or 0))


def summary(evidence: Sequence[Evidence]) -> dict[str, Any]:
    """What evidence for one value, in order, adds up to."""
    first, last = evidence[0], evidence[-1]
    return {
        "key": last.key,
        "value": last.value,
        "details": {name: detail for item in evidence for name, detail in item.details.items()},
        "content": max(reversed(evidence), key=lambda item: item.confidence).quote,
        "confidence": max(item.confidence for item in evidence),
        "evidence_count": len(evidence),
        "valid_from": first.said_at,
        "last_said_at": last.said_at,
        "expires_at": last.expires_at,
    }


def _continues(earlier: Evidence, later: Evidence) -> bool:
    return earlier.value == later.value and (earlier.expires_at is None or earlier.expires_at > later.said_at)


def versions(evidence: Iterable[Evidence], now: datetime) -> list[Version]:
    """Cut one key's evidence into versions: a new one starts at each change of value, and after a lapse."""
    runs: list[list[Evidence]] = []
    for item in in_order(evidence):
        if runs and _continues(runs[-1][-1], item):
            runs[-1].append(item)
        else:
            runs.append([item])
    ends = [*(run[0].said_at for run in runs[1:]), None]
    return [
        Version(run, {**summary(run), "version": number, "valid_to": end, "status": _status(run[-1], end, now)})
        for number, (run, end) in enumerate(zip(runs, ends, strict=False), start=1)
    ]


def _status(last: Evidence, replaced_at: datetime | None, now: datetime) -> str:
    if last.expires_at and last.expires_at <= (replaced_at or now):
        return "expired"
    return "superseded" if replaced_at else "active"


def expiry(said_at: datetime, lifetime_days: int | None, due: str | None, zone: tzinfo) -> datetime | None:
    """When a statement stops holding: after its due date, or at the end of its key's lifetime."""
    if due:
        return datetime.combine(date.fromisoformat(due) + timedelta(days=1), time(), zone)
    return said_at + timedelta(days=lifetime_days) if lifetime_days else None
