import random
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from tests.support import ledger


def write(api, path, value, version=None):
    return api.request("PUT", path, {"value": value}, {} if version is None else {"If-Match": f'"{version}"'})


def test_a_write_must_name_the_version_that_it_replaces(api, customer):
    path = f"/facts/order/{customer}/status"
    api.get(path, expect=404)
    assert write(api, path, "new", 1).status_code == 412
    first = write(api, path, "new")
    assert (first.json(), first.headers["ETag"]) == ({"value": "new", "version": 1}, '"1"')
    assert [write(api, path, "lost", version).status_code for version in (None, 2, "x")] == [412] * 3
    assert write(api, path, "paid", 1).json() == api.get(path) == {"value": "paid", "version": 2}
    assert write(api, path, "lost", 1).json()["code"] == "stale_version"


def test_a_version_is_not_used_again_after_a_deletion(api, customer):
    path = f"/facts/order/{customer}/status"
    write(api, path, "new")
    api.delete(path, headers={"If-Match": '"7"'}, expect=412)
    api.delete(path)
    assert api.get(f"/facts/order/{customer}")["items"] == []
    assert write(api, path, "again").json()["version"] == 3
    assert write(api, path, "lost", 1).status_code == 412


@pytest.mark.parametrize(
    "value", [None, False, 0, "", [], 2**53 + 1, 0.1 + 0.2, 0.9999999999999999, {"a": [1.0, "字"]}]
)
def test_a_value_comes_back_as_it_was_written(api, customer, value):
    path = f"/facts/order/{customer}/value"
    write(api, path, value)
    assert repr(api.get(path)["value"]) == repr(value)


@pytest.mark.parametrize(
    "body", [b"{}", b'{"value":"%s"}' % (b"x" * 70_000), b'{"value":%s}' % (b"[" * 300 + b"]" * 300)], ids=len
)
def test_a_missing_huge_or_deep_value_is_refused(api, customer, body):
    assert "value" in api.put(f"/facts/order/{customer}/value", content=body, expect=422)["errors"]


@pytest.mark.parametrize("type", ["order", "customer"])
def test_fifty_concurrent_writers_lose_no_update(api, customer, type):
    path, start = f"/facts/{type}/{customer}/writers", Barrier(50)

    def add(name):
        start.wait()
        reply = write(api, path, [name])
        while reply.status_code == 412:
            time.sleep(random.uniform(0, 1))
            seen = api.get(path)
            reply = write(api, path, [*seen["value"], name], seen["version"])
        return reply.status_code

    with ThreadPoolExecutor(50) as pool:
        assert set(pool.map(add, range(50))) == {200}
    fact = api.get(path)
    assert (sorted(fact["value"]), fact["version"]) == (list(range(50)), 50)


def test_secrets_are_masked_before_a_fact_is_stored(api, customer):
    write(api, f"/facts/customer/{customer}/password", "hunter2x9")
    write(api, f"/facts/customer/{customer}/remarks", {"said": "我的取款密码是135790"})
    stored = repr(ledger.sql("SELECT value FROM exact_facts WHERE entity_id = :id", id=customer))
    assert ("我的取款密码" in stored, "hunter2x9" in stored, "135790" in stored) == (True, False, False)
