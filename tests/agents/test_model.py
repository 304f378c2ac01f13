"""The loop, against a scripted OpenAI-compatible server."""

import threading
from pathlib import Path

import pytest
from werkzeug import Response

from tests.support import ledger
from tests.support.api import unique
from tests.support.runs import ask, call, calls, next_try, script, steps
from tests.support.servers import serving

pytestmark = pytest.mark.usefixtures("firm")


def test_the_model_calls_tools_and_sees_their_results(api, model):
    requests = script(model, call("reserve"), "It is reserved.")
    run = ask(api, "clerk")
    assert run["output"] == {"text": "It is reserved.", "sources": [{"type": "order", "id": 7}], "transferred": False}
    assert [tool["function"]["name"] for tool in requests[0]["tools"]] == ["reserve", "ship", "recall"]
    *_, called, result = requests[1]["messages"]
    assert (result["tool_call_id"], "reserved" in result["content"]) == (called["tool_calls"][0]["id"], True)
    assert steps(api, run, "action", "status") == [(name, "ok") for name in ("model", "reserve", "model", "review")]


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        (429, "LLM_UNAVAILABLE"),
        (500, "LLM_UNAVAILABLE"),
        (503, "LLM_UNAVAILABLE"),
        ("silence", "LLM_UNAVAILABLE"),
        ({"content": "It is res", "finish_reason": "length"}, "MODEL_OUTPUT_CUT_OFF"),
        (b'{"choices": [{"message": {"con', "MODEL_OUTPUT_CUT_OFF"),
    ],
)
def test_a_passing_fault_is_tried_again_from_the_last_finished_step(api, model, firm, configure, fault, code):
    over = threading.Event()
    if fault == "silence":
        configure(llm_timeout_seconds=3)
    requests = script(
        model, call("reserve"), (lambda _: over.wait(60) and "Late") if fault == "silence" else fault, "Done."
    )
    run = ask(api, "clerk")
    over.set()
    assert (run["status"], run["error"]["code"]) == ("queued", code)
    run = next_try(api, run)
    assert (run["status"], run["output"]["text"], run["error"]) == ("succeeded", "Done.", None)
    assert (calls(firm), len(requests), requests[2]) == (["reserve Hello"], 3, requests[1])
    assert steps(api, run, "error", "recovery", "recovered")[2] == (code, "retry", True)


def test_an_outage_of_the_model_spends_no_tries(api, model):
    script(model, *[503] * 5, "Done.")
    run = ask(api, "clerk")
    for _ in range(5):
        assert (run["status"], run["tries"], run["error"]["code"]) == ("queued", 0, "LLM_UNAVAILABLE")
        run = next_try(api, run)
    assert (run["status"], run["tries"], run["output"]["text"]) == ("succeeded", 1, "Done.")


def test_an_outage_that_outlasts_the_patience_ends_the_run(api, model):
    script(model, 503)
    run = ask(api, "clerk")
    ledger.sql("UPDATE agent_runs SET created_at = created_at - INTERVAL 5 MINUTE WHERE receipt = :id", id=run["id"])
    later = [next_try(api, run) for _ in range(3)]
    assert [(each["status"], each["tries"]) for each in later] == [("queued", 1), ("queued", 2), ("failed", 3)]
    assert later[-1]["error"]["code"] == "LLM_UNAVAILABLE"


def test_a_wrong_key_fails_at_once(api, model):
    script(model, 401)
    run = ask(api, "clerk")
    assert (run["status"], run["tries"], run["error"]["code"]) == ("failed", 1, "LLM_HTTP_401")


@pytest.mark.parametrize(
    ("reply", "logged"),
    [
        (call("open_vault"), ("unknown_tool", "UNKNOWN_TOOL")),
        (call("recall", '{"query": "go'), ("recall", "BAD_ARGUMENTS")),
        (call("recall", {"query": 5}), ("recall", "BAD_ARGUMENTS")),
        (call("recall"), ("recall", "NO_CUSTOMER")),
        (call("ship"), ("ship", "KeyError")),
    ],
)
def test_a_call_that_goes_wrong_is_told_to_the_model(api, model, firm, reply, logged):
    (firm / "broken-ship").touch()
    requests = script(model, reply, "Sorry.")
    run = ask(api, "clerk")
    assert run["output"]["text"] == "Sorry."
    assert logged[1] in requests[1]["messages"][-1]["content"]
    assert steps(api, run, "action", "error", "recovery", "recovered")[1] == (*logged, "told_model", True)


def test_a_model_that_never_stops_meets_the_step_limit(api, model, configure_agents):
    configure_agents(agent_max_steps=5)
    script(model, call("reserve"))
    run = ask(api, "clerk")
    assert (run["status"], run["error"]["code"], len(steps(api, run))) == ("failed", "RUN_STEP_LIMIT", 5)


def test_an_empty_answer_gives_way_to_the_plain_one(api, model):
    script(model, " ")
    assert ask(api, "prices")["output"]["text"] == "12"


def test_the_model_sees_a_conversations_earlier_turns_and_nobody_elses(api, model):
    requests = script(model, "Noted.")
    first, second = (api.session("visitor", unique()) for _ in range(2))
    for visitor, words in ((first, "I am Ann"), (second, "I am Bob"), (first, "Who am I?")):
        ask(api, "clerk", words, session=visitor, conversation="chat")
    assert [message["content"] for message in requests[-1]["messages"][1:]] == ["I am Ann", "Noted.", "Who am I?"]


def test_the_manuals_example_is_an_agent_that_runs(api, customer, model, firm, configure_agents, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs" / "agents.md").read_text("utf-8")
    example = manual.partition("```python\n")[2].partition("```")[0]
    with serving(Response('{"where": "Leeds"}')) as url:
        (firm / "shop_agents.py").write_text(example.replace("https://orders.example", url))
        monkeypatch.syspath_prepend(firm)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        configure_agents(agent_modules="shop_agents")
        requests = script(model, call("track", {"number": 7}), "In Leeds.")
        run = ask(api, "parcels", "Where is order 7?", customer)
    assert "Leeds" in requests[1]["messages"][-1]["content"]
    assert run["output"]["sources"][-1] == {"type": "order", "id": 7}
