from datetime import timedelta

from domain.access.callers import COMMAND_LINE, Caller
from domain.working import memory
from domain.working.items import Draft
from storage import cache, clock
from tests.support import ledger
from tests.support.api import C, assistant, unique


def path(customer, conversation="chat"):
    return f"{C(customer)}/conversations/{conversation}/working"


def write(api, customer, *items, **options):
    return api.post(path(customer), {"items": items}, **options)


def contents(api, customer, **query):
    return [item["content"] for item in api.get(path(customer), **query)["items"]]


def test_an_action_gets_only_the_confident_items_and_entities_that_it_needs(api, customer):
    write(
        api,
        customer,
        {"type": "intent", "content": "track", "entities": {"order": "A1", "mood": "cross"}, "confidence": 0.7},
        {"type": "intent", "content": "guess", "entities": {"order": "B2"}, "confidence": 0.69},
        {"type": "result", "content": "shipped"},
    )
    assert contents(api, customer) == ["shipped", "track"]
    assert contents(api, customer, type="intent", unsure=True) == ["guess", "track"]
    assert [item["entities"] for item in api.get(path(customer), entity="order")["items"]] == [{"order": "A1"}]
    assert api.get(path(customer, "other"))["items"] == api.get(path(unique()))["items"] == []
    assert "guess" not in api.context(customer, "guess", conversation_id="chat")["text"]
    api.delete(path(customer))
    assert contents(api, customer) == []


def test_an_id_replaces_its_item_and_only_the_newest_are_kept(api, customer):
    for content in ("one", "two"):
        write(api, customer, {"id": "cart", "type": "state", "content": content})
    assert contents(api, customer) == ["two"]
    for batch in range(4):
        write(api, customer, *({"type": "n", "content": f"{batch}-{n}"} for n in range(50)))
    kept = contents(api, customer)
    assert (len(kept), kept[0], kept[-1]) == (memory.MAX_ITEMS, "3-49", "0-0")


def test_use_renews_the_idle_time_but_no_item_outlives_its_own(api, customer, monkeypatch):
    write(api, customer, {"type": "a", "content": "brief", "ttl_seconds": 600}, {"type": "a", "content": "long"})
    write(api, customer, {"type": "a", "content": "x", "ttl_seconds": 86_401}, expect=422)
    with cache.connection() as redis:
        keys = redis.keys(f"mem:work:{ledger.internal_id(customer)}:*")
        assert [redis.expire(key, 600) for key in keys] == [True, True]
        contents(api, customer)
        assert all(1500 < redis.ttl(key) <= 1800 for key in keys)
    now = clock.now()
    for hours, left in ((23, ["long"]), (24, [])):
        monkeypatch.setattr(clock, "now", lambda hours=hours: now + timedelta(hours=hours))
        assert contents(api, customer) == left


def test_without_redis_recent_turns_still_come_from_the_ledger(api, customer, outage):
    api.say(customer, "Where is my order?", assistant("Which one?"))
    write(api, customer, {"type": "intent", "content": "track"})
    with outage("redis"):
        held = api.get(path(customer))
        assert ([turn["content"] for turn in held["turns"]], held["degraded"]) == (
            ["Where is my order?", "Which one?"],
            ["redis"],
        )
        assert api.context(customer, "", conversation_id="chat")["degraded"] == ["redis"]
        write(api, customer, {"type": "intent", "content": "lost"}, expect=503)
        memory.note(COMMAND_LINE, customer, "chat", [Draft("intent", "lost")])
        assert memory.pick(COMMAND_LINE, customer, "chat") == []


def test_secrets_never_reach_redis(api, customer):
    write(api, customer, {"type": "said", "content": "我的取款密码是135790", "entities": {"pin": 246801}})
    [item] = api.get(path(customer))["items"]
    assert ("135790" in item["content"], item["entities"]["pin"] == 246801) == (False, False)


def test_a_risk_officers_notes_are_theirs_alone(api, customer):
    api.say(customer, "Hello")
    officer = Caller("staff", unique(), frozenset({"risk"}))
    api.admin.put(f"/staff/{officer.subject}{C(customer)}")
    memory.note(officer, customer, "chat", [Draft("finding", "suspicious")])
    assert [item.content for item in memory.pick(officer, customer, "chat")] == ["suspicious"]
    assert contents(api.session("customer", customer), customer) == []
