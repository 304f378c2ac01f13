"""What raises an alert."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, tzinfo
from typing import Any

from dateutil.relativedelta import relativedelta

from domain.business.rules import highest_risk
from storage.ledger.business import Assessment, Holding
from storage.ledger.risk import Cause, Statement

PREFERENCE, CLASS, SECTOR, CASH_NEED = KEYS = (
    "preference:risk_level",
    "preference:product:",
    "preference:sector:",
    "constraint:cash_need",
)
AT_ODDS = {"low": ("C3", "C4", "C5"), "medium": ("C1", "C5"), "high": ("C1", "C2", "C3")}


@dataclass(frozen=True)
class Position:
    """All that the rules know about one customer."""

    assessment: Assessment | None
    holdings: Sequence[Holding]
    said: Mapping[str, Statement]
    now: datetime
    zone: tzinfo
    largest_share: float


@dataclass(frozen=True)
class Finding:
    rule: str
    subject: str
    severity: str
    evidence: list[dict[str, Any]]
    memory_id: int | None = None

    @property
    def cause(self) -> Cause:
        return self.rule, self.subject, self.memory_id


def _holding(held: Holding, **more: object) -> dict[str, Any]:
    cited = {"type": "holding", "id": held.product, "name": held.product, "amount": float(held.amount)}
    if p := held.listing:
        cited |= {"name": p.name, "class": p.product_class, "sector": p.sector, "risk_level": p.risk_level}
    return cited | more


def _assessment(taken: Assessment, zone: tzinfo) -> dict[str, Any]:
    taken_on, expires_on = (time.astimezone(zone).date().isoformat() for time in (taken.occurred_at, taken.expires_at))
    cited = {"type": "assessment", "id": taken.ref, "investor_type": taken.investor_type}
    return cited | {"taken_on": taken_on, "expires_on": expires_on}


def _above_level(p: Position) -> Iterator[Finding]:
    """An expired assessment still gives the last known level."""
    for held in p.holdings:
        if p.assessment and held.listing and held.listing.risk_level > highest_risk(p.assessment.investor_type):
            yield Finding(
                "holding_above_level", held.product, "high", [_holding(held), _assessment(p.assessment, p.zone)]
            )


def _not_assessed(p: Position) -> Iterator[Finding]:
    if p.assessment and p.assessment.expires_at <= p.now:
        severity = "medium" if p.holdings else "low"
        yield Finding("assessment_expired", p.assessment.ref, severity, [_assessment(p.assessment, p.zone)])
    elif p.assessment is None and p.holdings:
        yield Finding("assessment_missing", "", "medium", [_holding(held) for held in p.holdings[:10]])


def _preference_mismatch(p: Position) -> Iterator[Finding]:
    said = p.said.get(PREFERENCE)
    if said and p.assessment and p.assessment.investor_type in AT_ODDS.get(str(said.value), ()):
        cited = [_assessment(p.assessment, p.zone)]
        yield Finding("preference_mismatch", p.assessment.investor_type, "medium", cited, said.id)


def _avoided(p: Position) -> Iterator[Finding]:
    for held in p.holdings:
        keys = (CLASS + held.listing.product_class, SECTOR + (held.listing.sector or "")) if held.listing else ()
        if avoided := [p.said[key] for key in keys if key in p.said and p.said[key].value == "avoid"]:
            yield Finding("avoided_holding", held.product, "medium", [_holding(held)], avoided[0].id)


def _unlocks(held: Holding, zone: tzinfo) -> date:
    """Counted from the last purchase, since holdings are not kept by lot."""
    if not (held.listing and held.listing.lockup_months and held.last_bought_at):
        return date.min
    return held.last_bought_at.astimezone(zone).date() + relativedelta(months=held.listing.lockup_months)


def _locked_up(p: Position) -> Iterator[Finding]:
    if (need := p.said.get(CASH_NEED)) is None:
        return
    # A need without a date may fall due at any time.
    due = date.fromisoformat(need.details["date"]) if "date" in need.details else p.now.astimezone(p.zone).date()
    locked = [(held, until) for held in p.holdings if (until := _unlocks(held, p.zone)) > due]
    free = sum(held.amount for held in p.holdings) - sum(held.amount for held, _ in locked)
    severity = "low" if isinstance(need.value, int | float) and free >= need.value else "high"
    for held, until in locked:
        cited = [_holding(held, locked_until=until.isoformat())]
        yield Finding("cash_need_in_lockup", held.product, severity, cited, need.id)


def _concentrated(p: Position) -> Iterator[Finding]:
    """Having everything in a deposit or another R1 product is no risk."""
    total = sum(held.amount for held in p.holdings)
    for held in p.holdings:
        share = float(held.amount / total)
        if share > p.largest_share and not (held.listing and held.listing.risk_level == "R1"):
            yield Finding("concentration", held.product, "low", [_holding(held, share=round(share, 4))])


_RULES = (_above_level, _not_assessed, _preference_mismatch, _avoided, _locked_up, _concentrated)


def findings(position: Position) -> list[Finding]:
    return [finding for rule in _RULES for finding in rule(position)]
