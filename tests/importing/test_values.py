from decimal import Decimal

import pytest

from keepbook.importing import values
from keepbook.importing.values import Habits, Unreadable

PLAIN = Habits()


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        *(
            (text, "2024-03-25T00:00:00")
            for text in ("2024/3/25", "2024年3月25日", "20240325", "25.03.2024", "3/25/2024")
        ),
        *((text, "2024-03-05T00:00:00") for text in ("5 March 2024", "Mar 5, 2024", "05-Mar-24", "2024.03.05")),
        ("2024/3/5 下午2:30", "2024-03-05T14:30:00"),
        ("2024年3月5日 14时30分", "2024-03-05T14:30:00"),
        ("3/25/2024 2:30 PM", "2024-03-25T14:30:00"),
        ("03/03/2024", "2024-03-03T00:00:00"),
        ("2024-03-05 14:30 UTC+8", "2024-03-05T14:30:00+08:00"),
        ("2024-03-05 14:30:00 UTC", "2024-03-05T14:30:00+00:00"),
        ("Tue, 05 Mar 2024 14:30:00 +0100", "2024-03-05T14:30:00+01:00"),
        *((epoch, "2024-03-05T14:30:00+00:00") for epoch in (1709649000, "1709649000000", 1709649000.0)),
    ],
)
def test_a_date_is_read_however_it_is_spelled(written, meant):
    assert values.time(written, PLAIN) == meant


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("01/02/2024", "--dates"),
        ("01/02/2024 10:00", "--dates"),
        ("24/03/05", "--dates"),
        ("2024-03-05 10:00 CST", "time zone"),
        ("45356", "spreadsheet"),
        ("March 2024", "Lacks"),
        ("14:30", "Lacks"),
        ("31/02/2024", "Not a date"),
        ("2024-25-03", "Not a date"),
        ("01022024", "Not a date"),
        ("soon", "Not a date"),
    ],
)
def test_a_doubtful_date_is_named_and_never_guessed(written, cause):
    with pytest.raises(Unreadable, match=cause):
        values.time(written, PLAIN)


def test_a_stated_order_decides_and_is_not_overruled():
    days = [values.time("01/02/03", Habits(order))[:10] for order in ("dmy", "mdy", "ymd")]
    assert days == ["2003-02-01", "2003-01-02", "2001-02-03"]
    with pytest.raises(Unreadable):
        values.time("25/03/2024", Habits("mdy"))


@pytest.mark.parametrize(
    "written", ["12,345.5", "12.345,5", "12 345,50", "12'345.5", "¥12345.5", "1.23455E+04", "1.23455万元", 12345.5]
)
def test_an_amount_is_read_however_it_is_spelled(written):
    assert values.money(written, PLAIN) == Decimal("12345.5")


def test_a_doubtful_number_needs_its_decimal_mark():
    for convert, written in ((values.money, "1,234"), (values.money, "1.234"), (values.percent, "0.1")):
        with pytest.raises(Unreadable, match="ambiguous"):
            convert(written, PLAIN)
    assert [values.money("1,234", Habits(decimal=mark)) for mark in ("point", "comma")] == [1234, Decimal("1.234")]
    assert (values.percent("0.5%", PLAIN), values.months("3年", PLAIN), values.months("12.0", PLAIN)) == (0.5, 36, 12)
