import json

import pytest

from tests.support import ledger
from tests.support.api import C

SAID = "你好，我是保守型"


def facts(*changes):
    fact = {"key": "preference:risk_level", "value": "low", "quote": "我是保守型", "confidence": 0.9}
    return json.dumps({"facts": [fact | change for change in changes]})


def extraction_step(api, accepted):
    receipt = api.get(f"/receipts/{accepted['receipt']}")
    return receipt["status"], next(step for step in receipt["steps"] if step["queue"] == "extraction")


def test_the_models_facts_become_memories(api, customer, model):
    model.replies = [facts({})]
    api.say(customer, SAID)
    assert [(m["value"], m["content"]) for m in api.memories(customer)] == [("low", "我是保守型")]
    assert json.loads(model.requests[0]["messages"][1]["content"])["message"] == SAID


def test_a_message_without_signal_words_costs_no_call(api, customer, model):
    api.say(customer, "Thanks, bye!")
    assert model.requests == []


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        ('{"facts":[', "MODEL_OUTPUT_INVALID"),
        ("The customer is cautious.", "MODEL_OUTPUT_INVALID"),
        ({"content": facts({}), "finish_reason": "length"}, "MODEL_OUTPUT_CUT_OFF"),
        (facts({}, {"key": "goal:housing", "value": True, "quote": "我想买房"}), "MODEL_QUOTE_NOT_FOUND"),
        (facts({"key": "investor_type", "value": "C5"}), "MODEL_OUTSIDE_VOCABULARY"),
        (facts({"key": "note:mood"}), "MODEL_OUTSIDE_VOCABULARY"),
        (facts({"value": "reckless"}), "MODEL_OUTSIDE_VOCABULARY"),
    ],
)
def test_bad_output_writes_nothing_shows_and_keeps_the_message(api, customer, model, reply, code):
    model.replies = [reply]
    accepted = api.send(customer, SAID)
    ledger.drain()
    assert extraction_step(api, accepted)[1]["error"] == code
    assert api.memories(customer, status="all") == []
    assert api.get(f"{C(customer)}/conversations/chat/messages")["items"][0]["content"] == SAID


@pytest.mark.parametrize("status", [429, 500, 503])
def test_an_outage_of_the_model_spends_no_tries(api, customer, model, status):
    model.replies = [*[status] * 7, facts({})]
    accepted = api.send(customer, SAID)
    for _ in range(7):
        ledger.drain()
        ledger.skip_waits()
    state, step = extraction_step(api, accepted)
    assert (state, step["tries"], step["error"]) == ("pending", 0, "LLM_UNAVAILABLE")
    api.finish(accepted)
    assert len(api.memories(customer)) == 1
