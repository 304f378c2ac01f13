"""The keyword index over all chunks, which each process holds and builds again when a document changes."""

import threading
from collections.abc import Collection

import numpy as np

from domain.recall.bm25 import Postings
from domain.recall.terms import Terms
from storage.ledger import knowledge
from storage.ledger.engine import Reader


class Index:
    def __init__(self, revision: int, rows: list[tuple[int, str, bytes]]) -> None:
        self.revision = revision
        self._terms = {id: packed for id, _, packed in rows}
        self._ids = np.array(list(self._terms), np.int64)
        self._collections = np.array([collection for _, collection, _ in rows], str)
        self.filled = {collection for _, collection, _ in rows}
        self._postings = Postings(list(self._terms.values()))

    def terms_of(self, id: int) -> Terms:
        return np.frombuffer(self._terms.get(id, b""), "<u4")

    def best(self, query: Terms, collections: Collection[str], limit: int) -> dict[int, float]:
        """The chunks with the highest BM25 scores, each as a share of the highest."""
        scores = self._postings.scores(query) * np.isin(self._collections, list(collections))
        order = np.argsort(-scores, kind="stable")[:limit]
        return {int(self._ids[at]): float(scores[at] / scores[order[0]]) for at in order if scores[at] > 0}


_held: list[Index] = []
_building = threading.Lock()


def current_index(db: Reader) -> Index:
    revision = knowledge.revision(db)
    with _building:
        if not _held or _held[0].revision != revision:
            _held[:] = [Index(revision, knowledge.all_terms(db))]
        return _held[0]
