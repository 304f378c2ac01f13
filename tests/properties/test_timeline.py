from datetime import UTC, datetime, timedelta
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from domain.memory.timeline import versions
from storage.ledger.memories import Evidence
from tests.support.seeded import seeded

# Few days and values, so that ties and repeats are common.
DAYS = st.integers(0, 8).map(lambda days: datetime(2024, 3, 1, tzinfo=UTC) + timedelta(days))


@st.composite
def histories(draw):
    def statement(id):
        value, said_at, lifetime = draw(st.sampled_from("abc")), draw(DAYS), draw(st.sampled_from([0, 1, 3]))
        expires_at = said_at + timedelta(lifetime) if lifetime else None
        confidence = draw(st.sampled_from([0.8, 0.9]))
        return Evidence("key", value, {"amount": id}, f"quote {id}", confidence, said_at, expires_at, "message", "", id)

    return [statement(id) for id in range(1, draw(st.integers(1, 7)) + 1)]


@seeded(150)
@given(histories(), DAYS, st.data())
def test_the_order_of_arrival_does_not_matter(evidence, now, data):
    assert versions(data.draw(st.permutations(evidence)), now) == versions(evidence, now)


@seeded(150)
@given(histories(), DAYS)
def test_versions_hold_all_evidence_and_follow_each_other_without_a_gap(evidence, now):
    found = versions(evidence, now)
    assert sorted((item for version in found for item in version.evidence), key=lambda e: e.message_id) == evidence
    assert all(item.value == version.state["value"] for version in found for item in version.evidence)
    for earlier, later in pairwise(version.state for version in found):
        assert earlier["valid_from"] <= earlier["valid_to"] == later["valid_from"]
        assert earlier["status"] in ("expired", "superseded")
        assert earlier["status"] == "expired" or earlier["value"] != later["value"]
    last, newest = found[-1].state, max(evidence, key=lambda item: (item.said_at, item.message_id))
    assert (last["value"], last["valid_to"]) == (newest.value, None)
    assert last["status"] == ("expired" if newest.expires_at and newest.expires_at <= now else "active")
