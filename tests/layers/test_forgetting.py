import pytest

from domain.access.callers import COMMAND_LINE
from domain.experience.projection import EXPERIENCE, FIRM
from domain.working import memory
from domain.working.items import Draft
from storage import cache
from storage.ledger import customers
from storage.ledger.engine import reading
from tests.support import ledger
from tests.support.api import C

WORDS = "Keeps a tortoise named Quillfeather"


def in_redis(customer):
    with cache.connection() as redis:
        keys = redis.keys(f"mem:work:{ledger.internal_id(customer)}:*")
        return repr([redis.hgetall(key) for key in keys if not key.endswith(b":keys")])


def remember(api, customer):
    return api.post(f"{C(customer)}/memories", {"key": "note:pet", "value": WORDS})["id"]


def note(api, customer, content, conversation="chat"):
    api.post(f"{C(customer)}/conversations/{conversation}/working", {"items": [{"type": "topic", "content": content}]})


@pytest.mark.parametrize("whole", [False, True], ids=["a memory", "the customer"])
def test_forgetting_reaches_every_layer_before_any_clean_up_has_run(api, customer, share, whole):
    id = remember(api, customer)
    for conversation in ("chat", "never read again"):
        note(api, customer, "Quillfeather is ill", conversation)
    api.put(f"/facts/customer/{customer}/home", {"value": {"pets": WORDS}})
    api.put(f"/facts/customer/{customer}/names", {"value": {WORDS: True}})
    case = share("A tortoise, Quillfeather, fell ill", customer_id=customer)
    before = api.context(customer, "An ill tortoise", conversation_id="chat")
    assert {source["type"] for source in before["sources"]} == {"fact", "working", "memory", "experience"}

    if whole:
        accepted = api.post(f"{C(customer)}/erasure", {"mode": "delete"})
    else:
        accepted = api.delete(f"{C(customer)}/memories/{id}")
    assert "Quillfeather" in in_redis(customer)
    assert "Quillfeather" not in api.context(customer, "An ill tortoise", conversation_id="chat")["text"]
    assert "Quillfeather" not in repr(api.get(f"/facts/customer/{customer}"))
    api.put(f"/facts/customer/{customer}/home", {"value": WORDS}, headers={"If-Match": '"1"'}, expect=412)

    note(api, customer, "said afterwards")
    api.finish(accepted)
    assert ("Quillfeather" in in_redis(customer), "said afterwards" in in_redis(customer)) == (False, True)
    assert case not in EXPERIENCE.ids(FIRM)


def test_what_an_agent_read_before_a_forgetting_is_not_kept_after_it(api, customer):
    id = remember(api, customer)
    started = reading(customers.find)(customer).revision
    api.finish(api.delete(f"{C(customer)}/memories/{id}"))
    memory.note(COMMAND_LINE, customer, "chat", [Draft("topic", WORDS)], started)
    assert ("Quillfeather" in in_redis(customer), memory.pick(COMMAND_LINE, customer, "chat")) == (False, [])


def test_an_alert_goes_with_the_memory_behind_it_and_no_scan_brings_it_back(api, customer):
    officer = api.staff("risk", customer)
    api.post(f"{C(customer)}/events", {"type": "assessment", "investor_type": "C5"})
    api.say(customer, "我是保守型")
    officer.post("/risk/alerts/scan")
    [alert] = officer.get("/risk/alerts", customer_id=customer)["items"]
    api.delete(f"{C(customer)}/memories/{alert['evidence'][-1]['id']}")
    officer.get(f"/risk/alerts/{alert['id']}", expect=404)
    officer.post("/risk/alerts/scan")
    assert officer.get("/risk/alerts", customer_id=customer)["items"] == []
