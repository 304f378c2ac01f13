import json
from datetime import timedelta

import pytest

from domain.risk import scan
from storage import clock
from storage.ledger import locks
from storage.ledger.engine import transactional
from tasks.jobs import jobs
from tests.support import ledger
from tests.support.api import C, unique


def days(count):
    return (clock.now() + timedelta(days=count)).isoformat()


class Desk:
    """A risk officer, with a customer who is assigned to them."""

    def __init__(self, api, customer):
        self.api, self.customer, self.officer = api, customer, api.staff("risk", customer)

    def event(self, **body):
        self.api.post(f"{C(self.customer)}/events", body)

    def assess(self, level, **more):
        self.event(type="assessment", investor_type=level, **more)

    def buy(self, amount=100, at=None, **listing):
        code = unique("P")
        self.api.admin.put(f"/products/{code}", {"name": code, "class": "deposit", "risk_level": "R1", **listing})
        self.event(type="trade", product=code, side="buy", amount=amount, occurred_at=at or days(-1))
        return code

    def state(self, key, value, **more):
        return self.api.post(f"{C(self.customer)}/memories", {"key": key, "value": value, **more})["id"]

    def scan(self):
        self.officer.post("/risk/alerts/scan")
        return self.officer.get("/risk/alerts", customer_id=self.customer)["items"]

    def rules(self):
        return sorted(alert["rule"] for alert in self.scan() if not alert["cleared_at"])


@pytest.fixture
def desk(api, customer):
    return Desk(api, customer)


def test_a_holding_above_the_level_is_raised_once_with_its_evidence(desk):
    desk.assess("C2", id="a1")
    desk.buy(1000)
    desk.buy(risk_level="R2")
    assert desk.rules() == []
    code = desk.buy(risk_level="R3")
    [alert] = desk.scan()
    assert (alert["rule"], alert["status"]) == ("holding_above_level", "open")
    assert [(cited["type"], cited["id"]) for cited in alert["evidence"]] == [("holding", code), ("assessment", "a1")]
    assert alert["summary"] == f"Holds {code} (R3), above the assessed level C2."
    assert desk.scan() == [alert]


def test_a_missing_or_expired_assessment_stands_until_a_new_one(desk):
    desk.buy()
    assert desk.rules() == ["assessment_missing"]
    desk.assess("C3", occurred_at=days(-400), expires_at=days(-1))
    assert desk.rules() == ["assessment_expired"]
    desk.assess("C3")
    assert desk.rules() == []


@pytest.mark.parametrize(
    ("stated", "level", "at_odds"),
    [
        ("low", "C2", 0),
        ("low", "C3", 1),
        ("medium", "C3", 0),
        ("medium", "C1", 1),
        ("high", "C4", 0),
        ("high", "C3", 1),
    ],
)
def test_a_stated_preference_is_held_against_the_assessment(desk, stated, level, at_odds):
    desk.assess(level)
    desk.state("preference:risk_level", stated)
    assert desk.rules() == ["preference_mismatch"] * at_odds


def test_an_avoided_class_or_sector_is_quoted_only_to_assigned_officers(api, desk, customer):
    desk.assess("C5")
    desk.buy(**{"class": "equity"})
    desk.buy(sector="technology")
    desk.buy(**{"class": "gold"})
    api.say(customer, "我不喜欢股票", "我喜欢黄金")
    desk.state("preference:sector:technology", "avoid", content="No tech for me")
    alerts = desk.scan()
    assert [alert["rule"] for alert in alerts] == ["avoided_holding"] * 2
    assert {alert["evidence"][-1]["quote"] for alert in alerts} == {"我不喜欢股票", "No tech for me"}
    desk.officer.post(f"/risk/alerts/{alerts[0]['id']}/acknowledge", {"note": "She said 不喜欢 on the phone too"})

    seen = api.staff("risk").get("/risk/alerts", customer_id=customer)["items"]
    assert [alert["evidence"][-1].keys() for alert in seen] == [{"type", "id", "withheld"}] * 2
    assert "不喜欢" not in repr(seen)


