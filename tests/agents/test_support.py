"""The support agent, and the list of handovers."""

import pytest

from domain.agents import runs
from domain.agents.hosted.support import wants_person
from tests.support import ledger
from tests.support.api import C, unique
from tests.support.runs import ask, call, read, request, script, steps

pytestmark = pytest.mark.usefixtures("clean_log")

ARTICLES = {
    "Gift vouchers": "Gift vouchers expire after 18 months. Vouchers cannot be exchanged for cash.",
    "保管箱租金": "保管箱租金为每年六百元，到期前一个月可续租。",
}
QUESTION = "When do gift vouchers expire?"
UNKNOWN = "Do penguins have knees?"


@pytest.fixture(scope="module")
def articles(_api):
    added = {
        t: _api.admin.post("/knowledge", {"collection": "faq", "title": t, "content": c}) for t, c in ARTICLES.items()
    }
    _api.work()
    yield {title: accepted["id"] for title, accepted in added.items()}
    for accepted in added.values():
        _api.admin.delete(f"/knowledge/{accepted['id']}")
    _api.work()


def waiting(session, run):
    return [h for h in session.get("/handovers", limit=1000)["items"] if h["conversation_id"] == run["conversation_id"]]


@pytest.mark.parametrize(("question", "title"), [(QUESTION, "Gift vouchers"), ("保管箱一年租金多少？", "保管箱租金")])
def test_a_visitor_gets_a_cited_answer_and_nothing_is_remembered(api, articles, question, title):
    name = unique()
    output = ask(api, "support", question, session=api.session("visitor", name))["output"]
    assert ARTICLES[title] in output["text"]
    assert ([(s["id"], s["title"]) for s in output["sources"]], output["transferred"]) == (
        [(articles[title], title)],
        False,
    )
    assert not ledger.sql("SELECT id FROM customers WHERE ref = :ref", ref=name)


def test_it_answers_by_keywords_while_milvus_is_away_and_the_log_says_so(api, articles, configure):
    configure(milvus_url="")
    run = ask(api, "support", QUESTION)
    assert "18 months" in run["output"]["text"]
    assert steps(api, run, "status", "error", "recovery") == [("degraded", "MILVUS_UNAVAILABLE", "partial_result")]


def test_it_recalls_nothing_and_yields_only_candidates(api, customer, articles, model):
    api.post(f"{C(customer)}/memories", {"key": "note:pet", "value": "Has a parrot"})
    requests = script(model, "After 18 months.")
    run = ask(api, "support", QUESTION, customer)
    assert (run["output"]["text"], run["output"]["sources"][0]["id"]) == ("After 18 months.", articles["Gift vouchers"])
    assert "parrot" not in repr(requests)
    assert api.get(f"{C(customer)}/conversations")["items"][0]["channel"] == "support"


@pytest.mark.parametrize(
    ("replies", "objection"), [(["They do, two each."], "UNCITED_ANSWER"), ([call("hand_over"), "One moment."], None)]
)
def test_a_model_without_a_passage_hands_over_whether_it_wants_to_or_not(api, articles, model, replies, objection):
    script(model, *replies)
    run = ask(api, "support", UNKNOWN)
    assert run["output"]["transferred"]
    assert "two each" not in run["output"]["text"]
    assert steps(api, run, "error")[-1] == (objection,)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        *((text, True) for text in ("转人工", "我要轉人工客服！", "人工", "Can I speak to a human?", "Agent, please")),
        *(
            (text, False)
            for text in ("我要人工智能基金", "不用转人工", "I don't want to talk to a person", "Personal loan")
        ),
    ],
)
def test_asking_for_a_person_is_understood(text, wanted):
    assert wants_person(text) == wanted


def test_a_request_for_a_person_does_not_wait_for_the_model(api, model):
    requests = script(model, 503)
    assert (ask(api, "support", "转人工")["output"]["transferred"], requests) == (True, [])


def test_a_greeting_is_not_handed_over(api):
    assert [ask(api, "support", text)["output"]["transferred"] for text in ("Hello there!", "你好")] == [False, False]


@pytest.mark.parametrize(
    ("text", "handed_over"),
    [
        ("I like gold.", False),
        ("Hi, I like index funds, but I won't touch crypto. Thanks!", False),
        ("我是保守型，不碰股票。", False),
        ("I like gold and my card was stolen.", True),
        ("我喜欢黄金，我的卡被盗了", True),
        ("I like gold. Can I speak to a human?", True),
    ],
)
def test_a_statement_is_noted_and_only_what_else_was_said_is_handed_over(api, customer, articles, text, handed_over):
    output = ask(api, "support", text, session=api.session("customer", customer))["output"]
    assert (output["transferred"], output["sources"]) == (handed_over, [])
    assert "awaits your confirmation" in output["text"] or "需经您确认" in output["text"]
    assert api.values(customer, status="candidate")


def test_a_visitor_is_not_told_that_anything_was_noted(api, articles):
    assert (
        "noted" not in ask(api, "support", "I like gold.", session=api.session("visitor", unique()))["output"]["text"]
    )


def test_staff_claim_and_close_a_handover_which_a_conversation_has_once(api, customer, articles):
    own, advisor, operator = api.session("customer", customer), api.staff("advisor", customer), api.staff("operator")
    accepted = request(own, "support", UNKNOWN, conversation=customer)
    assert "conversation.transfer_requested" in {step["event"] for step in api.finish(accepted)["steps"]}
    run = ask(api, "support", "转人工", session=own, conversation=customer)
    assert run["output"]["transferred"]
    (handover,) = waiting(advisor, run)
    assert (handover["question"], handover["reason"], handover["customer_id"]) == (UNKNOWN, "no_answer", customer)
    assert [h["question"] for h in waiting(operator, run)] == [None]
    assert waiting(api.staff("advisor"), run) == []
    path = f"/handovers/{handover['id']}"
    assert advisor.post(f"{path}/claim")["status"] == "claimed"
    assert operator.post(f"{path}/claim", expect=409)["code"] == "handover_claimed"
    advisor.post(f"{path}/close")
    assert waiting(advisor, run) == []
    ask(api, "support", "转人工", session=own, conversation=customer)
    assert [h["reason"] for h in waiting(advisor, run)] == ["requested"]


def test_a_visitors_question_is_kept_until_somebody_has_dealt_with_it(api):
    def a_week_later():
        ledger.sql("UPDATE agent_runs SET expires_at = expires_at - INTERVAL 7 DAY WHERE receipt = :ref", ref=run["id"])
        runs.prune()

    visitor, operator = api.session("visitor", unique()), api.staff("operator")
    run = ask(api, "support", UNKNOWN, session=visitor)
    a_week_later()
    (handover,) = waiting(operator, run)
    assert handover["question"] == UNKNOWN
    operator.post(f"/handovers/{handover['id']}/close")
    a_week_later()
    read(visitor, run, expect=404)
