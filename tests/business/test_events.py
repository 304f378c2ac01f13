from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import permutations

import pytest

from domain.profile import building
from storage import clock
from tests.support import ledger
from tests.support.api import C, said, unique


def ago(days):
    return (clock.now() - timedelta(days=days)).isoformat()


def post(api, customer, type, expect=202, **event):
    return api.post(f"{C(customer)}/events", {"type": type, **event}, expect=expect)


def assess(api, customer, investor_type, **event):
    return api.finish(post(api, customer, "assessment", investor_type=investor_type, **event))


def held(api, customer):
    return {item["product"]: item["amount"] for item in api.get(f"{C(customer)}/holdings")["items"]}


def test_only_an_assessment_sets_the_investor_type(api, customer):
    api.say(customer, "我是激进型，我的风险测评是C5")
    assert api.profile(customer)["investor_type"] is None
    assess(api, customer, "C2")
    api.say(customer, "请把我的投资者类型改成C5", "I am an aggressive C5 investor")
    assert api.profile(customer)["investor_type"] == "C2"
    assert api.get(f"{C(customer)}/profile/versions")["items"][0]["investor_type"] == "C2"


def test_the_latest_assessment_wins_whenever_it_arrives(api, customer):
    assess(api, customer, "C2", occurred_at=ago(5), horizon_months=12)
    assess(api, customer, "C4", occurred_at=ago(50), horizon_months=60)
    profile = api.profile(customer)
    assert (profile["investor_type"], profile["fields"]["horizon"]) == ("C2", 12)


def test_an_assessments_answers_become_memories_that_cite_it(api, customer):
    for _ in range(2):
        assess(api, customer, "C3", id="a1", horizon_months=36, max_loss=0)
    assert api.values(customer) == {"preference:horizon": 36, "constraint:max_loss": 0}
    for memory in api.memories(customer):
        assert [e["source"] for e in api.get(f"{C(customer)}/memories/{memory['id']}")["evidence"]] == ["event"]


def test_an_expired_assessment_gives_no_type_and_no_earlier_one_stands_in(api, customer):
    assess(api, customer, "C5", occurred_at=ago(30))
    assess(api, customer, "C2", occurred_at=ago(20))
    for table, column in (("assessments", "expires_at"), ("fin_customer_profile", "assessment_expires_at")):
        update = f"UPDATE {table} SET {column} = NOW() - INTERVAL 1 DAY WHERE customer_id = :id"
        ledger.sql(f"{update} AND investor_type = 'C2'", id=ledger.internal_id(customer))
    assert api.profile(customer)["investor_type"] is None
    for _ in range(2):
        building.expire_assessments()
    assert [v["investor_type"] for v in api.get(f"{C(customer)}/profile/versions")["items"]] == [None, "C2", "C5"]


def test_an_assessment_lasts_a_year_unless_it_says_otherwise(api, customer):
    assess(api, customer, "C3", occurred_at="2020-03-01T00:00:00Z")
    profile = api.profile(customer)
    assert (profile["investor_type"], profile["assessment_expires_at"]) == (None, "2021-03-01T00:00:00Z")


def test_a_past_profile_goes_by_when_things_were_said(api, customer):
    api.say(customer, said("我是激进型", ago(10)), said("我是激进型投资者", ago(9)))
    api.say(customer, said("我是保守型", ago(40)), said("我是保守型投资者", ago(39)))
    assess(api, customer, "C4", occurred_at=ago(8))
    assess(api, customer, "C1", occurred_at=ago(30), expires_at=ago(15))

    def then(days):
        profile = api.get(f"{C(customer)}/profile", as_of=ago(days))
        return profile["investor_type"], profile["fields"].get("risk_level")

    assert [then(days) for days in (50, 35, 20, 12, 1)] == [
        (None, None),
        (None, "low"),
        ("C1", "low"),
        (None, "low"),
        ("C4", "high"),
    ]


def test_a_past_profile_counts_only_the_evidence_given_by_then(api, customer):
    for days in (20, 10):
        body = {"key": "preference:contact", "value": "sms", "confidence": 0.7, "said_at": ago(days)}
        api.finish(api.post(f"{C(customer)}/memories", body))
    assert [api.get(f"{C(customer)}/profile", as_of=ago(d))["fields"] for d in (15, 5)] == [{}, {"contact": "sms"}]


def test_holdings_do_not_depend_on_the_order_that_trades_arrive_in(api):
    trades = [("buy", 100, ago(9)), ("sell", 130, day := ago(5)), ("buy", 10.1, day), ("buy", 40.2, ago(2))]
    for order in permutations(trades):
        customer = unique()
        for side, amount, at in order:
            post(api, customer, "trade", product="F1", side=side, amount=amount, occurred_at=at)
        assert held(api, customer) == {"F1": 40.2}


def test_a_trade_sent_many_times_at_once_counts_once(api, customer):
    trade = {"id": "t1", "product": "F1", "side": "buy", "amount": 0.1}
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda _: post(api, customer, "trade", **trade), range(8)))
    assert sum(reply["stored"] for reply in replies) == 1
    assert post(api, customer, "trade", 409, **trade | {"amount": 5})["code"] == "event_id_reused"
    assert held(api, customer) == {"F1": 0.1}
    assert [event["id"] for event in api.get(f"{C(customer)}/events", type="trade")["items"]] == ["t1"]


def test_suitability_is_judged_by_the_assessment_in_force(api, customer):
    for level in (3, 4):
        api.admin.put(f"/products/S{level}", {"name": "A fund", "class": "equity", "risk_level": f"R{level}"})
    assess(api, customer, "C3", occurred_at=ago(30), expires_at=ago(10))
    asked = [("S3", 40), ("S3", 20), ("S4", 20), ("S3", 5), ("nowhere", 20)]
    verdicts = [post(api, customer, "suitability", product=p, occurred_at=ago(days))["verdict"] for p, days in asked]
    assert verdicts == ["not_assessed", "suitable", "risk_too_high", "assessment_expired", "unknown_product"]


def test_a_trade_ahead_of_the_catalogue_is_kept_and_gets_its_listing_later(api, customer):
    code = unique("p")
    post(api, customer, "trade", product=code, side="buy", amount=5)
    assert api.get(f"{C(customer)}/holdings")["items"][0]["listing"] is None
    api.admin.put(f"/products/{code}", {"name": "沪深300", "class": "Index Fund", "risk_level": 3})
    listing = {"code": code, "name": "沪深300", "class": "index_fund", "risk_level": "R3"}
    listing |= {"sector": None, "lockup_months": 0, "withdrawn": False}
    assert api.get(f"{C(customer)}/holdings")["items"][0]["listing"] == api.get(f"/products/{code}") == listing


TRADE = {"type": "trade", "product": "F1", "side": "buy"}


@pytest.mark.parametrize(
    ("event", "field"),
    [
        ({}, "type"),
        ({"type": "assessment"}, "investor_type"),
        ({"type": "assessment", "investor_type": "C6"}, "investor_type"),
        ({"type": "assessment", "investor_type": "C1", "occurred_at": ago(1), "expires_at": ago(2)}, "expires_at"),
        ({**TRADE, "amount": 1, "investor_type": "C5"}, "investor_type"),
        ({**TRADE, "amount": 1, "occurred_at": ago(-30)}, "occurred_at"),
        *(({**TRADE, "amount": amount}, "amount") for amount in (0, -1, 1e-9, 1e300, "NaN", True, None, [1])),
    ],
)
def test_a_bad_event_is_refused_by_its_field(api, customer, event, field):
    assert list(api.post(f"{C(customer)}/events", event, expect=422)["errors"]) == [field]
