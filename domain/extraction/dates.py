"""The date by which something is due, from text whose numbers are in digits."""

import re
from datetime import date

from dateutil.relativedelta import SU, relativedelta

_MONTH_NAMES = "jan(?:uary)? feb(?:ruary)? mar(?:ch)? apr(?:il)? may june? july? aug(?:ust)? sep(?:t|tember)?"
_MONTH_NAMES += " oct(?:ober)? nov(?:ember)? dec(?:ember)?"
# The last month of each named part of a year.
_PARTS = {rf"\b{name}\b(?! (?:need|have|want|be)\b)": month for month, name in enumerate(_MONTH_NAMES.split(), 1)} | {
    "春节|过年|年前(?<![\\d今明后]年前)": 2,
    "年初|early next year|第?1季度|q1": 3,
    "春天|开春|spring": 5,
    "上半年|年中|第?2季度|q2": 6,
    "夏天|暑假|summer": 8,
    "开学|第?3季度|q3": 9,
    "国庆": 10,
    "秋天|autumn|(?:the|this|next) fall": 11,
    "年底|年末|年内|下半年|冬天|第?4季度|q4|end of (?:the|this) year|year end|christmas|winter": 12,
}
_YEARS_AHEAD = {"大后年": 3, "后年|year after next": 2, "明年|来年|next year": 1, "今年|this year": 0}
_SOON = {
    "下下个?月": relativedelta(months=2, day=31),
    "下个?月|next month": relativedelta(months=1, day=31),
    "这个?月|本月|(?<!\\d)月[底末]|this month|end of the month": relativedelta(day=31),
    "下个?(?:周|星期|礼拜)|next (?:week|[a-z]+day)": relativedelta(weeks=1, weekday=SU),
    "[这本]个?(?:周|星期|礼拜)|this week": relativedelta(weekday=SU),
    "后天|day after tomorrow": relativedelta(days=2),
    "明天|tomorrow": relativedelta(days=1),
    "半年(?<![上下]半年)": relativedelta(months=6),
    "下个?季度|next quarter": relativedelta(months=3, day=31),
}
_UNITS = {"年": "years", "月": "months", "周": "weeks", "星期": "weeks", "天": "days"}
_FROM_NOW = re.compile(
    r"(?<!\d)(\d\d?) ?个?(年|月|周|星期|天)(?<!\d月)(半)?[之以]?[后内]|[过再](\d\d?)个?(年|月|周|星期|天)"
    r"|(?:in|within) (?:about |around |roughly |the next )?(\d\d?) (year|month|week|day)"
    r"|(\d\d?) (year|month|week)s? from now"
)
_YEAR = re.compile(
    r"(?<![\d$£€¥])(20\d\d)(?=年|[-/]\d)|(?:\bin|\bby|before|around|of|[a-z]{3}(?<!need)|\dth) (20\d\d)\b"
)
_MONTH = re.compile(r"(?<!\d)(1[0-2]|0?[1-9]) ?月|20\d\d[-/](1[0-2]|0?[1-9])(?!\d)")
_DAY = re.compile(
    r"(?<!\d)(\d\d?)(?:[日号]|st\b|nd\b|rd\b|th\b)|20\d\d[-/]\d\d?[-/](\d\d?)"
    rf"|\b(?:{'|'.join(_MONTH_NAMES.split())}) (\d\d?)\b|\b(\d\d?) (?:{'|'.join(_MONTH_NAMES.split())})\b"
)


def _number(pattern: re.Pattern[str], text: str) -> int | None:
    found = pattern.search(text)
    return int(next(filter(None, found.groups()))) if found else None


def _from_now(text: str, today: date) -> date | None:
    if not (found := _FROM_NOW.search(text)):
        return None
    count, unit, *half = filter(None, found.groups())
    return today + relativedelta(**{_UNITS.get(unit, f"{unit}s"): int(count)}) + relativedelta(months=6 * len(half))  # type: ignore[arg-type]


def _in_calendar(text: str, today: date) -> date | None:
    ahead = next((years for words, years in _YEARS_AHEAD.items() if re.search(words, text)), None)
    year = _number(_YEAR, text) or (None if ahead is None else today.year + ahead)
    month = _number(_MONTH, text) or next((m for words, m in _PARTS.items() if re.search(words, text)), None)
    if not (year or month):
        return None
    named = relativedelta(year=year, month=month or 12, day=_number(_DAY, text) or 31)
    this_one = today + named
    passed = this_one < today or (month == today.month and "next " in text)
    return today + relativedelta(years=1) + named if passed and not year else this_one


def due_date(text: str, today: date) -> date | None:
    """The last day of the period that the text names. A month without a year is the next one of that name."""
    if found := _from_now(text, today):
        return found
    for words, step in _SOON.items():
        if re.search(words, text):
            day = _number(_DAY, text) if step.day else None
            return today + step + relativedelta(day=day or None)
    return _in_calendar(text, today)


def names_past_year(text: str, today: date) -> bool:
    years = re.findall(r"(?<=\bin )(?:19|20)\d\d\b|(?<!\d)(?:19|20)\d\d(?=年(?!起|开始|以来))", text)
    return any(int(year) < today.year for year in years)
