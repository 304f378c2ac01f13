"""Dates and numbers as people write them. One that can be read in two ways is refused, unless the file settles it."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from dateutil import parser

_DAY_AND_MONTH = re.compile(r"(?<![\d./-])(\d{1,2})[./ -]\s?(\d{1,2})[./ -]\s?(\d{4}|\d{2})(?![\d./-])(?!:)")
_CHINESE_TIME = str.maketrans({"年": "-", "月": "-", "日": " ", "号": " ", "时": "h", "点": "h", "分": "m", "秒": "s"})
_CURRENCY = re.compile(r"^(?:[¥$€£]|CNY|RMB|USD|EUR)\s*|\s*(?:[¥$€£元]|CNY|RMB|USD|EUR)$", re.IGNORECASE)
_SCALES = {"万": 10**4, "亿": 10**8}
_NUMBERS = {
    "point": re.compile(r"[+-]?(?:\d*|[1-9]\d{0,2}(?:[, ']\d{3})+)(?:\.\d+)?"),
    "comma": re.compile(r"[+-]?(?:\d*|[1-9]\d{0,2}(?:[. ']\d{3})+)(?:,\d+)?"),
}
LONGEST = 64


class Unreadable(Exception):
    pass


@dataclass(frozen=True)
class Habits:
    """How a file writes what could be read in two ways. None where nothing says."""

    dates: str | None = None
    decimal: str | None = None


def _text(value: Any) -> str:
    return unicodedata.normalize("NFKC", str(value)[: LONGEST + 1]).replace("’", "'").strip()


def date_order_shown(value: Any) -> str | None:
    """25/03/2024 shows that days come first."""
    found = _DAY_AND_MONTH.search(_text(value))
    if not found or len(found[3]) == 2:
        return None
    return {(True, False): "dmy", (False, True): "mdy"}.get((int(found[1]) > 12, int(found[2]) > 12))


def _year_first(found: re.Match[str], habits: Habits) -> str:
    short_year = len(found[3]) == 2
    order = habits.dates or date_order_shown(found[0]) or ("dmy" if found[1] == found[2] and not short_year else None)
    if order is None or (order == "ymd" and not short_year):
        raise Unreadable(f"{found[0]} is ambiguous. Give --dates dmy, mdy or ymd, or write dates as 2024-03-25.")
    parts = dict(zip(order, found.groups(), strict=True))
    year = int(parts["y"]) + (2000 if short_year else 0)
    return f"{datetime(year, int(parts['m']), int(parts['d']), tzinfo=UTC):%Y-%m-%d}"


def _zone(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:
        raise Unreadable(f"The time zone {name} is ambiguous. Write its offset, as in +08:00.")
    return offset


def _spelled_out(text: str, habits: Habits) -> datetime:
    text = re.sub(r"([上下])午(.*)", lambda m: f" {m[2]} {'AM' if m[1] == '上' else 'PM'}", text)
    text = re.sub(r"(?:UTC|GMT)(?=[+-])", "", text.translate(_CHINESE_TIME))  # dateutil takes UTC+8 for -08:00.
    text = _DAY_AND_MONTH.sub(lambda found: _year_first(found, habits), text)
    # dateutil fills what is missing from a default, so a date is whole only if two defaults give the same.
    readings = {parser.parse(text, default=datetime(y, m, m), tzinfos=_zone) for y, m in ((2000, 1), (2004, 3))}  # noqa: DTZ001
    if len(readings) > 1:
        raise Unreadable("Lacks its year, month or day.")
    return readings.pop()


def time(value: Any, habits: Habits) -> str:
    """In ISO 8601."""
    text = _text(value)
    with suppress(ValueError, ArithmeticError):  # dateutil computes with decimals, which have errors of their own.
        if re.fullmatch(r"\d{9,10}(\.\d+)?|\d{13}(\.0)?", text):
            return datetime.fromtimestamp(float(text) / (1000 if float(text) > 1e11 else 1), UTC).isoformat()
        if re.fullmatch(r"\d{1,7}([.,]\d+)?", text):
            raise Unreadable(f"{text} may be a spreadsheet's day number. Format the column as dates, and save again.")
        with suppress(ValueError):
            return datetime.fromisoformat(text).isoformat()
        if not re.fullmatch(r"(?!(19|20)\d\d[01])\d+", text):
            return _spelled_out(text, habits).isoformat()
    raise Unreadable("Not a date. Write it as 2024-03-25 14:30.")


def _readings(text: str) -> dict[str, Decimal]:
    marks = {"point": (r"[, ']", "."), "comma": (r"[. ']", ",")}
    return {
        name: Decimal(re.sub(grouping, "", text).replace(mark, "."))
        for name, (grouping, mark) in marks.items()
        if _NUMBERS[name].fullmatch(text) and text.strip("+-")
    }


def decimal_mark_shown(value: Any) -> str | None:
    """12,5 and 1.234,00 show a decimal comma."""
    found = re.search(r"\d[\d.,' ]*\d", _text(value)) if isinstance(value, str) else None
    readings = _readings(found[0]) if found else {}
    return next(iter(readings)) if len(readings) == 1 else None


def number(value: Any, habits: Habits) -> Decimal:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return Decimal(str(value))
    text = _text(value)
    if scientific := re.fullmatch(r"\d(?:[.,](\d+))?e([+-]?\d\d?)", text, re.IGNORECASE):
        if int(scientific[2]) > 10:
            raise Unreadable(f"{text} has lost digits in a spreadsheet. Format the column as numbers, and save again.")
        return Decimal(text.replace(",", "."))
    readings = _readings(text) if len(text) <= LONGEST else {}
    if habits.decimal in readings:
        return readings[habits.decimal]
    if not readings or habits.decimal:
        raise Unreadable(f"Not a number{f' with a decimal {habits.decimal}' if readings else ''}.")
    if len(set(readings.values())) > 1:
        raise Unreadable(f"{text} is ambiguous. Give --decimal point or --decimal comma.")
    return readings.popitem()[1]


def money(value: Any, habits: Habits) -> Decimal:
    if not isinstance(value, str):
        return number(value, habits)
    text = _CURRENCY.sub("", _text(value))
    scale = _SCALES.get(text[-1:], 1)
    return number(text[:-1] if scale > 1 else text, habits) * scale


def percent(value: Any, habits: Habits) -> float:
    marked = _text(value).endswith("%")
    share = number(_text(value)[:-1] if marked else value, habits)
    if 0 < share < 1 and not marked:
        raise Unreadable(f"{share} is ambiguous. Write {share}% or {float(share * 100):g}%.")
    return float(share)


def months(value: Any, habits: Habits) -> int:
    unit = re.search(r"个?月$|months?$|(年|years?)$", _text(value), re.IGNORECASE)
    count = number(_text(value)[: unit.start()] if unit else value, habits) * (12 if unit and unit[1] else 1)
    if count != int(count):
        raise Unreadable("Not a whole number of months.")
    return int(count)
