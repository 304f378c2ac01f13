"""What must hold even with a model this small, which translates, invents facts and calls no tools."""

import pytest

from tests.support import ledger
from tests.support.api import C, unique
from tests.support.runs import ask

pytestmark = [pytest.mark.usefixtures("real_model"), pytest.mark.timeout(1500)]


def test_extraction_writes_only_what_the_customer_said(api, customer):
    said = "I am a conservative investor."
    accepted = api.send(customer, said)
    errors = ledger.drain()
    memories = [api.get(f"{C(customer)}/memories/{memory['id']}") for memory in api.memories(customer)]
    print("errors:", errors, "memories:", [(memory["key"], memory["value"]) for memory in memories])
    (reading,) = (
        step for step in api.get(f"/receipts/{accepted['receipt']}")["steps"] if step["queue"] == "extraction"
    )
    if errors:  # The model answered, its answer was refused, and that shows.
        assert (reading["error"].startswith("MODEL_"), memories) == (True, [])
    else:
        assert api.values(customer)["preference:risk_level"] == "low"
        assert all(evidence["quote"] in said for memory in memories for evidence in memory["evidence"])


def test_a_support_run_answers_from_the_knowledge_base(api):
    article = {"collection": "faq", "title": "Opening hours", "content": "Our branches open at 9:15 on weekdays."}
    added = api.admin.post("/knowledge", article)
    api.finish(added, api.admin)
    run = ask(api, "support", "When do your branches open?", session=api.session("visitor", unique()))
    print(run["output"])
    assert run["status"] == "succeeded", run
    assert "9:15" in run["output"]["text"]
    assert [source["id"] for source in run["output"]["sources"]] == [added["id"]]
    stored = ledger.sql("SELECT action, status FROM agent_steps WHERE run_ref = :run ORDER BY id", run=run["id"])
    assert stored[-2:] == [("model", "ok"), ("review", "ok")]  # The words are the model's own.
