import asyncio

import pytest
from langgraph.store.base import InvalidNamespaceError
from langgraph.store.memory import InMemoryStore

from keepbook_client import Forbidden, Invalid
from keepbook_client.langgraph import KeepbookStore
from tests.support.api import C, unique


@pytest.fixture
def store(client):
    return KeepbookStore(client)


def test_it_answers_as_langgraphs_own_store_does(store, customer):
    def play(s):
        s.put((customer, "a"), "one", {"n": 1, "tags": ["x"], "deep": {"k": None}})
        s.put((customer, "a", "b"), "two/..", {"n": 2, "text": "你好"})
        s.put((customer, "a_%"), "one", {"n": 3})
        s.put((customer, "a"), "gone", {"n": 4})
        s.put((customer, "empty"), "k", {})
        s.delete((customer, "a"), "gone")
        s.delete((customer, "a"), "never there")
        s.put((customer, "a_%"), "one", {"n": 5})
        filters = [None, {"n": {"$gte": 2}}, {"n": {"$ne": 1}}, {"tags": ["x"]}, {"deep": {"k": None}}]
        return [
            [(item := s.get((customer, "a", "b"), "two/..")).value, item.namespace, item.key],
            [s.get((customer, "a"), "gone"), s.get((customer, "empty"), "k").value],
            [sorted((i.key, i.value["n"]) for i in s.search((customer, "a"), filter=f)) for f in filters],
            [i.value for i in s.search((customer, "a_%"))],
            s.list_namespaces(prefix=(customer,)),
            s.list_namespaces(prefix=(customer,), max_depth=2, limit=2, offset=1),
            s.list_namespaces(prefix=(customer, "*"), suffix=("b",)),
        ]

    assert play(store) == play(InMemoryStore())


def test_search_ranks_by_meaning_within_the_namespace_and_the_indexed_fields(store, customer):
    space = (customer, "memories")
    store.put(space, "food", {"text": "Loves sushi and ramen"})
    store.put(space, "sport", {"text": "Runs marathons", "aside": "dinner food"}, index=["text"])
    store.put(space, "hidden", {"text": "What do they like to eat?"}, index=False)
    store.put((customer, "other"), "food", {"text": "Likes to eat pizza"})
    assert [item.key for item in store.search(space, query="What food do they like to eat?")] == ["food", "sport"]
    assert [item.key for item in store.search(space, query="food to eat", limit=1, offset=1)] == ["sport"]


def test_an_item_is_a_memory_that_is_versioned_and_erased(api, store, customer):
    store.put((customer,), "pet", {"text": "Has a cat"})
    first = store.get((customer,), "pet")
    store.put((customer,), "pet", {"text": "Has a parrot"})
    second = store.get((customer,), "pet")
    assert (second.created_at, second.updated_at > first.updated_at) == (first.created_at, True)
    assert [(m["content"], m["version"]) for m in api.recall(customer, "pet")["memories"]] == [("Has a parrot", 2)]
    api.post(f"{C(customer)}/erasure", {"mode": "delete"})
    assert (store.get((customer,), "pet"), store.search((customer,), query="pet")) == (None, [])
    store.put((customer,), "pet", {"text": "Has a fish"})
    assert store.get((customer,), "pet").value == {"text": "Has a fish"}


def test_deleting_an_item_leaves_its_twin_whole_and_frees_its_key(store, customer):
    value = {"text": "Drinks green tea every morning."}
    for key in ("one", "two"):
        store.put((customer,), key, value)
    store.delete((customer,), "one")
    assert store.get((customer,), "two").value == value
    store.put((customer,), "one", value)
    assert store.get((customer,), "one").value == value


def test_the_customer_may_stand_anywhere_in_the_namespace(api, client, customer):
    store, kind, other = KeepbookStore(client, customer=1), unique("memories"), unique()
    for owner in (customer, other):
        asyncio.run(store.aput((kind, owner), "k", {"text": "Likes tea"}))
    assert list(api.values(customer).values()) == ["Likes tea"]
    assert {item.namespace[1] for item in store.search((kind,), query="tea")} == {customer, other}
    with pytest.raises(InvalidNamespaceError, match="customer"):
        store.put((kind,), "k", {})
    own = KeepbookStore(client.with_key(api.session("customer", customer).key), customer=1)
    for prefix in ((kind,), (kind, other)):
        with pytest.raises(Forbidden):
            own.search(prefix)


def test_what_is_not_supported_is_refused_by_name(store, customer):
    with pytest.raises(NotImplementedError, match="TTL"):
        store.put((customer,), "k", {}, ttl=5)
    with pytest.raises(Invalid, match="regex"):
        store.search((customer,), filter={"n": {"$regex": "x"}})
    with pytest.raises(Invalid, match="value: Must be at most 262144 bytes"):
        store.put((customer,), "k", {"text": "x" * 300_000})
