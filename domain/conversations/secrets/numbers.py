"""Card, ID and bank numbers, which are known by their own digits."""

import re

from domain.conversations.secrets.shapes import Span

_UUID = re.compile(r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", re.I)
_LONG_NUMBER = re.compile(
    r"(?<![\d.a-z])(?:\d{4}(?P<gap>[ .-]{1,2})\d{4}(?P=gap)\d{4}(?P=gap)\d{4}(?!(?P=gap)?\d{3})"
    r"|\d{15,19}x?|\d(?:[ -]?\d){12,18}(?:[ -]?x)?)(?!\d)|(?<=[a-z])[3-6]\d{15}(?:\d{3})?(?!\d)",
    re.I,
)
_SELF_EVIDENT = re.compile(
    r"(?<![\d-])\d{3}-\d{2}-\d{4}(?![\d-])"  # A US social security number.
    r"|(?<![A-Za-z\d])[A-Z]{2}\d\d(?: [A-Z\d]{4}|[A-Z]{4})(?: ?\d{4}){2,5}(?: ?\d{1,3})?(?![A-Za-z\d])"  # An IBAN.
)
_BIRTH_IN_ID = re.compile(r"\d{6}(?:19|20)\d\d[01]\d[0-3]\d\d{3}[\dx]", re.I)


def _passes_luhn(digits: str) -> bool:
    doubled = (sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(reversed(digits)))
    return sum(doubled) % 10 == 0


def _is_card_or_id(number: str) -> bool:
    digits = re.sub("[ .-]", "", number)
    if _BIRTH_IN_ID.fullmatch(digits):
        return True
    digits = digits.rstrip("xX")
    # A mistyped card number is still nearly all of one, and not every UnionPay card has a check digit.
    looks_like_card = len(digits) in (16, 19) and digits[0] in "3456"
    # One number in ten passes the check by chance. Those that start like a timestamp or a date are no bank's card.
    return looks_like_card or (len(digits) >= 15 and not digits.startswith(("1", "202")) and _passes_luhn(digits))


def _is_ssn_or_iban(number: str) -> bool:
    plain = number.replace(" ", "")
    return "-" in plain or int("".join(str(int(c, 36)) for c in plain[4:] + plain[:4])) % 97 == 1


def spans(text: str) -> list[Span]:
    without_uuids = _UUID.sub(lambda found: "_" * len(found[0]), text)  # One in 800 has digits that pass for a card's.
    cards = [match.span() for match in _LONG_NUMBER.finditer(without_uuids) if _is_card_or_id(match[0])]
    return cards + [match.span() for match in _SELF_EVIDENT.finditer(text) if _is_ssn_or_iban(match[0])]
