"""What the risk agent says tells of alerts, so it is for risk staff alone."""

import json

import pytest

from storage.settings.mail import mail_settings
from tests.support.api import C, unique
from tests.support.runs import ask, read

TELLING = "without a risk assessment"


@pytest.fixture
def run(api, customer, monkeypatch):
    """A risk run, by somebody who is also the customer's advisor, after an alert was raised and mailed."""
    name = unique()
    api.admin.put(f"/staff/{name}{C(customer)}")
    officer = api.session("staff", name, "risk", "advisor")
    api.post(f"{C(customer)}/events", {"type": "trade", "product": unique(), "side": "buy", "amount": 5})
    with monkeypatch.context() as patch:
        patch.setenv("KEEPBOOK_RISK_ALERT_RECIPIENT", "desk@firm.example")
        mail_settings.cache_clear()
        officer.post("/risk/alerts/scan")
    mail_settings.cache_clear()
    found = ask(api, "risk", "Explain", customer, officer, conversation="desk")
    assert TELLING in found["output"]["text"]
    yield found
    api.finish(api.post(f"{C(customer)}/erasure", {"mode": "delete"}))  # Its mails would wait for a sender.


def test_only_assigned_risk_staff_read_the_run(api, customer, run):
    others = [api, api.session("customer", customer), api.staff("advisor", customer), api.staff("admin", customer)]
    for session in (*others, api.staff("risk")):
        for path in ("", "/steps", "/stream"):
            session.get(f"/runs/{run['id']}{path}", expect=403)
        session.post(f"/runs/{run['id']}/cancel", expect=403)
    assert read(api.staff("risk", customer), run)["output"] == run["output"]


def test_lists_leave_the_run_and_its_steps_out_for_the_others(api, customer, run):
    advice = ask(api, "advisor", "What suits them?", customer)

    def listed(session):
        runs = {found["id"] for found in session.get(f"{C(customer)}/runs")["items"]}
        assert {step["run_id"] for step in session.get("/steps", customer_id=customer)["items"]} == runs
        return runs

    assert listed(api.staff("risk", customer)) == {run["id"], advice["id"]}
    for session in (api, api.staff("advisor", customer), api.staff("admin", customer)):
        assert listed(session) == {advice["id"]}


def test_whoever_began_the_run_still_finds_it_after_losing_the_role(api, customer):
    name = unique()
    for staff in (name, f"{name}%20"):
        api.admin.put(f"/staff/{staff}{C(customer)}")
    run = ask(api, "risk", "Explain", customer, api.session("staff", name, "risk"))
    same, another = (api.session("staff", subject, "advisor") for subject in (name, f"{name} "))
    assert [found["id"] for found in same.get(f"{C(customer)}/runs")["items"]] == [run["id"]]
    assert another.get(f"{C(customer)}/runs")["items"] == []


def test_neither_an_export_over_http_nor_working_memory_tells_of_alerts(api, customer, stores, run):
    for session in (api, api.session("customer", customer)):
        export = session.get(f"{C(customer)}/export")
        assert export["tables"].keys() == {"trades", "holdings"}
        assert TELLING not in json.dumps(export)
        assert session.get(f"{C(customer)}/conversations/desk/working")["items"] == []
    whole = json.loads(stores.run("export", customer).stdout)["tables"]
    assert whole.keys() >= {"agent_runs", "agent_steps", "risk_alerts", "notifications", "notification_versions"}
