import csv
import math
from contextlib import suppress
from datetime import datetime
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepbook.importing import values
from keepbook.importing.records import SEPARATORS
from keepbook.importing.report import Report
from keepbook.importing.source import Source
from keepbook.importing.tables import CUSTOMER, Column, Table, verbatim
from keepbook.importing.values import Habits, Unreadable
from tests.support.seeded import seeded
from tests.support.texts import jumbles

TABLE = Table(CUSTOMER, Column("content", "text 内容", verbatim, required=True, whole=True))
HABITS = st.builds(Habits, st.sampled_from([None, "dmy", "mdy", "ymd"]), st.sampled_from([None, "point", "comma"]))
MINUTES = st.datetimes(datetime(1950, 1, 1), datetime(2099, 1, 1)).map(  # noqa: DTZ001
    lambda time: time.replace(second=0, microsecond=0)
)
TIME_FORMS = [
    *(("%Y-%m-%d %H:%M", None), ("%Y/%m/%d %H:%M:%S", None), ("%Y.%m.%d %H:%M", None), ("%Y%m%d%H%M%S", None)),
    *(("%Y年%m月%d日 %H时%M分", None), ("%d %B %Y %H:%M", None), ("%b %d, %Y %I:%M %p", None)),
    *(("%d/%m/%Y %H:%M", "dmy"), ("%d.%m.%Y %H:%M", "dmy"), ("%m/%d/%Y %I:%M %p", "mdy")),
]
MARKS = [(",", "."), ("", "."), ("'", "."), (" ", "."), (".", ","), ("", ","), ("\u00a0", ",")]
WORDS = jumbles(*SEPARATORS, '"', "\r\n", "None", "{}", "你好", longest=6).filter(
    lambda text: text and "\0" not in text
)


@seeded(100)
@given(
    rows=st.lists(st.tuples(st.from_regex(r"c[0-9]{1,4}", fullmatch=True), WORDS), min_size=1, max_size=5),
    separator=st.sampled_from(SEPARATORS),
    header=st.sampled_from([("customer_id", "content"), ("Customer ID", "TEXT"), ("客户编号", "内容")]),
    above=st.sampled_from([[], [["Export of 5 March"], []]]),
    ending=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig"]),
)
def test_a_table_is_read_back_however_it_was_saved(tmp_path, rows, separator, header, above, ending, encoding):
    path = tmp_path / "table.csv"
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.writer(file, delimiter=separator, lineterminator=ending, quoting=csv.QUOTE_ALL)
        writer.writerows([*above, header, *rows, ("", "")])
    assert [(row["customer_id"], row["content"]) for _, row in TABLE.rows(Source(path), Report(), dict)] == rows


@seeded(250)
@given(MINUTES, st.sampled_from(TIME_FORMS))
def test_a_time_is_read_back_and_its_order_is_never_guessed(time, spelling):
    form, order = spelling
    assert values.time(f"{time:{form}}", Habits(dates=order)) == time.isoformat()
    with suppress(Unreadable):
        assert values.time(f"{time:{form}}", Habits()) == time.isoformat()


@seeded(250)
@given(st.integers(0, 10**13), st.integers(0, 4), st.sampled_from(MARKS), st.sampled_from(["{}", "¥{}", "{} EUR"]))
def test_an_amount_is_read_back_and_its_decimal_mark_is_never_guessed(digits, places, marks, form):
    amount = Decimal(digits).scaleb(-places)
    written = form.format(f"{amount:,f}".translate({ord(","): marks[0], ord("."): marks[1]}))
    assert values.money(written, Habits(decimal="point" if marks[1] == "." else "comma")) == amount
    with suppress(Unreadable):
        assert values.money(written, Habits()) == amount


@seeded(500)
@given(
    jumbles(*"-/+:'%eTZ年月日时万٣", "2024", "03", "下午", "Mar", "UTC", "+99:00", "9" * 30, "nan", "inf", longest=8)
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.integers(),
    HABITS,
)
def test_any_cell_is_read_or_refused_with_a_reason(cell, habits):
    with suppress(Unreadable):
        datetime.fromisoformat(values.time(cell, habits))
    for read in (values.money, values.percent, values.months):
        with suppress(Unreadable):
            assert math.isfinite(read(cell, habits))


def test_a_time_with_more_digits_than_a_decimal_holds_is_refused():
    with pytest.raises(Unreadable, match="Not a date"):
        values.time("1:" + "9" * 30, Habits())
