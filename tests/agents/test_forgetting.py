"""Forgetting reaches runs, finished or under way."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from domain.forgetting import portability
from storage import clock
from tests.support import ledger
from tests.support.api import C, unique
from tests.support.runs import ask, calls, next_try, read, request, script, steps
from tests.support.waiting import eventually

pytestmark = pytest.mark.usefixtures("firm")


@pytest.fixture
def memory(api, customer):
    written = api.post(f"{C(customer)}/memories", {"key": "note:pet", "value": "Keeps an axolotl at home"})
    api.finish(written)
    return f"{C(customer)}/memories/{written['id']}"


@contextmanager
def under_way(api, customer, firm):
    """A run that has recalled the customer's memories, and goes on when the block ends."""
    (firm / "hold-ship").touch()
    accepted = request(api, "confidant", "Hello", customer)
    with ThreadPoolExecutor() as pool:
        pool.submit(api.work)
        try:
            eventually(lambda: calls(firm))
            assert "axolotl" in repr(steps(api, accepted))
            yield accepted
        finally:
            (firm / "hold-ship").unlink()


def holders():
    return [table for table, rows in ledger.dump().items() if "axolotl" in rows]


def test_a_forgotten_memory_leaves_the_log_and_the_answer_even_in_other_words(api, customer, memory, model):
    script(model, "Good morning. An axolotl needs cool water.")
    run = ask(api, "confidant", "Hello", customer)
    accepted = api.delete(memory)
    shown = read(api, run)["output"]
    assert (shown["text"].startswith("Good morning."), "axolotl" in repr([shown, steps(api, run)])) == (True, False)
    assert "note:pet" not in repr(shown)
    api.finish(accepted)
    assert holders() == []


def test_a_question_that_stated_the_memory_loses_it_as_the_message_does(api, customer):
    run = ask(api, "orders", "我喜欢黄金。因为axolotl是金色的。", customer)
    api.finish(api.delete(f"{C(customer)}/memories/{api.memories(customer)[0]['id']}"))
    assert (read(api, run)["input"], holders()) == ("[forgotten]", [])


def test_a_run_that_read_a_memory_starts_afresh_once_it_is_forgotten(api, customer, firm, memory):
    with under_way(api, customer, firm) as accepted:
        api.delete(memory)
    assert next_try(api, accepted)["status"] == "succeeded"
    assert holders() == []


def test_a_run_under_way_brings_nothing_back_after_an_erasure(api, customer, firm, memory):
    with under_way(api, customer, firm) as accepted:
        erasure = api.post(f"{C(customer)}/erasure", {"mode": "delete"})
    api.finish(erasure)
    api.finish(accepted)
    read(api, accepted, expect=404)
    assert (holders(), ledger.count("messages", customer)) == ([], 0)


def test_imported_runs_are_history_of_the_new_customer_alone(api, customer, model):
    requests, copy = script(model, "Noted."), unique()
    ask(api, "clerk", "I am Ann", customer, conversation="chat")
    request(api, "clerk", "Never answered", customer)
    document = api.get(f"{C(customer)}/export")
    restored = [portability.restore(copy, clock.now(), document["tables"], {}).receipt for _ in range(2)]
    assert [bool(receipt) for receipt in restored] == [True, False]
    unanswered, answered = api.get(f"{C(copy)}/runs")["items"]
    assert (unanswered["status"], steps(api, answered, "run_id")[0]) == ("cancelled", (answered["id"],))
    ask(api, "clerk", "I am the original", customer, conversation="chat")
    ask(api, "clerk", "Who am I?", copy, conversation="chat")
    assert [message["content"] for message in requests[-1]["messages"][1:]] == ["I am Ann", "Noted.", "Who am I?"]
