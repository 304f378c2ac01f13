import random
from datetime import UTC, datetime
from pathlib import Path

import pytest

from benchmarks.extraction import judge, load
from domain.extraction import clauses, extractor, grammar
from domain.extraction.claims import Turn
from domain.vocabulary.current import DEFAULT
from domain.vocabulary.model import parse

WEALTH = parse(DEFAULT.read_text("utf-8"))
SHOP = parse(DEFAULT.with_name("shop.toml").read_text("utf-8"))
CASES = load(Path(__file__).with_name("cases.jsonl"))  # Model-written and model-labelled.
SUNDAY = datetime(2024, 3, 10, 2, tzinfo=UTC)


def claims(text, previous="", vocabulary=WEALTH, said_at=SUNDAY):
    return extractor.extract(vocabulary, Turn(text, said_at, previous))


@pytest.mark.parametrize("kind", sorted({case["kind"] for case in CASES}))
def test_each_case_leaves_the_right_memories_and_no_others(kind):
    judged = {case["id"]: judge(WEALTH, case)[1:] for case in CASES if case["kind"] == kind}
    assert {id: faults for id, faults in judged.items() if any(faults)} == {}


@pytest.mark.parametrize(
    ("text", "quotes"),
    [
        ("你好，我是保守型，喜歡債券，但是不碰股票。", {"我是保守型", "喜歡債券", "不碰股票"}),
        ("ﬁne… I LIKE GOLD but won’t touch crypto!", {"I LIKE GOLD", "won’t touch crypto"}),
        ("I'm married with two kids.", {"I'm married", "two kids"}),
        ("I like gold, bonds and ETFs.", {"I like gold", "I like gold, bonds and ETFs"}),
    ],
)
def test_a_quote_is_the_customers_own_words_for_one_fact(text, quotes):
    assert {claim.quote for claim in claims(text)} == quotes


@pytest.mark.parametrize(
    ("previous", "text", "confidence"),
    [
        ("", "我是保守型", 0.9),
        ("", "I plan to invest for five years.", 0.9),
        ("", "投资期限一年半吧", 0.8),
        ("", "我不喜欢高风险的东西", 0.8),
        ("", "我不是不喜欢股票", 0.8),
        ("How should we reach you?", "Email me, please.", 0.8),
        ("", "我可能是保守型", 0.7),
        ("Are you married?", "Yes.", 0.7),
    ],
)
def test_only_a_plain_first_person_statement_is_sure(previous, text, confidence):
    assert [claim.confidence for claim in claims(text, previous)] == [confidence]


@pytest.mark.parametrize(
    ("text", "amount", "due"),
    [
        ("下个月要用十万", 100_000, "2024-04-30"),
        ("下个月15号要交两万五", 25_000, "2024-04-15"),
        ("明年五月要拿三十万出来装修", 300_000, "2025-05-31"),
        ("2026年6月1日需要1.5万", 15_000, "2026-06-01"),
        ("半年后要用8000块", 8000, "2024-09-10"),
        ("两年后我要用50w", 500_000, "2026-03-10"),
        ("二月要用三万", 30_000, "2025-02-28"),
        ("I need $2,500 by June 5th.", 2500, "2024-06-05"),
        ("I'll need 1.2 million in 2030.", 1_200_000, "2030-12-31"),
        ("I need twenty thousand dollars in three months.", 20_000, "2024-06-10"),
        ("I may need 5k next week.", 5000, "2024-03-17"),
    ],
)
def test_a_cash_need_has_its_amount_and_date(text, amount, due):
    assert [(claim.value, claim.details) for claim in claims(text)] == [(amount, {"amount": amount, "date": due})]


def test_dates_count_from_the_day_in_the_firms_time_zone():
    (claim,) = claims("下个月要用十万", said_at=datetime(2024, 3, 31, 20, tzinfo=UTC))
    assert claim.details["date"] == "2024-05-31"


@pytest.mark.parametrize(
    ("text", "details"),
    [
        ("我想在2030年前攒够两百万养老", {"amount": 2_000_000, "date": "2030-12-31"}),
        ("我打算三年后买房，首付大概八十万", {"amount": 800_000, "date": "2027-03-10"}),
        ("We're saving for a house, about $60,000 by 2028.", {"amount": 60_000, "date": "2028-12-31"}),
        ("I'm saving $500 a month for retirement.", {}),
    ],
)
def test_a_goal_keeps_its_amount_and_date(text, details):
    assert [claim.details for claim in claims(text) if claim.key.startswith("goal:")] == [details]


@pytest.mark.parametrize(
    ("previous", "text", "values"),
    [
        ("", "快递放驿站就行", ["pickup"]),
        ("", "Please leave my parcels at the front door.", ["door"]),
        ("", "I prefer weekend deliveries.", ["weekend"]),
        ("", "退款请原路退回", ["original"]),
        ("How would you like your refund?", "Store credit, please.", ["credit"]),
        ("", "I wear an extra large.", ["xl"]),
        ("您穿什么码？", "M", ["m"]),
        ("", "My shoe size is 42.", ["42"]),
        ("", "I love linen but I'm allergic to wool.", ["like", "avoid"]),
        ("", "我妈穿L码", []),
        ("", "The locker is broken.", []),
        ("", "I take a small commission.", []),
    ],
)
def test_the_same_grammar_serves_a_shop(previous, text, values):
    assert [claim.value for claim in claims(text, previous, SHOP)] == values


def test_any_mixture_of_words_gives_valid_claims_with_exact_quotes():
    chance = random.Random(1)
    texts = [message["content"] for case in CASES for message in case["messages"]]
    odd = ["ß", "İ", "㎏", "\0", "9" * 40, "万万亿", "0月0日", "2月99日", "²", "٣", "一点一点", "'", "“", "1.2.3万"]
    for _ in range(1500):
        pieces = [text[chance.randrange(len(text)) :] for text in chance.sample(texts, 2)] + chance.sample(odd, 1)
        text = "".join(chance.sample(pieces, 3))
        for claim in claims(text, chance.choice(texts)):
            assert claim.quote
            assert claim.quote in text
            WEALTH.check(claim.key, claim.value)


@pytest.mark.parametrize("piece", ["我喜欢黄金", "我喜欢黄金，", "gold, ", "i need 1 ", "不", "我要用一万，"])
def test_the_text_searched_grows_no_faster_than_the_message(piece, monkeypatch):
    def searched(length):
        lengths, without = [], grammar.without
        with monkeypatch.context() as patch:
            patch.setattr(grammar, "without", lambda text, *p: lengths.append(len(text)) or without(text, *p))
            claims("我喜欢股票，" + piece * (length // len(piece)))
        assert max(lengths) <= 3 * clauses.MAX_CLAUSE
        return sum(lengths)

    assert searched(4000) <= 4.5 * searched(1000)
