"""Through Mem0's real client."""

import json
from itertools import product

import pytest

from tests.support import ledger
from tests.support.api import C, assistant, unique
from tests.support.mem0 import mem0_client


def texts(reply):
    return [found["memory"] for found in reply["results"]]


def add(mem0, text, **options):
    return mem0.add(text, **options)["results"][0]["id"]


def all_of(mem0, customer, **filters):
    return sorted(texts(mem0.get_all(filters={"user_id": customer, **filters})))


def refusal(call, *arguments, **options):
    from mem0.exceptions import MemoryError as Mem0Error

    with pytest.raises(Mem0Error) as raised:
        call(*arguments, **options)
    return json.loads(raised.value.message)


def test_a_memory_keeps_its_id_through_an_update_and_has_a_history(mem0, customer):
    id = add(mem0, "My dog is called Rex.", user_id=customer, agent_id="vet", run_id="r1", metadata={"n": 1})
    assert mem0.update(id, text="My dog is called Bruno.")["id"] == id
    mem0.update(id, metadata={"n": 2})
    found = mem0.get(id)
    assert (found["memory"], found["metadata"]) == ("My dog is called Bruno.", {"n": 2})
    assert (found["user_id"], found["agent_id"], found["run_id"]) == (customer, "vet", "r1")
    assert [(step["event"], step["old_memory"], step["new_memory"]) for step in mem0.history(id)] == [
        ("ADD", None, "My dog is called Rex."),
        ("UPDATE", "My dog is called Rex.", "My dog is called Bruno."),
    ]
    assert [found["id"] for found in mem0.search("pet", filters={"user_id": customer})["results"]] == [id]


def test_among_hundreds_one_is_found_at_once_by_meaning_by_keyword_and_in_chinese(api, mem0, customer):
    things = ("invoice", "parcel", "meeting", "report", "ticket", "contract", "laptop", "printer", "badge", "desk")
    cities = ("Oslo", "Lima", "Cairo", "Perth", "Quito", "Delhi")
    days = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")
    filler = [f"The {thing} for {city} is due on {day}." for thing, city, day in product(things, cities, days)]
    wanted = {
        "What food must they avoid?": "I'm allergic to peanuts.",
        "ZX4471": "The order is ZX4471.",
        "宠物": "我养了一只猫",
    }
    said = [*filler[:150], *wanted.values(), *filler[150:]]
    mem0.add([{"role": "user", "content": text} for text in said], user_id=customer, infer=False)
    for query, text in wanted.items():
        assert texts(mem0.search(query, filters={"user_id": customer}, top_k=1)) == [text]
        assert text in [memory["content"] for memory in api.recall(customer, query)["memories"]]
    add(mem0, "Sails at weekends", user_id=customer, metadata={"rare": True})
    assert texts(mem0.search("invoice for Oslo", filters={"user_id": customer, "rare": True})) == ["Sails at weekends"]
    pages = [mem0.get_all(filters={"user_id": customer}, page=page, page_size=200) for page in (1, 2)]
    assert [(len(page["results"]), page["count"], bool(page["next"])) for page in pages] == [
        (200, 304, True),
        (104, 304, False),
    ]
    assert len({found["id"] for page in pages for found in page["results"]}) == 304


def test_what_is_added_is_keepbook_memory_too(api, mem0, customer):
    said = [{"role": "system", "content": "Be kind."}, {"role": "user", "content": "I prefer low risk investments."}]
    api.finish(mem0.add([*said, assistant("Noted.")], filters={"user_id": customer}))
    add(mem0, "Collects stamps", user_id=customer, infer=False)
    assert api.values(customer)["preference:risk_level"] == "low"
    assert "Collects stamps" in api.context(customer, "hobbies")["text"]
    assert "Collects stamps" in json.dumps(api.get(f"{C(customer)}/export"))
    assert all_of(mem0, customer) == ["Collects stamps", "I prefer low risk investments."]


def test_memories_from_keepbooks_own_routes_are_found_and_deleted(api, mem0, customer):
    api.say(customer, "I prefer low risk investments.")
    [found] = mem0.search("attitude to risk", filters={"user_id": customer})["results"]
    assert "low risk" in mem0.get(found["id"])["memory"]
    mem0.delete(found["id"])
    assert api.values(customer) == {}


def test_the_same_words_are_one_memory_and_what_was_said_later_wins(api, mem0, customer):
    low, high = "I prefer low risk investments.", "I prefer high risk investments."
    replies = [mem0.add(text, user_id=customer) for text in (low, high, low)]
    api.finish(replies[-1])
    assert [reply["results"][0]["event"] for reply in replies] == ["ADD", "ADD", "NONE"]
    assert api.values(customer)["preference:risk_level"] == "low"
    assert texts(mem0.get_all(filters={"user_id": customer}, latest_only=True)) == [low]


