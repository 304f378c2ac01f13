from concurrent.futures import ThreadPoolExecutor

import httpx

from api import blueprint
from api.capacity import WAITING_SEATS
from tests.support.api import C
from tests.support.waiting import eventually


def test_a_key_past_its_rate_is_refused_and_others_are_not(api, customer, configure):
    configure(public_requests_a_minute=3)
    session = api.session("customer", customer)
    replies = [session.request("GET", f"{C(customer)}/profile") for _ in range(7)]  # A minute may end among them.
    assert [reply.status_code for reply in replies[:3]] == [200] * 3
    refused = next(reply for reply in replies if reply.status_code != 200)
    assert (refused.status_code, refused.json()["code"], "Retry-After" in refused.headers) == (
        429,
        "rate_limited",
        True,
    )
    api.session("customer", customer).get(f"{C(customer)}/profile")
    for _ in range(7):
        api.profile(customer)


def test_with_every_waiting_seat_taken_a_long_poll_answers_at_once(api, customer):
    path = f"/receipts/{api.send(customer, 'Hello')['receipt']}"
    with ThreadPoolExecutor(WAITING_SEATS) as pool:
        waiting = [pool.submit(api.get, path, wait=60) for _ in range(WAITING_SEATS)]
        eventually(lambda: blueprint._seats._value == 0)
        assert api.get(path, wait=60)["status"] == "pending"
        api.work()
    assert {future.result()["status"] for future in waiting} == {"done"}


def test_metrics_count_requests_and_name_no_customer(api, customer):
    api.say(customer, "我是保守型")
    for _ in range(2):
        api.recall(customer, "风险")
    text = httpx.get(f"{api.url}/metrics", trust_env=False).text
    for line in (
        'keepbook_request_seconds_count{method="POST",route="/api/v1/customers/<customer>/recall",status="200"}',
        'keepbook_recall_cache_total{result="hit"}',
        'keepbook_store_up{store="mysql"} 1.0',
        'keepbook_backlog_age_seconds{queue="profile"}',
        'keepbook_dead_events{queue="mail"}',
    ):
        assert line in text
    assert customer not in text


def test_a_refusal_for_depth_or_date_states_the_limit(api, customer):
    path = f"{C(customer)}/messages"
    assert "at most 1024 deep" in api.request("POST", path, content=b"[" * 1025 + b"]" * 1025).text
    message = {"role": "user", "content": "Hello", "created_at": "2999-01-01T00:00:00Z"}
    assert "a day ahead" in api.request("POST", path, {"conversation_id": "a", "messages": [message]}).text
