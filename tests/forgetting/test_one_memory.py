import pytest

from domain.access.callers import COMMAND_LINE
from domain.forgetting import requests
from storage import clock
from storage.vectors import MEMORIES
from tests.support import ledger
from tests.support.api import C, assistant, said, unique
from tests.support.memory import every_read, forget, note, path_of, transcript
from tests.support.runs import ask

RISK, GOLD, JOB = "preference:risk_level", "preference:product:gold", "profile:occupation"
both_modes = pytest.mark.parametrize("mode", requests.MODES)


def tables_with(word):
    return {name for name, rows in ledger.dump().items() if word in rows}


@both_modes
def test_every_version_is_gone_from_every_read_before_any_worker_runs(api, customer, mode):
    api.say(customer, said("我是保守型", "2024-01-01T00:00:00Z"), "今天天气不错")
    api.say(customer, "我改成激进型了", assistant("好的，已记下您是激进型。还有别的事吗？"))
    path = path_of(api, customer, RISK)
    words = ["保守", "激进", "risk_level"]
    before = every_read(api, customer, "保守 激进")
    assert all(word in before for word in words)

    accepted = forget(api, customer, RISK, mode)
    after = every_read(api, customer, "保守 激进")
    assert [word for word in words if word in after] == []
    api.get(path, expect=404)
    assert transcript(api, customer) == ["[forgotten]", "今天天气不错", "[forgotten]", "[forgotten]还有别的事吗？"]
    api.finish(accepted)
    assert MEMORIES.ids(ledger.internal_id(customer)) == set()


def test_another_memorys_quote_from_the_same_message_stays(api, customer):
    api.say(customer, "我是保守型，我喜欢黄金")
    api.finish(forget(api, customer, RISK))
    (quote,) = [evidence["quote"] for evidence in api.get(path_of(api, customer, GOLD))["evidence"]]
    assert "黄金" in quote
    assert transcript(api, customer) == [f"[forgotten] {quote}"]
    assert api.profile(customer)["fields"] == {"products": {"gold": "like"}}


def test_the_assistants_echoes_go_and_its_general_advice_stays(api, customer):
    api.say(customer, "I like gold.", assistant("Gold it is. What else?"))
    later = ["Anything new?", assistant("As you like gold, look at this. Gold rose 2.5% today.")]
    api.say(customer, *later, conversation="later")
    api.finish(forget(api, customer, GOLD))
    assert transcript(api, customer) == ["[forgotten]", "[forgotten] What else?"]
    assert transcript(api, customer, "later") == ["Anything new?", "[forgotten] Gold rose 2.5% today."]


def test_invalidate_keeps_the_rows_until_they_are_deleted(api, customer):
    word = unique("keeper").replace("-", "")
    api.say(customer, assistant(f"So you are a {word}."))
    api.finish(api.post(f"{C(customer)}/memories", {"key": JOB, "value": word}))
    path = path_of(api, customer, JOB)
    assert {"messages", "profile_snapshots", "user_facts"} <= tables_with(word)
    api.finish(api.call("DELETE", path, {"mode": "invalidate"}))
    assert tables_with(word) == {"memory_unit", "withheld_rows"}
    api.finish(api.delete(path))
    assert tables_with(word) == set()
    api.delete(path, expect=404)


@both_modes
@pytest.mark.parametrize("known_by", [{"id": "m1"}, {"created_at": "2025-01-01T08:00:00+08:00"}], ids=["id", "time"])
def test_a_repeated_import_brings_nothing_back_but_it_can_be_said_anew(api, customer, mode, known_by):
    message = {"content": "我是保守型", **known_by}
    api.say(customer, message)
    api.finish(forget(api, customer, RISK, mode))
    api.say(customer, message)
    assert "保守" not in every_read(api, customer, "保守")
    api.say(customer, said("我是保守型", clock.now().replace(microsecond=0).isoformat()))
    assert [(m["value"], m["version"], m["evidence_count"]) for m in api.memories(customer)] == [("low", 1, 1)]


def test_older_words_that_arrive_afterwards_are_forgotten_too(api, customer):
    api.say(customer, "我是保守型")
    api.finish(forget(api, customer, RISK))
    api.say(customer, said("I am a conservative investor. I like gold.", "2024-01-01T00:00:00Z"))
    assert api.values(customer) == {GOLD: "like"}
    assert "conservative" not in every_read(api, customer, "conservative")
    backdated = {"key": RISK, "value": "low", "said_at": "2024-01-01T00:00:00Z"}
    assert api.post(f"{C(customer)}/memories", backdated, expect=409)["code"] == "forgotten"


def test_several_memories_go_under_one_receipt_and_another_customers_stay(api, customer):
    other = unique()
    ids = [note(api, customer, name, f"Drinks {name}")["id"] for name in ("tea", "coffee", "water")]
    api.delete(f"{C(customer)}/memories/{note(api, other, 'tea', 'Drinks tea')['id']}", expect=404)
    api.finish(requests.forget(COMMAND_LINE, customer, ids[:2]))
    assert (list(api.values(customer)), list(api.values(other))) == (["note:water"], ["note:tea"])


def test_an_unknown_mode_forgets_nothing(api, customer):
    note(api, customer, "tea", "Drinks tea")
    assert "mode" in api.delete(f"{path_of(api, customer, 'note:tea')}?mode=soft", expect=422)["detail"]
    assert "mode" in api.post(f"{C(customer)}/erasure", {}, expect=422)["detail"]
    assert api.values(customer)


def test_a_note_in_the_products_own_words_takes_no_other_record_with_it(api, customer):
    api.finish(api.post(f"{C(customer)}/events", {"type": "assessment", "investor_type": "C1"}))
    api.say(customer, "我是激进型，我喜欢黄金")
    run = ask(api, "advisor", "有什么推荐？", customer)
    officer = api.staff("risk", customer)
    officer.post("/risk/alerts/scan")

    def records():
        alerts = officer.get("/risk/alerts", customer_id=customer)["items"]
        callers = ledger.sql("SELECT caller FROM agent_runs WHERE receipt = :id", id=run["id"])
        sources = api.get(f"/runs/{run['id']}")["output"]["sources"]
        versions = api.get(f"{C(customer)}/profile/versions")
        return [alert["evidence"] for alert in alerts], callers, sources, api.profile(customer), versions

    before = records()
    assert all(before)
    words = ["application", "high", "like", "assessment", "profile", "preference"]
    ids = [note(api, customer, f"n{n}", word)["id"] for n, word in enumerate(words)]
    api.finish(requests.forget(COMMAND_LINE, customer, ids))
    assert records() == before
