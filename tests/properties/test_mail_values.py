from datetime import date
from decimal import Decimal

import cn2an
from hypothesis import given
from hypothesis import strategies as st

from domain.mail.reading import labels, values
from tests.support.seeded import seeded
from tests.support.texts import full_width, jumbles

CENTS = st.integers(1, 10**14) | st.builds(lambda n, zeros: n * 10**zeros, st.integers(1, 9999), st.integers(0, 10))
DAYS = st.dates(date(1991, 1, 1), date(2099, 12, 31))


def in_capitals(amount):
    """As on a cheque: 壹万零伍元叁角."""
    whole, tenths, cents = int(amount), int(amount * 10) % 10, int(amount * 100) % 10
    parts = [cn2an.an2cn(n, "up") + unit for n, unit in ((tenths, "角"), (cents, "分")) if n]
    return cn2an.an2cn(whole, "up") + "元" + ("".join(parts) or "整")


AMOUNT_SPELLINGS = [
    "{:.2f}".format,
    "¥{:,.2f}".format,
    "人民币 {:,.2f} 元".format,
    lambda amount: full_width(f"{amount:,.2f}"),
    lambda amount: f"{amount:,.2f}".replace(",", " "),
    lambda amount: f"{amount:,.2f}".translate(str.maketrans(",.", ".,")),
    lambda amount: f"{amount / 10_000:f}万元",
    in_capitals,
    lambda amount: f"{in_capitals(amount)} (¥{amount:,.2f})",
]
DAY_SPELLINGS = [
    *(f"{{:{form}}}".format for form in ["%F", "%Y/%m/%d", "%Y%m%d", "%d %B %Y", "%b %d, %Y", "%A, %d %b %Y"]),
    "{0.year}年{0.month}月{0.day}日".format,
    lambda day: f"{cn2an.an2cn(day.year, 'direct')}年{cn2an.an2cn(day.month)}月{cn2an.an2cn(day.day)}日",
]


def read(reader, text):
    return {(found.value, found.doubt) for found in reader(labels.plain(text))}


@seeded(500)
@given(CENTS, st.sampled_from(AMOUNT_SPELLINGS))
def test_an_amount_is_read_back_however_it_is_spelled(cents, spelled):
    amount = Decimal(cents) / 100
    assert read(values.quantity, spelled(amount)) == {(f"{amount:.2f}", None)}


@seeded(200)
@given(DAYS, st.sampled_from(DAY_SPELLINGS))
def test_a_day_is_read_back_however_it_is_spelled(day, spelled):
    assert read(values.day, spelled(day)) == {(day.isoformat(), None)}


@seeded(150)
@given(DAYS, st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y"]))
def test_day_and_month_are_never_guessed(day, form):
    certain = day.day > 12 or day.day == day.month
    assert read(values.day, f"{day:{form}}") == {(day.isoformat(), None) if certain else (None, "ambiguous_date")}


@seeded(400)
@given(jumbles(*"零〇一两十百千万亿点壹拾元角分年月日¥'-/e٣", "e99", "000", "9" * 30, "mar", "million", longest=8))
def test_any_words_give_a_value_or_a_doubt_within_them(text):
    words = labels.plain(text)
    found = [value for reader in values.READERS.values() for value in reader(words)]
    for value in [*found, *(value for _, value in values.quantities_in(words))]:
        assert 0 <= value.start < value.end <= len(words)
        assert value.value or value.doubt
    assert all(0 < Decimal(amount.value) < values.LARGEST for amount in values.quantity(words) if amount.value)
