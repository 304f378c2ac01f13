import pytest

from tests.support import ledger
from tests.support.api import C, said
from tests.support.memory import audit, own_session, path_of

RISK = "preference:risk_level"


@pytest.fixture
def own(api, customer):
    return own_session(api, customer)


def candidate(api, customer, *messages):
    api.say(customer, *messages, conversation="help", channel="support")
    return path_of(api, customer, RISK, "candidate")


def listed(api, customer):
    return [item for item in api.admin.get("/candidates", limit=1000)["items"] if item["customer_id"] == customer]


def test_a_candidate_becomes_a_fact_only_with_both_keys(api, customer, own):
    api.say(customer, "我是保守型")
    path = candidate(api, customer, "我改成激进型了")
    assert api.admin.post(f"{path}/approve", expect=409)["code"] == "wrong_status"
    assert listed(api, customer) == []

    assert own.post(f"{path}/confirm")["status"] == "verified"
    api.work()
    assert api.values(customer) == {RISK: "low"}
    assert api.profile(customer)["fields"] == {"risk_level": "low"}
    (shown,) = listed(api, customer)
    assert [evidence["quote"] for evidence in shown["evidence"]] == ["我改成激进型了"]

    approved = api.admin.post(f"{path}/approve")
    assert (approved["id"], approved["status"], approved["version"]) == (shown["id"], "active", 2)
    assert api.profile(customer)["fields"] == {"risk_level": "high"}
    assert len(api.get(path)["conflicts"]) == 1
    assert listed(api, customer) == []
    assert audit(api, customer, "memory.approved") == [{"candidate": shown["id"], "memory": shown["id"]}]


def test_approval_promotes_a_doubtful_candidate(api, customer, own):
    written = own.post(f"{C(customer)}/memories", {"key": RISK, "value": "low", "confidence": 0.5})
    own.post(f"{C(customer)}/memories/{written['id']}/confirm")
    api.admin.post(f"{C(customer)}/memories/{written['id']}/approve")
    assert ledger.count("user_facts", customer) == 1


def test_a_candidate_that_repeats_the_active_memory_adds_to_its_evidence(api, customer, own):
    api.say(customer, "我是保守型")
    (before,) = api.memories(customer)
    path = candidate(api, customer, "我是保守型")
    own.post(f"{path}/confirm")
    approved = api.admin.post(f"{path}/approve")
    assert (approved["id"], approved["evidence_count"]) == (before["id"], 2)
    assert len(api.memories(customer, status="all")) == 1


def test_what_was_said_later_blocks_an_approval(api, customer, own):
    path = candidate(api, customer, said("我是激进型", "2026-01-01T00:00:00Z"))
    own.post(f"{path}/confirm")
    api.say(customer, "我是保守型")
    assert api.admin.post(f"{path}/approve", expect=409)["code"] == "said_later"
    assert api.values(customer) == {RISK: "low"}


def test_the_admin_who_issued_the_confirming_key_may_not_approve(api, customer):
    path = candidate(api, customer, "我是保守型")
    api.session("customer", customer).post(f"{path}/confirm")
    assert api.admin.post(f"{path}/approve", expect=403)["code"] == "issued_confirming_key"
    assert api.staff("admin").post(f"{path}/approve")["status"] == "active"


def test_a_rejected_candidate_is_not_proposed_again_from_the_same_words(api, customer, own):
    path = candidate(api, customer, "我是保守型")
    assert own.post(f"{path}/reject")["status"] == "rejected"
    own.post(f"{path}/confirm", expect=409)
    api.say(customer, "我是保守型。", conversation="again", channel="support")
    assert api.memories(customer, status="candidate") == []
    refused = own.post(f"{C(customer)}/memories", {"key": RISK, "value": "low", "content": "我是保守型"}, expect=409)
    assert refused["code"] == "rejected"
    assert candidate(api, customer, "I am a conservative investor.") != path


def test_rejecting_shows_an_admin_nothing_that_the_customer_did_not_confirm(api, customer):
    rejected = api.admin.post(f"{candidate(api, customer, '我是保守型')}/reject")
    assert (rejected["status"], rejected["content"], rejected["value"]) == ("rejected", "", None)


def test_an_active_memory_cannot_be_rejected(api, customer, own):
    api.say(customer, "我是保守型")
    own.post(f"{path_of(api, customer, RISK)}/reject", expect=409)
