"""Numbers, durations and due dates in normalised text."""

import re
import warnings
from datetime import date

import cn2an
from dateutil.relativedelta import relativedelta
from text_to_num import alpha2digit

_NUMBER = r"(\d+(?:\.\d+)?)"


def with_digits(text: str) -> str:
    with warnings.catch_warnings(action="ignore"):  # cn2an warns about each numeral that is no number.
        return str(alpha2digit(cn2an.transform(text.replace("两", "二"), "cn2an"), "en", 0))


def months(text: str) -> float | None:
    if found := re.search(rf"{_NUMBER} ?(?:年|years?)(半|0\.5)?", text):
        return round(float(found[1]) * 12) + (6 if found[2] else 0)
    found = re.search(rf"{_NUMBER} ?(?:个月|months?)", text)
    return float(found[1]) if found else None


def percent(text: str) -> float | None:
    found = re.search(rf"{_NUMBER} ?(%|percent|个点|成)", text)
    return float(found[1]) * (10 if found[2] == "成" else 1) if found else None


def amount(text: str) -> float | None:
    numbers = re.findall(rf"{_NUMBER}(万|k)?", re.sub(r"(?<=\d),(?=\d{3})|\d+[年月日]", "", text))
    largest = max((float(n) * {"万": 1e4, "k": 1e3}.get(unit, 1) for n, unit in numbers), default=0)
    return largest if largest >= 1000 else None


def due_date(text: str, today: date) -> date | None:
    """The last day of the period that the text names."""
    if re.search("下个?月|next month", text):
        return today + relativedelta(months=1, day=31)
    if found := re.search(r"(?:明年|next year)(?:(1[0-2]|[1-9])月)?", text):
        return today + relativedelta(years=1, month=int(found[1] or 12), day=31)
    return None
