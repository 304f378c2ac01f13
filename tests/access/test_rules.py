from datetime import timedelta

import pytest

from domain.access import guard, policy
from domain.access.callers import job
from storage import clock
from storage.ledger.engine import reading
from tests.support import ledger
from tests.support.api import C, Session, unique


def test_a_refusal_names_its_reason_whether_or_not_the_customer_exists(api, customer):
    api.say(customer, "我是保守型")
    for session, code in (
        (api.staff("advisor"), "not_assigned"),
        (api.staff("operator", customer), "missing_capability"),
    ):
        known, unknown = (session.get(f"{C(name)}/memories", expect=403) for name in (customer, unique()))
        assert known == unknown
        assert known["code"] == code


def test_a_withdrawn_assignment_closes_the_cache_too(api, customer):
    api.say(customer, "我是保守型")
    advisor = api.session("staff", "9020", "advisor")
    api.admin.put(f"/staff/9020{C(customer)}")
    assert advisor.post(f"{C(customer)}/recall", {"query": "风险"})["memories"]
    api.admin.delete(f"/staff/9020{C(customer)}")
    advisor.post(f"{C(customer)}/recall", {"query": "风险"}, expect=403)


def test_nobody_assigns_to_themselves(api, customer):
    assert api.admin.put(f"/staff/admin{C(customer)}", expect=403)["code"] == "self_assignment"


def test_a_job_reads_only_its_target(stores):
    may = [reading(guard.allows)(job("scan", target), policy.READ, "a") for target in ("a", "b", None)]
    assert may == [True, False, False]


def test_ids_are_compared_exactly(api, customer):
    names = [
        customer + end for end in ("a", "A", "ａ", "a ", "9001", "900", '" or id!="', "*", "%", "/x", "%2Fx", "客")
    ]
    names.append(f"{customer}a/conversations/chat")
    for number, name in enumerate(names):
        api.send(name, f"我喜欢黄金，{number}")
    api.work()
    for number, name in enumerate(names):
        found = api.session("customer", name).post(f"{C(name)}/recall", {"query": "黄金"})
        assert [message["content"] for message in found["messages"]] == [f"我喜欢黄金，{number}"]
        assert [memory["evidence_count"] for memory in found["memories"]] == [1]


def test_another_customers_memory_is_not_found_by_its_id(api, customer):
    api.say(customer, "我是保守型")
    api.get(f"{C(unique())}/memories/{api.memories(customer)[0]['id']}", expect=404)


def test_keys_are_stored_hashed(api):
    assert api.session("application", "shop").key not in str(ledger.dump())


def test_a_revoked_or_expired_key_stops_at_once(api):
    tomorrow = (clock.now() + timedelta(days=1)).isoformat()
    revoked, expired = (
        api.admin.post("/keys", {"kind": "application", "subject": "a", "expires_at": tomorrow}) for _ in "ab"
    )
    for issued in (revoked, expired):
        Session(api.http, issued["key"]).get("/status")
    api.admin.delete(f"/keys/{revoked['id']}")
    ledger.sql("UPDATE api_keys SET expires_at = NOW(6) WHERE id = :id", id=expired["id"])
    for issued in (revoked, expired):
        Session(api.http, issued["key"]).get("/status", expect=401)


@pytest.mark.parametrize(("kind", "roles"), [("customer", ["admin"]), ("staff", [])])
def test_only_staff_keys_have_roles(api, kind, roles):
    assert "roles" in api.admin.post("/keys", {"kind": kind, "subject": "a", "roles": roles}, expect=422)["errors"]


def test_changes_and_staff_reads_are_audited_without_text(api, customer):
    api.say(customer, "我是保守型")
    api.staff("risk", customer).post(f"{C(customer)}/recall", {"query": "保守"})
    api.recall(customer, "保守")
    trail = api.admin.get("/audit", customer=customer)["items"]
    assert [entry["action"] for entry in trail] == ["audit.read", "recall.read", "customer.assigned", "messages.posted"]
    assert trail[1]["key_issuer"] == "staff:admin"
    assert "保守" not in str(trail)
