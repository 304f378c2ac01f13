from concurrent.futures import ThreadPoolExecutor
from itertools import permutations

import pytest

from tests.support import ledger
from tests.support.api import C, assistant, said, unique

RISK = "preference:risk_level"


def account(api, customer):
    (memory,) = api.memories(customer)
    return api.get(f"{C(customer)}/memories/{memory['id']}")


def test_a_statement_becomes_a_memory_with_evidence_a_fact_and_a_snapshot(api, customer):
    receipt = api.say(customer, {"content": "你好，我是保守型", "id": "m1"})
    memory = account(api, customer)
    assert (memory["key"], memory["value"], memory["version"], memory["status"]) == (RISK, "low", 1, "active")
    (evidence,) = memory["evidence"]
    assert (evidence["message_id"], evidence["conversation_id"]) == ("m1", "chat")
    assert "保守型" in evidence["quote"]
    assert api.profile(customer)["fields"] == {"risk_level": "low"}
    assert {"extraction", "profile", "projection"} <= {step["queue"] for step in receipt["steps"]}


def test_a_change_of_mind_makes_a_version_a_conflict_and_a_snapshot(api, customer):
    api.say(customer, "我是保守型")
    api.say(customer, "我改成激进型了")
    memory = account(api, customer)
    assert [(v["value"], v["status"], v["version"]) for v in memory["history"]] == [
        ("low", "superseded", 1),
        ("high", "active", 2),
    ]
    assert len(memory["conflicts"]) == memory["evidence_count"] == 1
    snapshots = api.get(f"{C(customer)}/profile/versions")["items"]
    assert [(s["version"], s["fields"]["risk_level"]) for s in snapshots] == [(2, "high"), (1, "low")]
    assert "保守" not in api.context(customer, "我是保守型吗")["text"]


def test_liking_then_not_liking_keeps_both_in_the_history(api, customer):
    api.say(customer, "我喜欢股票", "我不喜欢股票了")
    assert [version["value"] for version in account(api, customer)["history"]] == ["like", "avoid"]


def test_the_order_of_arrival_does_not_matter(api):
    statements = [
        said(text, f"2025-0{n}-01T00:00:00Z") for n, text in enumerate(["我是保守型", "我是激进型", "我是保守型"], 1)
    ]
    for order in permutations(statements):
        customer = unique()
        for message in order:
            api.say(customer, message)
        memory = account(api, customer)
        assert [(v["value"], v["evidence_count"], v["valid_from"][:7]) for v in memory["history"]] == [
            ("low", 1, "2025-01"),
            ("high", 1, "2025-02"),
            ("low", 1, "2025-03"),
        ]
        assert len(memory["conflicts"]) == 2
        for time in ("2025-02-15T00:00:00Z", "2025-02-15T08:00:00 08:00"):  # An unescaped `+` becomes a space.
            assert api.values(customer, as_of=time) == {RISK: "high"}


@pytest.mark.parametrize("message", [assistant("您偏好稳健"), assistant("我是保守型"), "我妈只买国债"])
def test_only_the_customers_words_about_themselves_count(api, customer, message):
    api.say(customer, "我是保守型")
    receipt = api.say(customer, message)
    assert account(api, customer)["evidence_count"] == 1
    assert all(s["outcome"] == {"result": "nothing_found"} for s in receipt["steps"] if s["queue"] == "extraction")


def test_one_sentence_sent_eight_times_at_once_is_one_memory(api, customer):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: (api.send(customer, "我是保守型"), ledger.drain()), range(8)))
    assert account(api, customer)["evidence_count"] == 8


def test_a_message_read_again_is_no_new_evidence(api, customer):
    receipt = api.say(customer, "我是保守型")
    ledger.sql(
        "INSERT INTO domain_event_outbox (event_type, queue, customer_id, payload, created_at) "
        "SELECT event_type, queue, customer_id, payload, created_at FROM domain_event_outbox WHERE receipt = :id",
        id=receipt["id"],
    )
    assert ledger.drain() == []
    assert account(api, customer)["evidence_count"] == api.profile(customer)["version"] == 1


def test_a_relative_date_counts_from_the_message(api, customer):
    api.say(customer, said("下个月要用十万", "2024-03-10T10:00:00+08:00"))
    (memory,) = api.memories(customer, status="expired")
    assert (memory["value"], memory["details"]["date"][:7]) == (100_000, "2024-04")
    assert api.memories(customer) == api.recall(customer, "用钱")["memories"] == []
    assert api.profile(customer)["fields"] == {}


def test_an_unsure_memory_needs_a_second_piece_of_evidence_to_become_a_fact(api, customer):
    for expected in ({}, {"risk_level": "low"}):
        api.finish(api.post(f"{C(customer)}/memories", {"key": RISK, "value": "low", "confidence": 0.89}))
        assert api.profile(customer)["fields"] == expected


def test_a_superseded_fact_goes_at_once(api, customer):
    api.say(customer, "我是保守型")
    api.post(f"{C(customer)}/memories", {"key": RISK, "value": "high", "confidence": 0.5})
    assert ledger.count("user_facts", customer) == 0
    assert "low" not in api.context(customer, "risk")["text"]


def test_a_customers_own_write_is_only_a_candidate(api, customer):
    api.say(customer, "我是保守型")
    written = api.session("customer", customer).post(f"{C(customer)}/memories", {"key": RISK, "value": "high"})
    api.work()
    assert written["status"] == "candidate"
    assert api.values(customer) == {RISK: "low"}
    assert api.profile(customer)["fields"] == {"risk_level": "low"}
