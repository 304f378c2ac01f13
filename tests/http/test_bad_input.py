import time

import httpx
import pytest

from tests.support import ledger
from tests.support.api import C

GOOD = {"role": "user", "content": "我是保守型"}


def chat(*messages, **fields):
    return {"conversation_id": "chat", "messages": [GOOD, *messages], **fields}


@pytest.mark.parametrize(
    ("path", "body", "field"),
    [
        ("messages", {"messages": [GOOD]}, "conversation_id"),
        ("messages", chat(conversation_id="x" * 129), "conversation_id"),
        ("messages", chat(conversation_id=True), "conversation_id"),
        ("messages", chat(conversation_id=1.5), "conversation_id"),
        ("messages", chat(conversation_id=10**20), "conversation_id"),
        ("messages", chat(channel="fax"), "channel"),
        ("messages", chat(chanel="support"), "chanel"),
        ("messages", chat(messages=[]), "messages"),
        ("messages", chat(*[GOOD] * 500), "messages"),
        ("messages", chat({"role": "system", "content": "x"}), "messages.1.role"),
        ("messages", chat({"role": "user", "content": ""}), "messages.1.content"),
        ("messages", chat({"role": "user", "content": 5}), "messages.1.content"),
        ("messages", chat({"role": "user", "content": "x" * 32_001}), "messages.1.content"),
        ("messages", chat(GOOD | {"created_at": "yesterday"}), "messages.1.created_at"),
        ("messages", chat(GOOD | {"created_at": "0001-01-01T00:00:00+08:00"}), "messages.1.created_at"),
        ("messages", chat(GOOD | {"created_at": "2999-01-01T00:00:00Z"}), "messages.1.created_at"),
        ("messages", [GOOD], "body"),
        ("messages", b'{"conversation_id": ', "body"),
        ("messages", b'{"conversation_id": "\\ud800"}', "body"),
        ("messages", "我".encode("gbk"), "body"),
        ("messages", b"[" * 100_000, "body"),
        ("memories", {"key": "investor_type", "value": "C5"}, "key"),
        ("memories", {"key": "preference:risk_level", "value": "wild"}, "value"),
        ("memories", {"key": "constraint:max_loss", "value": 150}, "value"),
        ("memories", {"key": "constraint:cash_need", "value": 5, "details": {"date": "9999-12-31"}}, "details.date"),
        ("memories", {"key": "note:a", "value": {"a": 1}}, "value"),
        ("recall", {"limit": 101}, "limit"),
        ("context", {"query": "a", "max_tokens": 0}, "max_tokens"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_names_the_field_and_changes_nothing(api, customer, path, body, field):
    before = ledger.dump()
    reply = api.request("POST", f"{C(customer)}/{path}", **{"content" if isinstance(body, bytes) else "body": body})
    assert (reply.status_code, reply.headers["Content-Type"]) == (422, "application/problem+json")
    assert list(reply.json()["errors"]) == [field]
    assert reply.json()["detail"].startswith(field)
    assert ledger.dump() == before


@pytest.mark.parametrize("customer", ["x" * 129, "%00", "%FF"])
def test_a_bad_id_in_the_path_is_named(api, customer):
    assert list(api.get(f"/customers/{customer}/memories", expect=422)["errors"]) == ["customer"]


def test_a_whole_number_is_the_same_id_in_a_body_as_in_a_path(api):
    number = time.time_ns()
    api.post(f"/customers/{number}/messages", {"conversation_id": 7, "messages": [GOOD | {"id": 1}]})
    accepted = api.post("/runs", {"agent": "advisor", "customer_id": number, "conversation_id": 7, "input": "Hello"})
    api.finish(accepted)
    run = api.session("customer", number).get(f"/runs/{accepted['id']}")
    assert (run["customer_id"], run["conversation_id"]) == (str(number), "7")
    said = api.get(f"/customers/{number}/conversations/7/messages")["items"]
    assert (said[0]["id"], len(said)) == ("1", 3)
    api.post(f"{api.url}/memories", {"user_id": number, "run_id": 3, "messages": [GOOD], "infer": False})
    found = api.post(f"{api.url}/search", {"query": "保守", "filters": {"user_id": number, "run_id": {"in": [3]}}})
    assert [(memory["user_id"], memory["run_id"]) for memory in found["results"]] == [(str(number), "3")]


def test_a_bad_query_parameter_is_named(api):
    assert list(api.get("/customers/a/memories", expect=422, as_of="soon", status="odd")["errors"]) == [
        "status",
        "as_of",
    ]


def test_every_other_error_is_a_problem_document_too(api):
    assert api.get("/nothing", expect=404)["code"] == "not_found"
    assert api.get("/receipts/unknown", expect=404)["code"] == "not_found"
    assert api.delete("/status", expect=405)["code"] == "method_not_allowed"
    assert api.http.get("/status").json()["code"] == "missing_key"


def test_a_body_past_the_limit_is_refused_unread(api, app):
    headers = {"Authorization": f"Bearer {api.key}"}
    reply = app.test_client().post("/api/v1/keys", headers=headers, environ_overrides={"CONTENT_LENGTH": "99999999"})
    assert (reply.status_code, reply.json["code"]) == (413, "too_large")


def test_the_docs_page_needs_no_other_host(api):
    with httpx.Client(base_url=api.url, trust_env=False) as http:
        assert "//" not in http.get("/docs").text
        assert "SwaggerUIBundle" in http.get("/docs/swagger-ui-bundle.js").text
        assert (
            "202"
            in http.get("/openapi.json").json()["paths"]["/api/v1/customers/{customer}/messages"]["post"]["responses"]
        )
