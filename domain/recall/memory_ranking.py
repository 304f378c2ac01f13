"""Choosing memories for a query."""

import math
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from cachetools import TTLCache

from domain.memory.timeline import SUPERSEDED
from domain.recall import signals
from domain.recall.corpora import CACHE_SECONDS
from domain.recall.corpus import Corpus
from domain.recall.query import Query
from domain.recall.terms import Kind, of_kind, terms
from storage.ledger import memories as ledger
from storage.ledger.customers import Customer
from storage.ledger.engine import Reader
from storage.ledger.memories import Memory
from storage.ledger.message_index import Entry
from storage.process import per_process
from storage.settings import settings

SIMILARITY_WEIGHT = 0.7  # Resembling the query must not outweigh being known.
WORDS, CHARACTERS, KINDRED = 0.45, 0.15, 0.03  # In a match, beside a similarity of weight 1.
CACHE_BYTES = 64 << 20


@dataclass(frozen=True)
class _Index:
    """A customer's memories as a corpus, in which each is a conversation of its own. It holds no text."""

    corpus: Corpus
    hashes: dict[int, int]
    without_vector: set[int]
    revision: int


@per_process
def _cache() -> TTLCache[tuple[int, str, int], _Index]:
    return TTLCache(CACHE_BYTES, CACHE_SECONDS, getsizeof=lambda index: index.corpus.bytes + 200 * len(index.hashes))


_lock = threading.Lock()


def standing(memory: Memory, now: datetime) -> float:
    days = max((now - memory.last_said_at).total_seconds(), 0) / 86_400
    return memory.confidence * math.exp(-days / 365)


def _entry(memory: Memory, query: Query, vector: bytes | None) -> Entry:
    value = "" if memory.value == memory.content else memory.value
    own = terms(f"{memory.content} {memory.key.partition(':')[2]} {value}", query.lexicon).tobytes()
    return Entry(memory.id, memory.id, "", None, memory.valid_from, True, own, vector, settings().embedding_model, None)


def _refreshed(db: Reader, old: _Index, revision: int, active: Sequence[Memory], query: Query, size: int) -> _Index:
    hashes = {memory.id: hash(memory.content) for memory in active}
    if old.revision == revision and old.hashes == hashes:
        return old
    new = {id for id, own in hashes.items() if old.hashes.get(id) != own}
    lacking = new | (old.without_vector & hashes.keys())
    vectors = ledger.vectors(db, sorted(lacking), settings().embedding_model) if lacking and size else {}
    changed = [_entry(m, query, vectors.get(m.id)) for m in active if m.id in new or m.id in vectors]
    gone = old.hashes.keys() - hashes.keys()
    corpus = old.corpus.updated(changed, size, gone) if changed or gone else old.corpus
    return _Index(corpus, hashes, lacking - vectors.keys(), revision)


def _corpus(db: Reader, customer: Customer, active: Sequence[Memory], query: Query) -> Corpus:
    size = query.vector_size
    key = customer.id, customer.ref, size
    with _lock:
        index = _cache().get(key) or _Index(Corpus(), {}, set(), 0)
    index = _refreshed(db, index, customer.revision, active, query, size)
    with _lock, suppress(ValueError):  # Too large for the cache.
        _cache()[key] = index
    return index.corpus


def matches(db: Reader, customer: Customer, active: Sequence[Memory], query: Query) -> dict[int, float]:
    """How well each memory fits the query, by its words and by the vector that the ledger holds for it, if any."""
    corpus = _corpus(db, customer, active, query)
    scores = KINDRED * np.clip(signals.kindred_words(corpus, query), 0, 6)
    scores = scores + WORDS * signals.keywords(corpus, of_kind(query.terms, Kind.WORD))
    scores += CHARACTERS * signals.keywords(corpus, of_kind(query.terms, Kind.CHARACTER))
    if query.vector is not None and len(corpus.owners):
        scores += np.maximum(np.bincount(corpus.owners, corpus.products(query.vector), len(corpus)), 0)
    return dict(zip(corpus.rows["id"].tolist(), scores.tolist(), strict=True))


def current(memories: Sequence[Memory]) -> list[Memory]:
    """Without the notes whose claim has been replaced."""
    return [memory for memory in memories if SUPERSEDED not in memory.details]


def choose(
    memories: Sequence[Memory], fits: Mapping[int, float], similarities: Mapping[int, float], limit: int, now: datetime
) -> list[tuple[Memory, float]]:
    """The best by score, except that with more memories than places, the best matches keep half of them."""
    memories = current(memories)
    scores = {m.id: round(max(standing(m, now), SIMILARITY_WEIGHT * similarities.get(m.id, 0)), 3) for m in memories}
    ranked = sorted(memories, key=lambda m: (-scores[m.id], -fits.get(m.id, 0), -m.id))
    if len(ranked) > limit:
        best = sorted((m.id for m in ranked if fits.get(m.id, 0) > 0), key=lambda id: -fits[id])[: (limit + 1) // 2]
        chosen = {*best, *[m.id for m in ranked[:limit] if m.id not in best][: limit - len(best)]}
        ranked = [m for m in ranked if m.id in chosen]
    return [(memory, scores[memory.id]) for memory in ranked]
