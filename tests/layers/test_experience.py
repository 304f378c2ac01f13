import json

import pytest

from domain.experience import cases
from domain.experience.projection import EXPERIENCE, FIRM
from tests.support import ledger
from tests.support.api import unique

CASE = {"situation": "张三因为基金亏损很着急", "action": "先安抚，再解释回撤", "outcome": "没有赎回"}


def search(api, query, **body):
    return api.post("/experience/search", {"query": query, **body})


def ids(page):
    return [case["id"] for case in page["items"]]


def test_a_case_is_shared_from_its_approval_to_its_removal_as_the_admin_worded_it(api, share):
    other = share("The parcel came late.")
    id = api.post("/experience", CASE)["id"]
    ledger.drain()
    assert ids(search(api, "基金亏了")) == ids(api.get("/experience")) == [other]
    assert id in ids(api.admin.get("/experience", status="pending", limit=1000))

    api.finish(api.admin.post(f"/experience/{id}/approve", {"situation": "客户因为基金亏损很着急"}), api.admin)
    api.admin.post(f"/experience/{id}/approve", expect=409)
    assert ids(search(api, "My fund is losing money and I am worried")) == [id, other]
    assert "张三" not in repr(ledger.sql("SELECT * FROM experience_cases"))

    removed = api.admin.delete(f"/experience/{id}")
    assert (ids(search(api, "基金亏了")), id in EXPERIENCE.ids(FIRM)) == ([other], True)
    api.finish(removed, api.admin)
    assert id not in EXPERIENCE.ids(FIRM)


def test_the_nearest_fifty_come_in_pages_of_five(api, share):
    for n in range(52):
        api.admin.post(f"/experience/{api.post('/experience', CASE | {'situation': f'Late parcel {n}'})['id']}/approve")
    ledger.drain()
    pages = [search(api, "late parcel")]
    while pages[-1]["next"]:
        pages.append(search(api, "late parcel", cursor=pages[-1]["next"]))
    scores = [case["score"] for page in pages for case in page["items"]]
    assert [len(page["items"]) for page in pages] == [5] * 10
    assert (len({id for page in pages for id in ids(page)}), scores) == (50, sorted(scores, reverse=True))


def test_the_model_reorders_once_for_all_pages_and_cannot_add_a_case(api, share, model):
    shared = [share(f"Late parcel {n}") for n in range(7)]
    pending = api.post("/experience", CASE)["id"]
    model.replies = [json.dumps({"order": [pending, *reversed(shared), shared[-1]]})]
    first = search(api, "late parcel")
    assert ids(first) + ids(search(api, "late parcel", cursor=first["next"])) == shared[::-1]
    assert len(model.requests) == 1


@pytest.mark.parametrize("reply", ['{"order": [', "Sure!", 500])
def test_a_failing_model_leaves_the_order_by_vector(api, share, model, reply):
    far, near = share("The card was stolen."), share("The parcel came late.")
    model.replies = [reply]
    found = search(api, "slow delivery")
    assert (ids(found), found["degraded"]) == ([near, far], ["llm"])


def test_a_case_that_nobody_reviews_is_dropped(api, share):
    kept, stale = share("Old and shared"), api.post("/experience", CASE | {"agent": unique()})["id"]
    ledger.sql("UPDATE experience_cases SET created_at = NOW() - INTERVAL 31 DAY WHERE id >= :id", id=kept)
    assert cases.drop_unreviewed() == 1
    api.admin.post(f"/experience/{stale}/approve", expect=404)
    assert ids(api.get("/experience")) == [kept]
