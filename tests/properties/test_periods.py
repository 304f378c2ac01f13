from datetime import date, timedelta

from hypothesis import given
from hypothesis import strategies as st

from domain.recall.periods import MOST_PERIODS, Period, find_periods
from domain.text import normalize
from tests.support.seeded import seeded
from tests.support.texts import jumbles

DAYS = st.dates(date(1950, 1, 1), date(2099, 12, 31))
SPELLINGS = st.sampled_from(["{:%F}", "{:%Y/%m/%d}", "{0.year}年{0.month}月{0.day}日", "{:%d %B %Y}", "{:%b %d, %Y}"])
QUERIES = jumbles(
    *(
        "年",
        "月",
        "日",
        "到",
        "十",
        "二",
        "三月",
        "2月29日",
        "上个",
        "最近",
        "999",
        "年前",
        "周",
        "天",
        "去年",
        "冬天",
        "底",
    ),
    *("2024", "last ", "this ", " to ", "in ", "may ", "february ", "winter ", " years ago", "past ", "week ", "-"),
)


@seeded(150)
@given(DAYS, SPELLINGS, DAYS)
def test_a_named_day_is_found_whatever_today_is(day, spelling, today):
    assert find_periods(normalize(f"What did I buy on {spelling.format(day)}?"), today) == [Period(day, day)]


@seeded(150)
@given(st.lists(DAYS, min_size=2, max_size=2).map(sorted), SPELLINGS, st.sampled_from([" to ", "到", " – "]), DAYS)
def test_two_days_joined_are_one_period(days, spelling, joint, today):
    assert find_periods(normalize(joint.join(map(spelling.format, days))), today) == [Period(*days)]


@seeded(100)
@given(st.integers(1, 999), st.sampled_from(["{} days ago", "{}天前"]), DAYS)
def test_days_ago_count_from_today(count, form, today):
    day = today - timedelta(count)
    assert find_periods(form.format(count), today) == [Period(day, day)]


@seeded(500)
@given(QUERIES, DAYS)
def test_any_query_gives_a_few_periods_that_run_forwards(query, today):
    periods = find_periods(normalize(query), today)
    assert len(periods) <= MOST_PERIODS
    assert all(each.first <= each.last for period in periods for each in period.within([2023, 2024]))
