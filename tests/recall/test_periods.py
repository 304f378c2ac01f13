from datetime import date

import pytest

from domain.recall.periods import find_periods
from domain.text import normalize

TODAY = date(2025, 3, 12)  # A Wednesday.


def spans(query):
    periods = [own for period in find_periods(normalize(query), TODAY) for own in period.within([2023])]
    return " ".join(f"{period.first}..{period.last}" for period in periods)


@pytest.mark.parametrize(
    ("queries", "expected"),
    [
        (
            [
                "2024年3月说了什么",
                "二〇二四年三月",
                "２０２４年３月份",
                "24年3月",
                "去年3月",
                "March 2024",
                "2024-03",
                "last March",
            ],
            "2024-03-01..2024-03-31",
        ),
        (
            ["2024年3月5日", "2024/3/5", "on 5 March, 2024", "March 5th 2024", "5th of Mar 2024"],
            "2024-03-05..2024-03-05",
        ),
        (["三月中旬", "mid-March", "the middle of March"], "2023-03-11..2023-03-20"),
        (["12月底", "十二月下旬", "the last week of December"], "2023-12-21..2023-12-31"),
        (["上个月", "上個月", "last month", "a month ago", "一个月前"], "2025-02-01..2025-02-28"),
        (["上个月15号"], "2025-02-15..2025-02-15"),
        (["last June", "June last year"], "2024-06-01..2024-06-30"),
        (["in May", "5月份"], "2023-05-01..2023-05-31"),
        (["上周", "上个星期", "last week"], "2025-03-03..2025-03-09"),
        (["上周五"], "2025-03-07..2025-03-07"),
        (["昨天", "yesterday"], "2025-03-11..2025-03-11"),
        (["前天", "两天前", "2 days ago"], "2025-03-10..2025-03-10"),
        (["去年", "last year", "in 2024", "2024年"], "2024-01-01..2024-12-31"),
        (["去年夏天", "last summer", "summer of 2024"], "2024-06-01..2024-08-31"),
        (["上个季度", "last quarter", "Q4 2024", "2024年第四季度"], "2024-10-01..2024-12-31"),
        (["最近三个月", "in the past 3 months", "the last three months"], "2024-12-12..2025-03-12"),
        (["1月28日至31日", "January 28 to January 31"], "2023-01-28..2023-01-31"),
        (["2024年3月到5月", "from March to May 2024"], "2024-03-01..2024-05-31"),
        (["2024年11月至2月"], "2024-11-01..2025-02-28"),
        (["2月29日"], "2023-02-28..2023-02-28"),
        (
            [
                "May I sell?",
                "What did June say?",
                "我想投3个月",
                "30年期国债",
                "13月",
                "2024年2月30日",
                "fund 002024",
                "马上月底",
            ],
            "",
        ),
    ],
)
def test_the_ways_to_name_a_period(queries, expected):
    known = {"2024年2月30日": "2024-01-01..2024-12-31"}  # The year is all of it that makes sense.
    assert {query: spans(query) for query in queries} == {query: known.get(query, expected) for query in queries}