def test_a_cash_need_inside_a_lock_up_is_graver_when_nothing_else_covers_it(desk):
    desk.assess("C3")
    desk.buy(at=days(-100), lockup_months=4)
    desk.state("constraint:cash_need", 50, details={"date": days(60)[:10]})
    assert desk.rules() == []
    desk.buy(lockup_months=12)
    assert [(alert["rule"], alert["severity"]) for alert in desk.scan()] == [("cash_need_in_lockup", "low")]
    desk.state("constraint:cash_need", 150, details={"date": days(60)[:10]})
    assert [(alert["severity"], alert["cleared_at"] is None) for alert in desk.scan()] == [
        ("high", True),
        ("low", False),
    ]


def test_more_than_half_in_one_risky_product_is_concentration(desk):
    desk.assess("C5")
    desk.buy(100)
    code = desk.buy(100, risk_level="R3")
    assert desk.rules() == []
    desk.event(type="trade", product=code, side="buy", amount=200)
    assert [alert["summary"] for alert in desk.scan()] == [f"{code} makes up 75% of the holdings."]


def test_a_closed_alert_comes_back_only_after_its_cause_has_ended_and_returned(desk):
    code = desk.buy()
    path = f"/risk/alerts/{desk.scan()[0]['id']}"
    assert desk.officer.post(f"{path}/acknowledge")["acknowledged_by"].startswith("staff:risk")
    desk.officer.post(f"{path}/acknowledge", expect=409)
    assert desk.officer.post(f"{path}/close", {"note": "Called them"})["note"] == "Called them"
    desk.officer.post(f"{path}/close", expect=409)
    assert [alert["status"] for alert in desk.scan()] == ["closed"]
    desk.event(type="trade", product=code, side="sell", amount=100)
    desk.scan()
    desk.buy()
    assert [alert["status"] for alert in desk.scan()] == ["open", "closed"]


def test_a_new_alert_sets_off_one_webhook(api, desk, receiver):
    desk.scan()
    api.admin.post("/webhooks", {"url": receiver.url, "topics": ["alert.raised"]})
    desk.buy()
    desk.scan()
    [alert] = desk.scan()
    ledger.drain()
    [(_, _, body)] = receiver.requests
    assert (json.loads(body)["type"], alert["rule"].encode() in body) == ("alert.raised", True)


def test_while_a_scan_holds_the_lease_the_api_answers_409_and_beat_skips(desk):
    desk.buy()
    assert transactional(locks.lease)(scan.NAME, 600)
    assert desk.officer.post("/risk/alerts/scan", expect=409)["code"] == "scan_running"
    assert jobs()[scan.NAME].run() is None
    assert ledger.count("risk_alerts", desk.customer) == 0

    ledger.sql("UPDATE locks SET leased_until = NOW() - INTERVAL 1 SECOND WHERE name = :name", name=scan.NAME)
    assert jobs()[scan.NAME].run().complete
    assert ledger.count("risk_alerts", desk.customer) == 1
    assert desk.officer.get("/risk/scans")["items"][0]["started_by"] == "system:risk-scan"


def test_scans_that_run_out_of_time_reach_everybody_in_turn(api, desk, monkeypatch):
    desks = [desk, *(Desk(api, unique()) for _ in range(3))]
    for each in desks:
        each.buy()
    [(everybody,)] = ledger.sql("SELECT COUNT(*) FROM customers")
    with monkeypatch.context() as patch:
        patch.setattr(scan, "WORKING_SECONDS", 0)
        patch.setattr(scan, "PAGE", -(-everybody // 2))
        halves = [desk.officer.post("/risk/alerts/scan") for _ in range(2)]
    assert ([half["complete"] for half in halves], sum(half["scanned"] for half in halves)) == ([False] * 2, everybody)
    assert [ledger.count("risk_alerts", each.customer) for each in desks] == [1] * 4
    whole = desk.officer.post("/risk/alerts/scan")
    assert (whole["complete"], whole["scanned"], whole["raised"]) == (True, everybody, 0)
