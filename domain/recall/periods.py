"""The days that a query is about: 2024年3月, 三月中旬, 上个月, last June, 25 May 2023."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache

from dateutil.relativedelta import relativedelta

MOST_PERIODS = 8

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(_MONTHS.split(), 1)}
_MONTH = "|".join([*_MONTHS.split(), "sept", *_MONTH_NUMBERS])
_COUNTS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_N = r"(?<![\d.])(?:\d{1,3}|[一二两三四五六七八九十]{1,3})"
_YEAR = r"(?<![\w.$¥])(?:19|20)\d\d(?!\d)"
_HAN_YEAR = (
    r"(?:(?P<year>(?<!\d)(?:19|20)?\d\d|[一二][九〇零][〇零一二三四五六七八九]{2}) ?年|(?P<shift>今|去|前|明)年)"
)
_IN_YEAR = rf"(?:,? ?(?:of |in )?(?P<year>{_YEAR})| (?:of )?(?P<shift>this|last) year)?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_UNIT = "(?P<unit>day|week|month|quarter|year)"
_HAN_UNIT = "个?(?P<unit>天|周|星期|礼拜|月|季度|年)"

# Each word's first and last day of the month.
_PARTS = {
    **dict.fromkeys(("上旬", "初", "early", "beginning", "start"), (1, 10)),
    **dict.fromkeys(("中旬", "mid", "middle"), (11, 20)),
    **dict.fromkeys(("下旬", "底", "末", "late", "end", "last week"), (21, 31)),
    **{"first week": (1, 7), "second week": (8, 14), "third week": (15, 21)},
}
_PART = f"(?P<part>{'|'.join(_PARTS)})"
# Each word's first month, and how many it spans.
_SEASONS = {
    **dict.fromkeys(("春天", "春季", "spring"), (3, 3)),
    **dict.fromkeys(("夏天", "夏季", "summer"), (6, 3)),
    **dict.fromkeys(("秋天", "秋季", "autumn", "fall"), (9, 3)),
    **dict.fromkeys(("冬天", "冬季", "winter"), (12, 3)),
    **{"上半年": (1, 6), "下半年": (7, 6), "年初": (1, 2), "年底": (11, 2), "年末": (11, 2)},
    **{name: (3 * n + 1, 3) for n, han in enumerate("一二三四") for name in (f"{han}季度", f"q{n + 1}")},
}
_SEASON = f"(?P<season>{'|'.join(_SEASONS)})"
_SHIFTS = {"今": 0, "本": 0, "这": 0, "this": 0, "today": 0, "明": 1, "前": -2, "上上": -2}  # Any other word: one back.
_UNITS = {"天": "day", "周": "week", "星期": "week", "礼拜": "week", "月": "month", "季度": "quarter", "年": "year"}
_STEPS = {
    "day": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "month": relativedelta(months=1),
    "quarter": relativedelta(months=3),
    "year": relativedelta(years=1),
}

_UNTIL = re.compile(r" ?(?:[到至~–—-]|(?:to|until|through)\b) ?")
_BARE_END = re.compile(rf"({_N}月)({_N}[日号])([到至~–—-])({_N}[日号])")  # 1月28日至31日

Found = dict[str, str]


@dataclass(frozen=True)
class Period:
    first: date
    last: date
    yearly: bool = False  # No year was given, so it stands for the same days of any year.

    def within(self, years: Iterable[int]) -> list["Period"]:
        if not self.yearly:
            return [self]
        shifts = (relativedelta(years=year - self.first.year) for year in years if date.min.year < year < date.max.year)
        return [Period(self.first + shift, self.last + shift) for shift in shifts]


def _number(text: str) -> int:
    if text.isdecimal():
        return int(text)
    if text.isascii():
        return _COUNTS.index(text) if text in _COUNTS else _MONTH_NUMBERS.get(text[:3], 1)  # "a week ago"
    import cn2an

    return int(cn2an.cn2an(text, "normal"))


def _span(first: date, step: relativedelta, yearly: bool = False) -> Period:
    return Period(first, first + step - timedelta(1), yearly)


def _narrowed(month: Period, found: Found) -> Period:
    if "day" in found:
        day = month.first.replace(day=_number(found["day"]))
        return Period(day, day, month.yearly)
    first, last = _PARTS.get(found.get("part", ""), (1, 31))
    return Period(month.first + relativedelta(day=first), month.first + relativedelta(day=last), month.yearly)


def _named(found: Found, today: date) -> Period:
    """A day, month, season or year of the calendar."""
    month, months = (_number(found["month"]), 1) if "month" in found else _SEASONS.get(found.get("season", ""), (1, 12))
    year = 2000  # Any leap year, so that 29 February is a date.
    if "year" in found:
        year = number if (number := _number(found["year"])) > 99 else 2000 + number
    elif "shift" in found:
        year = today.year + _SHIFTS.get(found["shift"], -1)
    elif found.get("which") == "last":  # The latest one that is over.
        year = today.year - (month + months > today.month) - (month + months > today.month + 12)
    elif "which" in found:
        year = today.year
    yearly = not found.keys() & {"year", "shift", "which"}
    whole = _span(date(year, month, 1), relativedelta(months=months), yearly)
    return _narrowed(whole, found) if months == 1 else whole


def _unit(found: Found) -> str:
    unit = found.get("unit", "day")
    return _UNITS.get(unit, unit)


def _relative(found: Found, today: date) -> Period:
    """The calendar's day, week, month, quarter or year, so many back from today's."""
    unit = _unit(found)
    day = today + _STEPS[unit] * (-_number(found["count"]) if "count" in found else _SHIFTS.get(found["shift"], -1))
    starts = {
        "day": day,
        "week": day - timedelta(day.weekday()),
        "month": day.replace(day=1),
        "quarter": date(day.year, day.month - (day.month - 1) % 3, 1),
        "year": date(day.year, 1, 1),
    }
    whole = _span(starts[unit], _STEPS[unit])
    if unit == "week" and "weekday" in found:
        return _span(whole.first + timedelta(min("一二三四五六日天".index(found["weekday"]), 6)), _STEPS["day"])
    return _narrowed(whole, found) if unit == "month" else whole


def _recent(found: Found, today: date) -> Period:
    return Period(today - _STEPS[_unit(found)] * _number(found.get("count", "1")), today)


@cache
def _forms() -> list[tuple[re.Pattern[str], Callable[[Found, date], Period]]]:
    """The more specific first, since each takes its words out of the query."""
    count = rf"(?P<count>\d{{1,3}}|a|{'|'.join(_COUNTS)})"
    in_month = rf"份?(?: ?(?P<day>{_N}) ?[日号]|的?{_PART})?"
    lead = r"(?:in|on|of|during|since|around|from|to|until|by|before|after|between|and)"
    forms = [
        (r"(?<!\d)(?P<year>(?:19|20)\d\d)[-/.](?P<month>\d\d?)(?:[-/.](?P<day>\d\d?))?(?!\d)", _named),
        (rf"{_HAN_YEAR}?的? ?(?P<month>{_N}) ?月{in_month}", _named),
        (rf"\b{_DAY} (?:of )?(?P<month>{_MONTH})\b{_IN_YEAR}", _named),
        (rf"\b(?P<month>{_MONTH})\.? (?:the )?{_DAY}{_IN_YEAR}", _named),
        (rf"\b{_PART}(?: of |[ -])(?:(?P<which>last|this) )?(?P<month>{_MONTH})\b{_IN_YEAR}", _named),
        (rf"\b(?P<which>last|this) (?:(?P<month>{_MONTH})|{_SEASON})\b", _named),
        # May, March, spring and fall are also verbs, and June is a name, so they need a year or a preposition.
        (rf"\b(?:(?P<month>{_MONTH})|{_SEASON}),? (?:of )?(?P<year>{_YEAR})", _named),
        (rf"\b(?:(?P<month>{_MONTH})|{_SEASON}) (?:of )?(?P<shift>this|last) year\b", _named),
        (rf"\b{lead} (?:the )?(?:(?P<month>{_MONTH})|{_SEASON})\b(?!'){_IN_YEAR}", _named),
        (r"\b(?P<month>january|february|july|september|october|november|december)\b", _named),
        (rf"{_HAN_YEAR}的?第?{_SEASON}", _named),
        (r"第?(?P<season>[上下]半年|[一二三四]季度)", _named),
        (rf"(?:最近|过去|近)的?(?P<count>{_N}){_HAN_UNIT}", _recent),
        (rf"\b(?:past|(?<=the )last|last(?= \w+ \w+s\b)) (?:{count} )?{_UNIT}s?\b", _recent),
        (rf"(?P<count>{_N}){_HAN_UNIT}[以之]?前", _relative),
        (rf"\b{count} {_UNIT}s? ago\b", _relative),
        (
            rf"(?<![晚早马网线加以])(?P<shift>上上|上|本|这)(?!个?[天年]){_HAN_UNIT}(?:{in_month})(?P<weekday>[一二三四五六日天])?",
            _relative,
        ),
        (r"(?<![之以提目])(?P<shift>今|昨|前)[天日晚早]", _relative),
        (rf"\b(?P<shift>last|this|previous) {_UNIT}(?:end)?\b", _relative),
        (r"\b(?P<shift>today|yesterday|last night)\b", _relative),
        (rf"{_HAN_YEAR}(?<!\D\d\d年)(?<!^\d\d年)", _named),  # 30年 is a length of time.
        (rf"\b{lead} (?P<year>{_YEAR})", _named),
    ]
    return [(re.compile(pattern, re.ASCII), read) for pattern, read in forms]


def _through(start: Period, end: Period) -> Period:
    """From one period to another. Where only one of them has a year, it serves both."""
    if end.yearly:
        end = next(own for own in end.within([start.first.year, start.first.year + 1]) if own.last >= start.first)
    elif start.yearly:
        start = next(own for own in start.within([end.last.year, end.last.year - 1]) if own.first <= end.last)
    return Period(min(start.first, end.first), max(start.last, end.last), start.yearly)


def _joins(between: str, second: str) -> bool:
    """In "from May to July", the preposition is part of the second period's words."""
    return bool(_UNTIL.fullmatch(between) if between.strip() else _UNTIL.match(second))


def find_periods(query: str, today: date) -> list[Period]:
    """The periods in a normalized query."""
    found: list[tuple[int, int, Period]] = []
    rest = query = _BARE_END.sub(r"\1\2\3\1\4", query)
    for pattern, read in _forms():
        for match in list(pattern.finditer(rest))[: MOST_PERIODS - len(found)]:
            with suppress(ValueError, OverflowError):  # 13月 and 30 February are no dates.
                found.append((*match.span(), read({k: text for k, text in match.groupdict().items() if text}, today)))
                rest = rest[: match.start()] + " " * len(match[0]) + rest[match.end() :]
    periods: list[Period] = []
    last_end = 0
    for start, end, period in sorted(found, key=lambda item: item[0]):
        if periods and _joins(query[last_end:start], query[start:end]):
            with suppress(StopIteration):  # At the calendar's very ends.
                period = _through(periods.pop(), period)
        periods.append(period)
        last_end = end
    return periods
