"""Numbers, durations, shares and sums of money in normalised text."""

import re
from contextlib import suppress
from decimal import Decimal

from text_to_num import alpha2digit

_N = r"(?<![\d.])(\d{1,15}(?:\.\d{1,4})?)"
_RANGE = r"(?: ?(?:-|~|到|至|to|or|and) ?\d{1,3})?"
_DIGIT = "一二两三四五六七八九"
_CHINESE = re.compile(
    rf"(?:[{_DIGIT}十]|\d+(?:\.\d+)? ?(?=[十百千万亿]))(?:[{_DIGIT}零〇十百千万亿]|点(?=[{_DIGIT}])|\d(?![\d个月年]))*"
)
_ROUGHLY = re.compile(rf"(?<![{_DIGIT}零〇])([{_DIGIT}])[{_DIGIT}](?![{_DIGIT}零〇])")  # 三五年 is three to five years.
_SCALES = {"k": 1e3, "thousand": 1e3, "grand": 1e3, "w": 1e4, "m": 1e6, "mil": 1e6, "million": 1e6}
_SCALED = re.compile(rf"{_N} ?({'|'.join(_SCALES)})(?![a-z码])")
_IDIOMS = [
    (re.compile(said), meant)
    for said, meant in {
        r"(?<=\d),(?=\d{3})": "",
        "十年八年": "八年",
        r"([一两三])年[两三五]年": r"\1年",
        r"(?<!from )(?<![从\d.])(\d{1,2})%? ?(?:到|至|-|to) ?\d{1,2}%": r"\1%",
        "俩": "两个",
        "十来(?=[年万])": "十",
        "[十]几(?=[年万个])": "十",
        "四分之一": "25%",
        "五分之一": "20%",
        "十分之一": "10%",
        "(?:一个?|1个)季度": "3个月",
        "仨": "三个",
        r"百分之([^\W之]{1,6}?)(?![\d.零一二两三四五六七八九十百点])": r"\1%",
        "一半|(?:(?<=lose )|(?<=losing ))half": "50%",
        r"\bhalf a million": "500000",
        r"\b(?:a )?quarter of a million": "250000",
        r"\bhalf a year": "6 months",
        r"\ba dozen\b": "12",
        r"\ba couple(?: of)?\b": "2",
        r"\ba (?=hundred|thousand|million)": "one ",
        r"\b(?:a|one|the next) decade": "10 years",
        r"\b(?:a|the next) (?=year|month|week)": "1 ",
        r"\ba fifth": "20%",
        r"\ba tenth": "10%",
        r"(?:(?<=lose )|(?<=losing ))a quarter": "25%",
    }.items()
]
_YEARS = re.compile(
    rf"{_N}{_RANGE}( and a half)?[ +多来个-]{{0,2}}(?:年|years?|yrs?)(?! old|级|期的)(半| and a half)?"
    r"(?:(?:零|又| and | )?(\d\d?) ?(?:个月|months?))?"
)
_MONTHS = re.compile(rf"{_N}{_RANGE}[ -]?(?:个多?月|months?(?! old))")
_SHARE = re.compile(rf"{_N} ?(?:%|per ?cent|pct|个百分点|个点|(成)(半|\d)?)")
_MONEY = re.compile(
    rf"([$£€¥] ?)?{_N}(?![\d.]| ?(?:[年月日号%岁个天周/-]|years?|months?|days?))( ?[元块]| dollars| pounds| euros)?"
)
_CALENDAR_YEAR = re.compile(
    r"(?:(?<=\bin )|(?<=\bby )|(?<=[a-z]{3} ))20\d\d\b(?! (?:dollars|pounds|euros|by|in|next|for))"
)


def _chinese(numeral: re.Match[str]) -> str:
    import cn2an  # Takes a while to import, and most messages hold no numeral.

    with suppress(ValueError, KeyError, IndexError):  # Not every run of numerals is a number: 万一, 一五一十.
        if len(numeral[0]) <= 20:
            return _spelled(cn2an.cn2an(_ROUGHLY.sub(r"\1", numeral[0]).replace(" ", ""), "smart"))
    return numeral[0]


def _spelled(number: float) -> str:
    return f"{Decimal(str(round(number, 4))).normalize():f}"


def _scaled(number: re.Match[str]) -> str:
    return _spelled(float(number[1]) * _SCALES[number[2]])


def with_digits(text: str) -> str:
    for said, meant in _IDIOMS:
        text = said.sub(meant, text)
    text = alpha2digit(_SCALED.sub(_scaled, _CHINESE.sub(_chinese, text)), "en", 0)
    return re.sub(r"(\d) decades", r"\g<1>0 years", _SCALED.sub(_scaled, text))


def months(digits: str) -> float | None:
    """The one duration in the text. A range counts as its lower end."""
    years = [found for found in _YEARS.finditer(digits) if float(found[1]) <= 100]
    lengths = [round(float(y[1]) * 12) + (6 if y[2] or y[3] else 0) + int(y[4] or 0) for y in years]
    rest = _YEARS.sub(" ", digits)
    lengths += [round(float(found[1])) for found in _MONTHS.finditer(rest)] + [6] * len(
        re.findall("(?<![上下])半年", rest)
    )
    return lengths[0] if len(lengths) == 1 or (lengths and re.search("[到至-]|1年半载", digits)) else None


def percent(digits: str) -> float | None:
    """The one share in the text: 10%, ten per cent, 十个点, 两成."""
    shares = list(_SHARE.finditer(digits))
    if len(shares) != 1:
        return None
    number, tenths, more = shares[0].groups()
    return float(number) * 10 + (5 if more == "半" else int(more or 0)) if tenths else float(number)


def amount(digits: str) -> float | None:
    """The first sum of money: any number with a currency, and others from 1,000."""
    sums = _MONEY.finditer(_CALENDAR_YEAR.sub(" ", digits))
    return next((float(found[2]) for found in sums if found[1] or found[3] or float(found[2]) >= 1000), None)
