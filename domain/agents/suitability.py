"""Which products may be put before a customer, and in what order. No prompt has a say in it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from dateutil.relativedelta import relativedelta

from domain.business.rules import RISK_LEVELS, highest_risk
from domain.text import normalize
from domain.vocabulary.model import Vocabulary
from domain.vocabulary.patterns import any_of
from storage.ledger.business import Product

RISK, HORIZON, LIQUIDITY = "preference:risk_level", "preference:horizon", "preference:liquidity"
CASH_NEED = "constraint:cash_need"
SHORT_MONTHS = 12
WANTED_RISK = {"low": "R1", "medium": "R3", "high": "R5"}


@dataclass(frozen=True)
class Wishes:
    values: Mapping[str, Any]  # By memory key.
    cash_needed_on: date | None
    held: Collection[str]
    question: str  # Normalized.
    asked_about: Collection[str]  # The classes and sectors that it names, as memory keys.
    ruled_out: Collection[str]  # The products that it excludes, as codes.

    def interest_in(self, product: Product) -> int:
        """2 when the question names the product, 1 when it names its kind."""
        if any(normalize(name) in self.question for name in (product.code, product.name)):
            return 2
        return int(any(tag in self.asked_about for tag in tags(product)))

    def stances(self, product: Product) -> dict[str, Any]:
        return {key: self.values[key] for key in tags(product) if key in self.values}


def tags(product: Product) -> list[str]:
    sector = [f"preference:sector:{product.sector}"] if product.sector else []
    return [f"preference:product:{product.product_class}", *sector]


def words_for(vocabulary: Vocabulary, key: str) -> list[str]:
    """What people call the class or sector of a key."""
    entry = vocabulary.entries.get(key)
    return entry.parts.get(key.rpartition(":")[2], []) if entry else []


def names_for(vocabulary: Vocabulary, product: Product) -> list[str]:
    kinds = (word for tag in tags(product) for word in words_for(vocabulary, tag))
    return [normalize(product.code), normalize(product.name), *kinds]


def _locked_too_long(product: Product, wishes: Wishes, today: date) -> bool:
    horizon = SHORT_MONTHS if wishes.values.get(HORIZON) == "short" else wishes.values.get(HORIZON)
    if isinstance(horizon, int | float) and product.lockup_months > horizon:
        return True
    free_on = today + relativedelta(months=product.lockup_months)
    return bool(product.lockup_months and wishes.cash_needed_on and free_on > wishes.cash_needed_on)


def obstacle(product: Product, investor_type: str, wishes: Wishes, today: date) -> str | None:
    """Why the product may not be recommended, if it may not."""
    if product.withdrawn:
        return "withdrawn"
    if product.risk_level > highest_risk(investor_type):
        return "above_level"
    if product.code in wishes.ruled_out or "avoid" in wishes.stances(product).values():
        return "avoided"
    return "locked" if _locked_too_long(product, wishes, today) else None


def unmet(products: Sequence[Product], investor_type: str, wishes: Wishes, today: date) -> list[str]:
    """The obstacles to what the question asks about, when none of it may be recommended."""
    interest = [wishes.interest_in(product) for product in products]
    most = max(interest, default=0)
    asked = [product for product, degree in zip(products, interest, strict=True) if most and degree == most]
    found = {obstacle(product, investor_type, wishes, today) for product in asked}
    return [] if None in found else sorted(filter(None, found))


def allowed(products: Iterable[Product], investor_type: str, wishes: Wishes, today: date) -> list[Product]:
    """Best first: what they ask about, like, can reach if they must, and do not hold, nearest to the risk they want."""
    ceiling = highest_risk(investor_type)
    wanted = RISK_LEVELS.index(min(WANTED_RISK.get(wishes.values.get(RISK, ""), ceiling), ceiling))

    def order(product: Product) -> tuple[int, int, bool, bool, int, str]:
        locked = wishes.values.get(LIQUIDITY) == "high" and product.lockup_months > 0
        distance = abs(RISK_LEVELS.index(product.risk_level) - wanted)
        liking = len(wishes.stances(product))
        return -wishes.interest_in(product), -liking, locked, product.code in wishes.held, distance, product.code

    return sorted((p for p in products if not obstacle(p, investor_type, wishes, today)), key=order)


def names_anything_else(
    text: str, offered: Collection[str], catalogue: Sequence[Product], avoided: Sequence[str]
) -> bool:
    """Whether a text names a product that is not `offered`, or one of the words for what the customer avoids."""
    plain = normalize(text)
    fine = {normalize(name) for p in catalogue if p.code in offered for name in (p.code, p.name)}
    others = {normalize(name) for p in catalogue if p.code not in offered for name in (p.code, p.name)} | {*avoided}
    # The longest name wins, so "Bond Fund" may be offered while "Bond Fund Plus" is not.
    present = any_of(name for name in fine | others if name and name in plain)
    return any(match[0] not in fine for match in present.finditer(plain))