@pytest.mark.parametrize("order", [(0, 1), (1, 0)], ids=["in order", "the older one arrives last"])
def test_a_note_that_repeats_a_superseded_claim_stays_out_of_recall_and_context(api, mem0, customer, order):
    said = ["I like gold", "I don't want gold any more"]
    for place in order:
        api.finish(mem0.add(said[place], user_id=customer, timestamp=1_700_000_000 + place))

    def shown():
        recalled = {m["content"] for query in ("gold", "") for m in api.recall(customer, query)["memories"]}
        packed = api.context(customer, "gold", conversation_id="mem0:")["text"]
        assert {text for text in said if text in packed} == recalled
        return recalled

    assert api.values(customer)["preference:product:gold"] == "avoid"
    assert shown() == {said[1]}
    assert all_of(mem0, customer) == sorted(said)
    api.finish(mem0.add(said[0], user_id=customer))
    assert shown() == {said[0]}
    assert sum(m["content"] == said[0] for m in api.recall(customer, "gold")["memories"]) == 2  # The note is back.
    api.finish(api.post(f"{C(customer)}/memories", {"key": "preference:product:gold", "value": "avoid"}))
    assert said[0] not in api.context(customer, "gold")["text"]


def test_filters(mem0, customer):
    agent, other = unique("agent"), unique()
    add(mem0, "a", user_id=customer, agent_id=agent, metadata={"size": 1, "tag": "Red"}, timestamp=1_600_000_000)
    add(mem0, "b", user_id=customer, run_id="r", metadata={"size": 5})
    add(mem0, "c", user_id=other, agent_id=agent)
    add(mem0, "d", agent_id=agent)
    own = {"user_id": customer}
    for filters, expected in [
        (own | {"agent_id": agent}, "a"),
        ({"agent_id": agent}, "acd"),
        ({"AND": [own, {"run_id": "*"}]}, "b"),
        ({"OR": [own, {"user_id": other}]}, "abc"),
        ({"user_id": {"in": [other]}}, "c"),
        ({"AND": [own, {"NOT": [{"run_id": "r"}]}]}, "a"),
        (own | {"metadata": {"size": {"gte": 2}}}, "b"),
        (own | {"tag": {"icontains": "RED"}}, "a"),
        (own | {"created_at": {"lt": "2021-01-01"}}, "a"),
    ]:
        assert "".join(sorted(texts(mem0.get_all(filters=filters)))) == expected, filters
        assert "".join(sorted(texts(mem0.search("letter", filters=filters)))) == expected, filters
    assert {("user", customer), ("agent", agent)} <= {(e["type"], e["name"]) for e in mem0.users()["results"]}


def test_an_unsupported_option_is_refused_by_name(mem0, customer):
    own = {"user_id": customer}
    for name, call, options in [
        ("custom_instructions", mem0.add, own | {"custom_instructions": "x"}),
        ("rerank", mem0.search, {"filters": own, "rerank": True}),
        ("categories", mem0.search, {"filters": own, "categories": ["food"]}),
        ("filters.categories", mem0.search, {"filters": own | {"categories": {"in": ["food"]}}}),
        ("filters.metadata.n.near", mem0.search, {"filters": own | {"n": {"near": 1}}}),
        ("filters", mem0.search, {"filters": {"OR": [own, {"n": 1}]}}),
        ("delete_linked", mem0.delete, {"delete_linked": True}),
    ]:
        assert list(refusal(call, "x", **options)["errors"]) == [name]
    assert all_of(mem0, customer) == []


def test_delete_all_keeps_to_its_scope_and_no_scope_is_an_error(mem0, customer):
    other = unique()
    for owner, run in ((customer, "one"), (customer, "two"), (other, "one")):
        add(mem0, "I cycle to work.", user_id=owner, run_id=run)
    for scope in ({}, {"filters": {}}, {"filters": "{broken"}, {"user_id": ""}, {"metadata": {"a": 1}}):
        assert refusal(mem0.delete_all, **scope)["status"] == 422
    mem0.delete_all(filters={"user_id": customer, "run_id": "one"})
    assert (all_of(mem0, customer, run_id="one"), all_of(mem0, customer)) == ([], ["I cycle to work."])
    mem0.delete_all(user_id=customer)
    assert (all_of(mem0, customer), all_of(mem0, other)) == ([], ["I cycle to work."])
    mem0.delete_users(user_id=other)
    assert all_of(mem0, other) == []


def test_a_deleted_memory_leaves_no_words_and_takes_what_was_extracted_with_it(api, mem0, customer):
    word = unique("zebra").replace("-", "")
    added = mem0.add(f"I prefer low risk investments. My boat is {word}.", user_id=customer, metadata={"boat": word})
    api.finish(added)
    id = added["results"][0]["id"]
    api.finish({"receipt": mem0.delete(id)["receipts"][0]})
    assert (api.values(customer), refusal(mem0.get, id)["status"]) == ({}, 404)
    assert [table for table, rows in ledger.dump().items() if word in rows] == []


def test_forgetting_an_extracted_memory_takes_its_words_out_of_the_note_and_leaves_the_rest(api, mem0, customer):
    added = mem0.add("I prefer low risk investments. My dog is called Rex.", user_id=customer, metadata={"n": 1})
    api.finish(added)
    [extracted] = [memory for memory in api.memories(customer) if memory["key"] == "preference:risk_level"]
    api.finish(api.delete(f"{C(customer)}/memories/{extracted['id']}"))
    [found] = mem0.search("pet", filters={"user_id": customer})["results"]
    assert (found["id"], found["memory"]) == (added["results"][0]["id"], "My dog is called Rex.")
    assert "low risk" not in json.dumps(api.get(f"{C(customer)}/export"))


