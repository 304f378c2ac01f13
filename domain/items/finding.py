"""Searching one customer's entries by meaning and keyword. It is exact, and sees a write at once."""

import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from cachetools import TTLCache
from numpy.typing import NDArray

from domain.errors import Invalid
from domain.items import notes
from domain.recall.bm25 import Postings, rarity
from domain.recall.terms import Terms, terms
from domain.vocabulary.model import NOTE
from storage.errors import Failure
from storage.ledger import items
from storage.ledger.customers import Customer
from storage.ledger.engine import Reader, transactional
from storage.ledger.items import Entry
from storage.models.embedder import Vector, embedder, unpack
from storage.process import per_process
from storage.settings import settings

Stamp = tuple[int, int]
Hit = tuple[Entry, float]

CACHE_BYTES, CACHE_SECONDS = 64 << 20, 600
MAX_CUSTOMERS = 200  # That one search or listing may span.
CATCH_UP = 128  # The most vectors that one search makes, after an outage or a change of model.
KEYWORDS = 0.7


class Index:
    """The keywords and vectors of a customer's active memories. It holds no text."""

    def __init__(self, revision: int, rows: dict[Stamp, tuple[Terms, bytes | None]]) -> None:
        self.revision, self.rows = revision, rows
        self.ids = np.array([id for id, _ in rows], np.int64)
        self.postings = Postings([own.tobytes() for own, _ in rows.values()])
        self.embedded = np.array([vector is not None for _, vector in rows.values()], bool)
        self.vectors = unpack(b"".join(vector or b"" for _, vector in rows.values()))
        self.bytes = int(1.5 * self.vectors.nbytes + 2 * self.postings.bytes + 400 * len(rows) + 2000)

    def _keywords(self, query: Terms) -> NDArray[Any]:
        """The share of the query's terms that each memory has, with rare terms counting for more."""
        asked = np.unique(query)
        weights = rarity(self.postings.holders(asked), len(self.ids))
        which, at = self.postings.find(asked)
        shares: NDArray[Any] = np.bincount(self.postings.positions[at], weights[which] / weights.sum(), len(self.ids))
        return shares

    def scores(self, query: Terms, vector: Vector | None) -> NDArray[Any]:
        """From 0 to 1. Either kind of match raises it, so that a threshold drops neither kind."""
        meaning = np.zeros(len(self.ids))
        if vector is not None and self.embedded.any():
            meaning[self.embedded] = np.clip(self.vectors.reshape(-1, len(vector)) @ vector, 0, 1)
        scores: NDArray[Any] = 1 - (1 - meaning) * (1 - KEYWORDS * self._keywords(query))
        return scores


@per_process
def _cache() -> TTLCache[tuple[int, str, str], Index]:
    return TTLCache(CACHE_BYTES, CACHE_SECONDS, getsizeof=lambda index: index.bytes)


_lock = threading.Lock()


def _load(db: Reader, ids: Sequence[int]) -> dict[int, tuple[Terms, bytes | None]]:
    model = settings().embedding_model
    rows = items.texts(db, ids, model) if ids else []
    lacking = {id: text for id, _, text, vector in [row for row in rows if row[3] is None][:CATCH_UP]}
    made = dict(zip(lacking, notes.embed(list(lacking.values())), strict=True))
    # Other memories' vectors are the projection's to store.
    if own := [(id, text, vector) for id, key, text, _ in rows if key.startswith(NOTE) and (vector := made.get(id))]:
        transactional(items.keep_vectors)(own, model)
    return {id: (terms(text), vector or made.get(id)) for id, _, text, vector in rows}


def _index_of(db: Reader, customer: Customer) -> Index:
    key = customer.id, customer.ref, settings().embedding_model
    with _lock:
        held = _cache().get(key)
    if held and held.revision >= customer.revision and held.embedded.all():
        return held
    usable = held.rows if held and held.revision >= customer.reset_revision else {}
    known = {stamp: row for stamp, row in usable.items() if row[1] is not None}
    stamps = items.stamps(db, customer.id)
    loaded = _load(db, [stamp[0] for stamp in stamps if stamp not in known])
    index = Index(customer.revision, {s: row for s in stamps if (row := known.get(s) or loaded.get(s[0]))})
    with _lock, suppress(ValueError):  # Too large for the cache.
        _cache()[key] = index
    return index


def _best(
    db: Reader, customer: Customer, ranked: dict[int, float], wanted: Callable[[Entry], bool], n: int
) -> list[Hit]:
    """Read entries in order of score, ever more at a time, until `n` have passed the filter."""
    ids, start, size = list(ranked), 0, n + 5
    hits: list[Hit] = []
    while start < len(ids) and len(hits) < n:
        read = items.entries(db, customer.id, ids[start : start + size])
        hits += [(entry, round(ranked[entry.memory_id], 4)) for entry in read if wanted(entry)]
        start, size = start + size, size * 4
    return hits


def search(
    db: Reader, owners: Iterable[Customer], query: str, wanted: Callable[[Entry], bool], limit: int
) -> tuple[list[Hit], list[str]]:
    """The best entries of customers whom the caller may read, and what was down."""
    words, vector = terms(query), None
    with suppress(Failure):
        vector = embedder().embed_one(query)
    hits = []
    for customer in owners:
        index = _index_of(db, customer)
        scores = index.scores(words, vector)
        order = np.lexsort((-index.ids, -scores))
        ranked = dict(zip(index.ids[order].tolist(), scores[order].tolist(), strict=True))
        hits += _best(db, customer, ranked, wanted, limit)
    hits.sort(key=lambda hit: (-hit[1], -hit[0].memory_id))
    return hits[:limit], [] if vector is not None else ["embedder"]


def within_reach(customers: Iterable[str], field: str) -> list[str]:
    named = sorted(set(customers))
    if len(named) > MAX_CUSTOMERS:
        raise Invalid(field, f"Spans more than {MAX_CUSTOMERS} customers. Name one, or a few.")
    return named
