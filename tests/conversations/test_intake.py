from concurrent.futures import ThreadPoolExecutor

from tests.support import ledger
from tests.support.api import C, assistant, said

HELLO = {"conversation_id": "chat", "messages": [{"role": "user", "content": "Hello"}]}


def transcript(api, customer, **query):
    return api.get(f"{C(customer)}/conversations/chat/messages", **query)


def test_a_chat_is_drawn_again_in_the_order_it_was_said_page_by_page(api, customer):
    api.send(customer, said("third", "2025-01-03T08:00:00+08:00"), said("first", "2025-01-01T00:00:00Z"))
    api.send(customer, assistant("second", created_at="2025-01-02T08:00:00", id="m2", name="Ada"))
    first = transcript(api, customer, limit=2)
    rest = transcript(api, customer, limit=2, cursor=first["next"])
    assert [(m["content"], m["created_at"]) for m in first["items"] + rest["items"]] == [
        ("first", "2025-01-01T00:00:00Z"),
        ("second", "2025-01-02T00:00:00Z"),
        ("third", "2025-01-03T00:00:00Z"),
    ]
    assert rest["next"] is None
    assert [(c["id"], c["channel"]) for c in api.get(f"{C(customer)}/conversations")["items"]] == [("chat", "advisory")]


def test_a_repeated_message_id_is_stored_once(api, customer):
    message = {"content": "Hello", "id": "m1"}
    assert [api.send(customer, message, message)["stored"] for _ in range(2)] == [1, 0]
    assert api.send(customer, message, conversation="another")["stored"] == 1


def test_the_first_message_fixes_the_channel(api, customer):
    api.send(customer, "Hello", channel="support")
    assert api.post(f"{C(customer)}/messages", {**HELLO, "channel": "advisory"}, expect=409)["code"] == "channel_fixed"
    api.say(customer, "我是保守型")
    assert api.values(customer) == {}
    assert api.values(customer, status="candidate") == {"preference:risk_level": "low"}
    assert api.recall(customer, "保守")["messages"] == []


def test_one_idempotency_key_does_the_work_once_even_when_sent_at_once(api, customer):
    def send(_):
        return api.post(f"{C(customer)}/messages", HELLO, headers={"Idempotency-Key": customer})

    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(send, range(8)))
    assert replies == [replies[0]] * 8
    assert ledger.count("messages", customer) == 1


def test_an_idempotency_key_belongs_to_one_caller_and_one_request(api, customer):
    path, headers = f"{C(customer)}/messages", {"Idempotency-Key": customer}
    mine = api.post(path, HELLO, headers=headers)
    assert api.session("application", "other").post(path, HELLO, headers=headers)["receipt"] != mine["receipt"]
    refusal = api.post(path, {**HELLO, "conversation_id": "new"}, headers=headers, expect=422)
    assert refusal["code"] == "idempotency_key_reused"
    assert ledger.count("conversations", customer) == 1


def test_the_largest_message_and_the_largest_batch_are_taken(api, customer):
    assert api.send(customer, "字" * 32_000, *["Hello"] * 499)["stored"] == 500
    assert transcript(api, customer)["items"][0]["content"] == "字" * 32_000


def test_an_unknown_customer_reads_as_empty(api, customer):
    assert api.memories(customer) == []
    assert api.profile(customer).items() >= {"version": 0, "investor_type": None, "fields": {}}.items()
    assert api.recall(customer, "anything") == {"memories": [], "messages": [], "degraded": []}
    assert api.context(customer, "anything")["text"] == ""