def test_a_batch_changes_all_or_nothing(mem0, customer):
    ids = [add(mem0, text, user_id=customer, infer=False) for text in ("one", "two")]
    changes = [{"memory_id": id, "text": text} for id, text in zip(ids, ("three", "four"), strict=True)]
    assert refusal(mem0.batch_update, [*changes, {"memory_id": "unknown", "text": "x"}])["status"] == 404
    assert all_of(mem0, customer) == ["one", "two"]
    mem0.batch_update(changes)
    assert all_of(mem0, customer) == ["four", "three"]
    mem0.batch_delete([{"memory_id": id} for id in ids])
    assert all_of(mem0, customer) == []


def test_an_expiry_is_kept_to_and_can_be_cleared(mem0, customer):
    id = add(mem0, "On leave", user_id=customer, expiration_date="2999-01-01")
    assert mem0.update(id, text="On long leave")["expiration_date"] == "2999-01-01"
    assert mem0.update(id, expiration_date=None)["expiration_date"] is None
    mem0.update(id, expiration_date="2020-01-01")
    assert all_of(mem0, customer) == []


def test_secrets_are_masked_in_text_and_metadata(mem0, customer):
    id = add(mem0, "My card is 4111 1111 1111 1111", user_id=customer, metadata={"password": "hunter22"})
    assert not any(secret in str(mem0.get(id)) for secret in ("4111 1111", "hunter22"))


def test_a_customers_key_finds_only_its_own_even_by_agent(api, mem0, customer):
    agent = unique("agent")
    add(mem0, "mine", user_id=customer, agent_id=agent)
    theirs = add(mem0, "theirs", user_id=unique(), agent_id=agent)
    with mem0_client(api.url, api.session("customer", customer).key) as own:
        assert texts(own.search("x", filters={"agent_id": agent})) == ["mine"]
        assert texts(own.get_all(filters={"user_id": "*"})) == ["mine"]
        assert [e["name"] for e in own.users()["results"] if e["type"] == "user"] == [customer]
        assert refusal(own.get, theirs)["status"] == 403


def test_with_the_embedder_down_keywords_answer_and_meaning_follows_later(mem0, endpoint, configure, customer):
    configure(embedding_url=endpoint.url)
    endpoint.embedding_statuses = [400] * 50
    for text in ("I'm allergic to peanuts.", "I cycle to work."):
        add(mem0, text, user_id=customer)
    found = mem0.search("peanuts", filters={"user_id": customer}, top_k=1)
    assert (texts(found), found["degraded"]) == (["I'm allergic to peanuts."], ["embedder"])
    configure(embedding_url="")
    assert texts(mem0.search("food", filters={"user_id": customer}, top_k=1)) == ["I'm allergic to peanuts."]


def test_the_self_hosted_servers_paths(api, customer):
    def call(method, path, body=None):
        return api.http.request(method, api.url + path, json=body, headers={"X-API-Key": api.key}).json()

    body = {"messages": [{"role": "user", "content": "I play chess."}], "user_id": customer, "agent_id": None}
    id = call("POST", "/memories", body)["results"][0]["id"]
    call("PUT", f"/memories/{id}", {"text": "I play go."})
    assert texts(call("POST", "/search", {"query": "board games", "user_id": customer})) == ["I play go."]
    assert len(call("GET", f"/memories/{id}/history")) == 2
    call("DELETE", f"/memories?user_id={customer}")
    assert texts(call("GET", f"/memories?user_id={customer}")) == []


def test_odd_input_is_answered_or_refused_and_never_breaks_the_server(api, mem0, customer):
    add(mem0, "Likes tea", user_id=customer, metadata={"n": 1, "s": "x", "l": [1]})
    deep = json.loads("[" * 200 + "]" * 200)
    odd = [
        None,
        True,
        -1,
        1e300,
        "",
        " ",
        "\0",
        "*",
        "0001-01-01T00:00+14:00",
        [],
        [[]],
        [None],
        {},
        {"in": [{}]},
        deep,
    ]
    odd += [{"gt": {}}, {"contains": []}, {"eq": []}]
    search = {"query": "tea", "user_id": customer}
    addition = {"user_id": customer, "messages": [{"role": "user", "content": "Hi"}], "infer": False}
    for value in odd:
        requests = [
            *(("/search", search | {"filters": {name: value}}) for name in ("OR", "user_id", "created_at", "s", "l")),
            *(("/search", search | {name: value}) for name in ("filters", "metadata", "query")),
            *(("/memories", addition | {name: value}) for name in ("messages", "timestamp", "expiration_date")),
            ("/api/v1/items/search", {"customer_id": customer, "namespace": value}),
            ("/search", value),
        ]
        for path, body in requests:
            assert api.request("POST", api.url + path, body).status_code in (200, 422), (path, body)
