import pytest

from domain.access.callers import COMMAND_LINE_ADMIN
from domain.experience.projection import EXPERIENCE
from domain.knowledge.projection import KNOWLEDGE
from domain.projection import repair
from domain.projection.kinds import projections
from storage.models.embedder import embedder

COLLECTIONS = (KNOWLEDGE, EXPERIENCE)


def rebuild():
    for projection in projections():
        if projection.collection in COLLECTIONS:
            list(repair.rebuild(COMMAND_LINE_ADMIN, projection))


@pytest.mark.parametrize("mend", [rebuild, repair.reconcile])
def test_lost_vectors_come_back_and_stray_ones_go(api, library, share, mend):
    def found():
        return library.search("网点几点开门"), api.post("/experience/search", {"query": "快递晚了"})

    library.add("Opening hours", "Our branches are open from nine to five.")
    share("The parcel came late.")
    rebuild()  # Other tests may have left vectors behind.
    before, held = found(), [collection.ids(0) for collection in COLLECTIONS]
    for collection, ids in zip(COLLECTIONS, held, strict=True):
        collection.delete(0, list(ids))
        collection.upsert(0, {10**9: embedder().embed(["stray"])[0]}, embedder().name)
    assert [page["items"] for page in found()] == [[], []]
    mend()
    assert (found(), [collection.ids(0) for collection in COLLECTIONS]) == (before, held)
