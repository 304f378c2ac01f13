"""Suitability, and how trades add up to a holding."""

from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal

from storage.ledger.business import Assessment, Holding, Product, Trade

INVESTOR_TYPES = ("C1", "C2", "C3", "C4", "C5")
RISK_LEVELS = ("R1", "R2", "R3", "R4", "R5")
SIDES = ("buy", "sell")


def highest_risk(investor_type: str) -> str:
    """C3 may buy up to R3."""
    return RISK_LEVELS[INVESTOR_TYPES.index(investor_type)]


def investor_type(assessment: Assessment | None, at: datetime) -> str | None:
    return assessment.investor_type if assessment and assessment.expires_at > at else None


def verdict(assessment: Assessment | None, product: Product | None, at: datetime) -> str:
    """`suitable`, or the reason why not."""
    if product is None:
        return "unknown_product"
    if assessment is None:
        return "not_assessed"
    if assessment.expires_at <= at:
        return "assessment_expired"
    return "suitable" if product.risk_level <= highest_risk(assessment.investor_type) else "risk_too_high"


def holding_after(trades: Iterable[Trade], start: Holding | None = None) -> Holding:
    """Trades in one product, by when they happened, purchases first. A sale at a gain leaves nothing, not a debt."""
    amount, bought_at = (start.amount, start.last_bought_at) if start else (Decimal(0), None)
    ordered = sorted(trades, key=lambda trade: (trade.occurred_at, trade.side))
    for trade in ordered:
        if trade.side == "buy":
            amount, bought_at = amount + trade.amount, trade.occurred_at
        else:
            amount = max(amount - trade.amount, Decimal(0))
    return Holding(ordered[-1].product, amount, bought_at, ordered[-1].occurred_at)
