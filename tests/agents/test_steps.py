"""The step log, its report, and circuits."""

import pytest

from tests.support import ledger
from tests.support.runs import ask, calls, steps

pytestmark = pytest.mark.usefixtures("firm")


def log(api, action="check_stock", expect=201, **step):
    return api.post("/steps", {"agent": "mine", "run_id": "r1", "action": action, **step}, expect=expect)


def test_a_failing_tool_takes_its_fallback_and_the_log_shows_it(api, firm):
    (firm / "down-price").touch()
    run = ask(api, "prices")
    assert (run["status"], run["output"]["text"]) == ("succeeded", "15")
    logged = steps(api, run, "status", "error", "recovery", "recovered")
    assert logged == [("failed", "WAREHOUSE_UNAVAILABLE", "list_price", True)]


def test_a_fallback_that_fails_too_is_logged_as_no_recovery(api, firm):
    for name in ("down-price", "broken-list"):
        (firm / name).touch()
    run = ask(api, "prices")
    assert run["status"] == "failed"
    assert steps(api, run, "recovery", "recovered")[0] == ("list_price", False)


def test_a_tool_that_keeps_failing_rests_and_is_then_tried_again(api, firm, configure_agents):
    configure_agents(circuit_min_steps=3)
    ask(api, "prices")
    (firm / "down-price").touch()
    for _ in range(2):
        ask(api, "prices")
    (alert,) = api.get("/steps/alerts")["items"]
    assert alert.items() >= {"action": "price", "error": "WAREHOUSE_UNAVAILABLE", "failures": 2, "steps": 3}.items()
    (firm / "down-price").unlink()
    resting = ask(api, "prices", "resting")
    assert steps(api, resting, "status", "error", "recovery") == [("skipped", "CIRCUIT_OPEN", "list_price")]
    assert "price resting" not in calls(firm)
    ledger.sql("UPDATE agent_step_alerts SET open_until = NOW(6)")
    assert ask(api, "prices")["output"]["text"] == "12"


def test_one_error_must_pass_forty_per_cent_and_raises_one_alert(api):
    for error in [None] * 4 + ["bad_json"] * 2 + ["timeout"] * 4:
        assert not log(api, "price", error=error)["circuit_open"]
    assert [log(api, "price", error="timeout")["circuit_open"] for _ in range(3)] == [True] * 3
    assert [(a["error"], a["failures"], a["steps"]) for a in api.get("/steps/alerts")["items"]] == [("timeout", 5, 11)]
    assert ask(api, "prices")["output"]["text"] == "12"  # The hosted tool of the same name is not affected.


def test_the_report_counts_failures_by_action_with_the_recoveries_that_worked(api):
    log(api)
    log(api, "quote")
    for recovery, recovered in (("retry", False), ("cache", True), ("cache", True)):
        log(api, error="timeout", recovery=recovery, recovered=recovered)
    worst, other = api.get("/steps/report")["items"]
    assert (worst["action"], worst["steps"], worst["failures"], other["errors"]) == ("check_stock", 4, 3, [])
    recoveries = [{"recovery": "cache", "tried": 2, "worked": 2}, {"recovery": "retry", "tried": 1, "worked": 0}]
    assert worst["errors"] == [{"error": "timeout", "count": 3, "share": 0.75, "recoveries": recoveries}]
    assert api.get("/steps/report", agent="another")["items"] == []


def test_an_outside_step_keeps_a_digest_of_its_input_and_no_secret(api, customer):
    log(api, customer_id=customer, input="Is my order in?", output={"password": "hunter22"}, memories=[3])
    (step,) = api.get("/steps", customer_id=customer, run_id="r1")["items"]
    assert (len(step["input_hash"]), step["output"], step["memories"]) == (64, {"password": "[masked]"}, [3])
    assert api.get("/steps")["items"] == []
    api.staff("operator").get("/steps", customer_id=customer, expect=403)


@pytest.mark.parametrize(
    ("step", "status"),
    [({"error": "The customer said no"}, 422), ({"recovered": True}, 422), ({"output": "x" * 64_000}, 413)],
)
def test_a_bad_step_names_its_field(api, step, status):
    assert next(iter(step)) in log(api, expect=status, **step)["detail"]
