"""Reading one field's value from the words after its label. The words are in `labels.plain` form."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

LARGEST = Decimal(10) ** 13


@dataclass(frozen=True, slots=True)
class Value:
    """What `words[start:end]` say. With a `doubt`, the value may be None."""

    value: str | None
    start: int
    end: int
    doubt: str | None = None


KINDS = {
    "subscription": re.compile(r"申购|认购|买入|购买|(?<![a-z])(?:subscri(?:be|ption)s?|purchase|buy)(?![a-z])"),
    "redemption": re.compile(r"赎回|卖出|(?<![a-z])(?:redeem|redemptions?|sell)(?![a-z])"),
}
_TICKED = re.compile(r"(?:[☑☒✓✔√■●]|[\[(] ?[x√✓] ?[\])]) ?([^\s□☐○\[(]+)")


def kinds_in(words: str) -> list[Value]:
    return [Value(kind, *match.span()) for kind, pattern in KINDS.items() if (match := pattern.search(words))]


def kind(words: str, label: str = "") -> list[Value]:
    if ticked := list(_TICKED.finditer(words)):
        return [Value(found.value, *tick.span()) for tick in ticked for found in kinds_in(tick[1])]
    found = kinds_in(words)
    return [Value(None, 0, len(words), "unticked")] if len(found) > 1 or re.search("[□☐]", words) else found


_EXPONENT = re.compile(r"\d(?:[.,]\d+)?e\+?\d+")
_CODE = re.compile(r"(?=[a-z0-9._-]*\d)[a-z0-9]+(?:[._-][a-z0-9]+)*|[a-z]+(?:[._-][a-z]+)+")
_CODE_IN_NAME = re.compile(r"(?<=\()[a-z]{0,3}\d{4,6}(?=\))|(?<![a-z\d.¥$-])\d{6}(?![a-z\d-]|\.\d| ?[元万份])")
_ACCOUNT = re.compile(r"\d{4}(?: \d{4})+(?: \d{1,3}(?!\S))?(?![\w/-])|(?=[a-z0-9-]*\d)[a-z0-9]+(?:-[a-z0-9]+)*")
# A code that a spreadsheet has formatted as a number.
_AS_NUMBER = re.compile(r"(?:(\d{1,3}(?:[,. ']\d{3})+)|(\d+)[.,]0{1,2})(?![\w.,]| \d)")


def _from_spreadsheet(words: str) -> Value | None:
    if match := _EXPONENT.match(words):
        return Value(None, *match.span(), "rounded")
    if match := _AS_NUMBER.match(words):
        digits = re.sub(r"\D", "", match[1] or match[2])
        return Value(digits, *match.span(), "leading_zeros" if len(digits) < 6 else None)
    return None


def product(words: str, label: str = "") -> list[Value]:
    if changed := _from_spreadsheet(words):
        return [changed]
    match = _CODE.match(words) or _CODE_IN_NAME.search(words) or re.fullmatch("[a-z]{2,12}", words)
    if not match or len(match[0]) > 64:
        return []
    short = match[0].isdecimal() and len(match[0]) < 6
    return [Value(match[0], *match.span(), "leading_zeros" if short else None)]


def codes_in(words: str) -> list[Value]:
    return [Value(match[0], *match.span()) for match in _CODE_IN_NAME.finditer(words)]


def account(words: str, label: str = "") -> list[Value]:
    if changed := _from_spreadsheet(words):
        return [changed]
    match = _ACCOUNT.match(words)
    if not match or not 3 <= len(match[0]) <= 64 or re.match(r" \d|\*|\.\d|,\d{3}(?!\d)", words[match.end() :]):
        return []
    return [Value(match[0].replace(" ", ""), *match.span())]


_DIGITS = "零〇一二两三四五六七八九壹贰叁参肆伍陆柒捌玖"
_SCALES = {"千": 3, "万": 4, "十万": 5, "百万": 6, "千万": 7, "亿": 8, "w": 4, "k": 3, "thousand": 3, "million": 6}
_FOREIGN = re.compile(r"[$€£]|美[元金]|港[元币]|欧元|日元|英镑|(?<![a-z])(?:usd|hkd|eur|jpy|gbp|sgd|dollars?)(?![a-z])")
_QUANTITY = re.compile(
    r"(?:(?:人民币|rmb|cny|usd|hkd|eur|us\$|hk\$|[¥$€£]|\(?[大小]写\)?:?) ?){0,3}"
    r"(?:(?P<figures>\d+(?:[.,']\d+| \d{3}(?!\d))*)(?P<exponent>e\+?\d{1,2})?"
    rf" ?(?P<scale>{'|'.join(sorted(_SCALES, key=len, reverse=True))})?"
    rf"|(?P<han>[{_DIGITS}十拾][{_DIGITS}十百千拾佰仟万亿点]*))"
    rf"(?: ?(?P<unit>美元|港元|[元圆块份]|yuan|rmb|cny|usd|hkd|eur|shares|units|[¥$€£]))?"
    rf"(?:零?(?P<tenths>[{_DIGITS}])角)?(?:零?(?P<cents>[{_DIGITS}])分)?[整正]?"
)
# More of the number follows than was understood, or it is a guess or a range.
_UNFINISHED = re.compile(
    rf"[a-z\d{_DIGITS}十百千万亿%]|[.,]\w*\d| ?(?:[-~至到] ?\d|左右|以[上下内]|多|余|\d|(?:m|bn|billion)\b)"
)
_MIXED = re.compile(r"(?:\d+[亿万千]){2,3}元?|\d+[亿万]\d{4}元?")


def _figures(text: str, scaled: bool) -> Decimal | None:
    """A number with any separators, if they can be told apart."""
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", text) and not scaled:
        return None
    for group, point in ((",", "."), (" ", "."), ("'", "."), (".", ","), (" ", ",")):
        g, p = re.escape(group), re.escape(point)
        if re.fullmatch(rf"(?:[1-9]\d{{0,2}}(?:{g}\d{{3}})+|\d+)(?:{p}\d{'+' if point == '.' else '{1,2}'})?", text):
            return Decimal(text.replace(group, "").replace(point, "."))
    return None


def _han(text: str | None) -> Decimal | None:
    import cn2an

    with suppress(ValueError, KeyError, IndexError):
        return Decimal(str(cn2an.cn2an(text.replace("参", "叁").replace("〇", "零"), "smart"))) if text else Decimal(0)
    return None


def _quantity(match: re.Match[str], label: str) -> Value:
    in_label = re.search(r"(千万|百万|万|亿|千)(?:[元份]|\))|(thousand|million)", label)
    scale = match["scale"] or (in_label and not match["unit"] and (in_label[1] or in_label[2]))
    if match["han"]:
        whole, tenths, cents = (_han(match[part]) for part in ("han", "tenths", "cents"))
        number = None if whole is None else whole + (tenths or Decimal(0)) / 10 + (cents or Decimal(0)) / 100
        scale = None if re.search("[万亿]", match["han"]) else scale
    else:
        number = _figures(match["figures"], bool(scale or match["exponent"]))
    if number is None:
        return Value(None, *match.span(), "unreadable" if match["han"] else "ambiguous_number")
    number = number.scaleb((_SCALES[scale] if scale else 0) + int((match["exponent"] or "e0")[1:]))
    if not 0 < number < LARGEST or number != round(number, 2):
        return Value(None, *match.span(), "out_of_range" if number else "zero")
    doubt = "rounded" if match["exponent"] else "foreign_currency" if _FOREIGN.search(match[0] + " " + label) else None
    return Value(f"{number:.2f}", *match.span(), doubt)


def quantity(words: str, label: str = "") -> list[Value]:
    """The amount or shares that the words begin with, and the same said again: `壹佰万元整 (¥1,000,000.00)`."""
    if (mixed := _MIXED.fullmatch(words)) and (number := _han(mixed[0].rstrip("元"))) and number < LARGEST:
        return [Value(f"{number:.2f}", *mixed.span())]
    first = _QUANTITY.match(words)
    if not first or (not first["unit"] and _UNFINISHED.match(words, first.end())):
        return []
    if re.match(" ?(?:左右|以[上下内]|[-~至到] ?\\d)", words[first.end() :]):
        return []
    gap = re.match(r"[ \t,;(]*(?:即 ?)?", words[first.end() :])
    second = _QUANTITY.match(words, first.end() + (gap.end() if gap else 0))
    said_again = second and bool(second["han"]) != bool(first["han"]) and (second["unit"] or not second["han"])
    return [_quantity(match, label) for match in (first, second if said_again else None) if match]


def quantities_in(words: str) -> list[tuple[str, Value]]:
    """The amounts and shares in a sentence: numbers with a unit or a scale."""
    words = _CODE_IN_NAME.sub(lambda code: " " * len(code[0]), words)
    found = (match for match in _QUANTITY.finditer(words) if match["unit"] or match["scale"])
    return [(unit_of(match[0]) or "amount", _quantity(match, "")) for match in found]


def unit_of(words: str) -> str | None:
    return "shares" if re.search("份|shares|units", words) else "amount" if re.search("[元圆¥]", words) else None


def currency(words: str, label: str = "") -> list[Value]:
    return [Value(None, *match.span(), "foreign_currency")] if (match := _FOREIGN.match(words)) else []


_HAN_NUMBER = "[〇○零一二三四五六七八九十]"
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<m>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th)?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DATES = [
    re.compile(pattern + r"(?!\d)")
    for pattern in (
        r"(?P<y>\d{4}) ?[-/.年] ?(?P<m>\d\d?) ?[-/.月] ?(?P<d>\d\d?)(?: ?[日号])?",
        r"(?P<y>(?:19|20)\d\d)(?P<m>\d\d)(?P<d>\d\d)",
        rf"(?P<y>{_HAN_NUMBER}{{4}})年(?P<m>{_HAN_NUMBER}{{1,2}})月(?P<d>{_HAN_NUMBER}{{1,3}})[日号]",
        rf"{_WEEKDAY}{_DAY}[ /-]?(?:of )?{_MONTH}[ ,/-]*(?P<y>\d{{4}}|\d\d)",
        rf"{_WEEKDAY}{_MONTH}[ /-]?{_DAY}[ ,/-]+(?P<y>\d{{4}})",
        r"(?P<y>\d\d)年(?P<m>\d\d?)月(?P<d>\d\d?)[日号]",
    )
]
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)(?!\d)")
_SERIAL = re.compile(r"[45]\d{4}(?:\.\d+)?")  # A spreadsheet's day number, from 2009 to 2064.


def _part(text: str) -> int:
    if text in _MONTHS:
        return _MONTHS.index(text) + 1
    return int(text) if text.isdecimal() else int(_han(text.replace("○", "零")) or 0)


def _day(year: int, month: int, day: int) -> str | None:
    with suppress(ValueError):
        return date(year + 2000 * (year < 100), month, day).isoformat() if year < 100 or 1990 < year < 2100 else None
    return None


def day(words: str, label: str = "") -> list[Value]:
    if match := next(filter(None, (pattern.match(words) for pattern in _DATES)), None):
        found = _day(*(_part(match[part]) for part in "ymd"))
        return [Value(found, *match.span(), None if found else "no_such_date")]
    if match := _YEAR_LAST.match(words):
        a, b, c = map(int, match.groups())
        readings = {_day(c, a, b), _day(c, b, a), _day(a, b, c) if len(match[3]) == 2 else None} - {None}
        if len(readings) == 1:
            return [Value(readings.pop(), *match.span())]
        return [Value(None, *match.span(), "ambiguous_date" if readings else "no_such_date")]
    if match := _SERIAL.fullmatch(words):
        return [Value((date(1899, 12, 30) + timedelta(int(words[:5]))).isoformat(), *match.span())]
    return []


READERS = {
    "kind": kind,
    "product": product,
    "account": account,
    "amount": quantity,
    "shares": quantity,
    "date": day,
    "currency": currency,
}
