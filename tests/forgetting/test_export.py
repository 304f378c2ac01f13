import json
from collections import Counter

import pytest

from tests.forgetting.planting import plant
from tests.support import ledger
from tests.support.api import C, said, unique
from tests.support.memory import erase, forget, own_session, path_of, transcript

RISK = "preference:risk_level"


@pytest.fixture
def load(api, stores, tmp_path):
    def run(document, *options):
        (tmp_path / "in.json").write_text(json.dumps(document))
        result = stores.run("import", tmp_path / "in.json", "--no-wait", *options, check=False)
        api.work()
        return result

    return run


def export(api, customer):
    return api.get(f"{C(customer)}/export")


def without_ids(value):
    if isinstance(value, dict):
        return {
            name: without_ids(item) for name, item in value.items() if not (name.endswith("id") and type(item) is int)
        }
    return [without_ids(item) for item in value] if isinstance(value, list) else value


def test_an_export_comes_back_whole_and_only_once(api, customer, stores, load, tmp_path):
    api.say(customer, said("我是保守型", "2024-01-01T00:00:00Z"), "我改成激进型了", "我喜欢黄金", "我不碰股票")
    api.say(customer, "我是保守型", conversation="help", channel="support")
    api.finish(api.post(f"{C(customer)}/events", {"type": "assessment", "investor_type": "C3"}))
    api.finish(forget(api, customer, "preference:product:equity"))
    stores.run("export", customer, "--output", tmp_path / "out.json")
    assert (tmp_path / "out.json").stat().st_mode & 0o077 == 0
    copy = unique()
    document = json.loads((tmp_path / "out.json").read_text()) | {"customer_id": copy}

    assert load(document).returncode == 0
    assert load(document).stdout.startswith("0 rows imported")

    def reads(of):
        recall = [(m["id"], m["content"]) for m in api.recall(of, "黄金")["messages"]]
        account = api.get(path_of(api, of, RISK))
        return without_ids([api.memories(of, status="all"), account, api.profile(of), transcript(api, of), recall])

    assert reads(copy) == reads(customer)
    assert api.send(copy, said("我不碰股票", "2024-01-01T00:00:00Z"))
    api.work()
    assert "preference:product:equity" not in api.values(copy)


def test_every_way_in_is_exported_and_taken_back(api, customer, request, stores, load):
    words, copy = plant(request, api, customer), unique()
    document = json.loads(stores.run("export", customer).stdout)
    result = load(document, "--customer", copy)
    assert result.returncode == 0, result.stderr
    assert load(document, "--customer", copy).stdout.startswith("0 rows imported")
    again = json.loads(stores.run("export", copy).stdout)
    for found in (document, again):
        assert [way for way, word in words.items() if word not in json.dumps(found).lower()] == []
    sizes = [Counter({name: len(rows) for name, rows in found["tables"].items()}) for found in (document, again)]
    assert sizes[0] == sizes[1]
    assert api.get(f"/facts/customer/{copy}/pets")["value"] == api.get(f"/facts/customer/{customer}/pets")["value"]


def test_an_export_does_not_undo_an_erasure(api, customer, load):
    api.say(customer, "我是保守型")
    document = own_session(api, customer).get(f"{C(customer)}/export")
    api.finish(erase(api, customer))
    assert "asked to forget" in load(document).stderr
    assert api.memories(customer, status="all") == []


def test_a_file_without_ids_or_dates_does_not_undo_an_erasure(api, customer, load):
    line = {"customer_id": customer, "conversation_id": "log", "role": "user", "content": "我是保守型"}
    load(line)
    assert api.values(customer)
    api.finish(erase(api, customer))
    load(line)
    assert (api.values(customer), transcript(api, customer, "log")) == ({}, [])


@pytest.mark.parametrize(
    ("table", "column", "value"),
    [
        ("memory_evidence", "memory_id", 10**12),
        ("memory_evidence", "said_at", "yesterday"),
        ("messages", "created_at", "2025-01-01T08:00:00"),
        ("messages", "role", "USER"),
    ],
)
def test_a_damaged_export_is_refused_whole_and_names_the_place(api, customer, load, table, column, value):
    api.say(customer, "我是保守型")
    document = export(api, customer) | {"customer_id": unique()}
    document["tables"][table][0][column] = value
    result = load(document)
    assert result.returncode == 1
    assert f"tables.{table}.0.{column}" in result.stderr
    assert ledger.sql("SELECT id FROM customers WHERE ref = :ref", ref=document["customer_id"]) == []
