"""A run's life, with the handlers in the test's own process."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from api.blueprint import WAITING_SEATS, waiting_seat
from domain.agents import runs
from storage import signals
from storage.ledger import audit
from tests.support import ledger
from tests.support.api import C, unique
from tests.support.runs import ask, calls, next_try, read, request, steps

pytestmark = pytest.mark.usefixtures("firm")


def transcript(api, customer, conversation):
    return [(m["role"], m["content"]) for m in api.get(f"{C(customer)}/conversations/{conversation}/messages")["items"]]


def events_of(reply):
    blocks = (dict(line.split(": ", 1) for line in b.splitlines() if ": " in line) for b in reply.text.split("\n\n"))
    return [(block["event"], json.loads(block["data"])) for block in blocks if "event" in block]


def test_a_run_is_accepted_then_answered_stored_and_audited(api, customer):
    accepted = request(api, "orders", "我是保守型", customer, "chat", expect=202)
    assert (accepted["status"], read(api, accepted)["output"]) == ("queued", None)
    kinds = {step["event"] for step in api.finish(accepted)["steps"]}
    assert {"agent.run_requested", "agent.run_completed", "memory.extraction_requested"} <= kinds
    output = {"text": "reserved shipped", "sources": [{"type": "order", "id": 7}], "transferred": False}
    assert read(api, accepted).items() >= {"status": "succeeded", "output": output, "error": None}.items()
    assert transcript(api, customer, "chat") == [("user", "我是保守型"), ("assistant", "reserved shipped")]
    assert api.values(customer) == {"preference:risk_level": "low"}
    trail = {entry["action"] for entry in api.admin.get("/audit", customer=customer)["items"]}
    assert {"run.requested", "run.succeeded"} <= trail


def test_an_end_that_cannot_commit_leaves_no_part_of_itself(api, customer, monkeypatch):
    def refuse_success(db, **entry):
        assert entry["action"] != "run.succeeded"

    monkeypatch.setattr(audit, "add", refuse_success)
    run = ask(api, "orders", "Hello", customer, conversation="chat")
    assert (run["status"], run["output"]) == ("failed", None)
    assert transcript(api, customer, "chat") == [("user", "Hello")]


def test_a_repeated_request_is_one_run(api, customer, firm):
    key = {"Idempotency-Key": unique()}
    first = request(api, "orders", "Hello", customer, "chat", headers=key)
    api.work()
    again = request(api, "orders", "Hello", customer, "chat", headers=key)
    assert (again["id"], again["status"]) == (first["id"], "succeeded")
    assert calls(firm) == ["reserve Hello", "ship Hello"]


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"agent": "nobody"}, "agent"),
        ({"agent": "advisor"}, "customer_id"),
        ({"input": " \n"}, "input"),
        ({"input": "x" * 32_001}, "input"),
        ({"conversation_id": ""}, "conversation_id"),
    ],
)
def test_a_bad_request_names_its_field(api, change, field):
    body = {"agent": "support", "conversation_id": "chat", "input": "Hello", **change}
    assert list(api.post("/runs", body, expect=422)["errors"]) == [field]


@pytest.mark.parametrize("for_customer", [True, False])
def test_secrets_are_masked_in_the_input_and_in_what_a_tool_returns(api, customer, for_customer):
    run = ask(api, "surveyor", "我的取款密码是864209", customer if for_customer else None)
    assert (run["input"], run["output"]["text"]) == ("我的取款密码是[masked]", "PIN: [masked]")
    assert "135790" not in repr(steps(api, run))


def test_without_patience_an_outage_is_tried_three_times_and_finished_steps_once(api, firm, configure_agents):
    configure_agents(agent_patience_seconds=0)
    (firm / "down-ship").touch()
    run = ask(api, "orders")
    wait = "SELECT TIMESTAMPDIFF(MICROSECOND, s.created_at, due_at) / 1e6 FROM agent_runs r JOIN agent_steps s"
    for tries in (1, 2):
        assert (run["status"], run["tries"], run["error"]["code"]) == ("queued", tries, "WAREHOUSE_UNAVAILABLE")
        assert min(ledger.sql(f"{wait} ON s.run_id = r.id WHERE receipt = :ref", ref=run["id"]))[0] >= 2**tries
        run = next_try(api, run)
    assert (run["status"], run["tries"], run["error"]["code"]) == ("failed", 3, "WAREHOUSE_UNAVAILABLE")
    assert calls(firm) == ["reserve Hello", *["ship Hello"] * 3]
    assert steps(api, run, "recovery", "recovered")[1:] == [("retry", False), ("retry", False), (None, None)]


def test_a_bug_fails_at_once_and_its_text_is_not_kept(api, firm):
    (firm / "broken-ship").touch()
    run = ask(api, "orders", "private words")
    assert (run["status"], run["tries"], run["error"]["code"]) == ("failed", 1, "KeyError")
    assert "private" not in repr([run["error"], steps(api, run)])


def test_a_run_waits_for_the_one_before_it_and_others_do_not(api, customer, firm):
    (firm / "down-ship").touch()
    first = ask(api, "orders", "first", customer, conversation="chat")
    (firm / "down-ship").unlink()
    ledger.sql("UPDATE agent_runs SET due_at = NOW() + INTERVAL 1 HOUR WHERE receipt = :ref", ref=first["id"])
    second = ask(api, "orders", "second", customer, conversation="chat")
    assert (second["status"], ask(api, "orders", "other", customer)["status"]) == ("queued", "succeeded")
    next_try(api, first)
    assert read(api, second)["status"] == "succeeded"
    assert calls(firm)[-3:] == ["ship first", "reserve second", "ship second"]


def test_a_conversation_holds_only_so_many_waiting_runs(api):
    for _ in range(runs.MOST_WAITING):
        request(api, "orders", conversation="busy")
    assert request(api, "orders", conversation="busy", expect=429)["code"] == "too_many_runs"
    ledger.sql("DELETE FROM agent_runs WHERE conversation_ref = 'busy'")


def test_cancelling_twice_is_harmless_and_too_late_is_refused(api):
    accepted = request(api, "orders")
    assert [api.post(f"/runs/{accepted['id']}/cancel")["status"] for _ in range(2)] == ["cancelled"] * 2
    assert api.post(f"/runs/{ask(api, 'orders')['id']}/cancel", expect=409)["code"] == "run_finished"


def test_a_tool_that_hangs_meets_the_time_limit(api, firm, configure_agents):
    configure_agents(agent_max_seconds=0.2)
    (firm / "hold-ship").touch()
    run = ask(api, "orders")
    (firm / "hold-ship").unlink()
    assert (run["status"], run["error"]["code"]) == ("failed", "RUN_TIME_LIMIT")


def test_a_waiting_run_says_when_no_worker_is_alive(api):
    accepted = request(api, "orders")
    assert "No worker is alive" in read(api, accepted)["warning"]
    signals.announce(["agent", "relay"])
    assert read(api, accepted)["warning"] is None
    signals.retire(["agent", "relay"])


def test_a_long_poll_and_a_stream_follow_a_run_to_its_end(api, customer):
    own = api.session("customer", customer)
    accepted = request(own, "orders")
    stream = f"/runs/{accepted['id']}/stream"
    with ThreadPoolExecutor() as pool:
        polled, for_customer = pool.submit(read, own, accepted, wait=60), pool.submit(own.request, "GET", stream)
        with api.http.stream("GET", stream, headers={"Authorization": f"Bearer {api.key}"}) as reply:
            lines = reply.iter_lines()
            assert "event: status" in lines  # It has begun before any work is done.
            api.work()
            rest = [line for line in lines if line.startswith("event") and line != "event: status"]
    assert rest == ["event: step", "event: step", "event: done"]
    assert polled.result()["status"] == "succeeded"
    seen = dict(events_of(for_customer.result()))
    assert "step" not in seen
    assert seen["done"]["output"]["text"] == "reserved shipped"
    later = api.request("GET", stream, headers={"Last-Event-ID": str(steps(api, accepted)[0]["id"])})
    assert [data.get("action") for _, data in events_of(later)] == ["ship", None]


def test_with_every_seat_taken_waiters_get_the_present_state(api):
    accepted = request(api, "orders")
    with ExitStack() as seats:
        for _ in range(WAITING_SEATS):
            seats.enter_context(waiting_seat())
        assert api.call("GET", f"/runs/{accepted['id']}?wait=60", timeout=30)["status"] == "queued"
        assert [name for name, _ in events_of(api.request("GET", f"/runs/{accepted['id']}/stream"))] == ["status"]


def test_a_visitors_run_is_theirs_alone_and_is_deleted_after_a_day(api):
    visitor = api.session("visitor", unique())
    run = ask(api, "orders", session=visitor)
    for other in (api, api.admin, api.session("visitor", unique())):
        read(other, run, expect=403)
    runs.prune()
    read(visitor, run)
    ledger.sql("UPDATE agent_runs SET expires_at = expires_at - INTERVAL 1 DAY WHERE receipt = :ref", ref=run["id"])
    runs.prune()
    read(visitor, run, expect=404)
    assert not ledger.sql("SELECT id FROM agent_steps WHERE run_ref = :ref", ref=run["id"])


def test_a_tools_authoritative_data_becomes_a_memory_that_cites_the_step(api, customer):
    ask(api, "surveyor", customer=customer)
    (memory,) = api.memories(customer)
    (evidence,) = api.get(f"{C(customer)}/memories/{memory['id']}")["evidence"]
    assert (memory["key"], memory["value"], evidence["source"]) == ("constraint:max_loss", 8, "step")


def test_a_customers_own_run_makes_only_candidates(api, customer):
    own = api.session("customer", customer)
    ask(api, "surveyor", "我是保守型", session=own)
    assert api.values(customer) == {}
    assert api.values(customer, status="candidate") == {"constraint:max_loss": 8, "preference:risk_level": "low"}
    api.say(customer, "Hello", conversation="advice")
    assert request(own, "advisor", conversation="advice", expect=409)["code"] == "channel_fixed"
