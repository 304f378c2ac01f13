from datetime import UTC, datetime, timedelta

import httpx
import pytest

from keepbook_client import Client, Forbidden, Invalid, Unauthenticated, Unavailable, WaitTimeout, WorkFailed
from tests.support import ledger
from tests.support.api import unique
from tests.support.servers import serving


class LosesReplies(httpx.HTTPTransport):
    """Each request reaches the server, but the first replies never come back."""

    def __init__(self, losses):
        super().__init__()
        self.losses, self.sent = losses, 0

    def handle_request(self, request):
        reply = super().handle_request(request)
        self.sent += 1
        if self.sent <= self.losses:
            reply.close()
            raise httpx.ReadError("lost")
        return reply


def test_remember_recall_context_and_forget(api, client, customer):
    receipt = client.remember(customer, "I prefer low risk investments.")
    api.work()
    assert client.wait(receipt).status == "done"
    found = client.recall(customer, "risk")
    assert (found.memories[0].value, found.messages[0].created_at.tzinfo) == ("low", UTC)
    assert "low risk" in client.context(customer, "What should I buy?").text
    assert client.memory(customer, found.memories[0].id).evidence[0]["conversation_id"] == "default"
    client.forget(customer, found.memories[0].id)
    assert list(client.memories(customer)) == []


def test_events_review_export_and_erasure(api, client, customer):
    client.record(customer, "assessment", investor_type="C2", occurred_at=datetime.now(UTC))
    api.work()
    assert client.profile(customer).investor_type == "C2"
    own = client.with_key(client.issue_key("customer", customer).key)
    candidate = own.write(customer, "note:tea", "Likes oolong")
    assert own.review(customer, candidate.id, "confirm").status == "verified"
    assert "Likes oolong" in str(client.export(customer))
    client.erase(customer)
    assert "Likes oolong" not in str(client.export(customer))


def test_a_request_whose_reply_was_lost_is_sent_again_and_done_once(api, client, customer):
    with Client(api.url, api.key, http=httpx.Client(transport=(network := LosesReplies(2)))) as shaky:
        shaky.remember(customer, "Hello")
    assert (network.sent, len(list(client.messages(customer)))) == (3, 1)


def test_a_request_that_is_not_safe_to_repeat_is_sent_once(api):
    with Client(api.url, api.key, http=httpx.Client(transport=(network := LosesReplies(1)))) as shaky:
        with pytest.raises(Unavailable, match="keepbook status"):
            shaky.issue_key("customer", unique())
        assert network.sent == 1


def test_a_busy_proxy_is_tried_again_and_then_named():
    calls = []

    def proxy(environ, start_response):
        calls.append(environ["PATH_INFO"])
        start_response("503 Service Unavailable", [("Retry-After", "0")])
        return [b"<html>"]

    with serving(proxy) as url, Client(url, "key", retries=2) as client, pytest.raises(Unavailable, match="proxy"):
        client.profile("c")
    assert len(calls) == 3


def test_lists_run_over_every_page(client, customer):
    client.remember(customer, [f"Message {number}" for number in range(450)])
    assert [message.content for message in client.messages(customer)] == [f"Message {number}" for number in range(450)]


@pytest.mark.parametrize("id", ["..", "a/../b?c#d", "张三 100%"])
def test_any_id_stays_one_customers(client, id):
    name = unique()
    client.write(id, f"note:{name}", "x")
    assert f"note:{name}" in [memory.key for memory in client.memories(id)]


def test_waiting_ends_in_an_error_when_the_work_does_not_end_well(client, customer):
    receipt = client.remember(customer, "Hello")
    with pytest.raises(WaitTimeout, match="Nothing is lost"):
        client.wait(receipt, timeout=0.05)
    ledger.sql("UPDATE domain_event_outbox SET status = 'dead' WHERE receipt = :id", id=receipt.id)
    with pytest.raises(WorkFailed, match="keepbook outbox"):
        client.wait(receipt)


def test_errors_name_the_fix(api, client, customer):
    with pytest.raises(Invalid) as raised:
        client.remember(customer, {"role": "robot", "content": "Hello"})
    assert list(raised.value.errors) == ["messages.0.role"]
    admin, name = client.with_key(api.admin.key), unique()
    issued = admin.issue_key("staff", name, roles=["advisor"], expires_at=datetime.now(UTC) + timedelta(days=1))
    advisor = client.with_key(issued.key)
    admin.assign(name, customer)
    assert advisor.recall(customer).memories == []
    admin.withdraw(name, customer)
    with pytest.raises(Forbidden, match="Ask an admin"):
        advisor.recall(customer)
    admin.revoke_key(issued.id)
    for keyless in (advisor, client.with_key("")):
        with pytest.raises(Unauthenticated, match="keepbook keys issue"):
            keyless.me()
