"""Recall: a customer's memories and messages for a query."""

import hashlib
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
import orjson

from domain.access import guard
from domain.access.callers import Caller
from domain.projection.vectors import PROJECTED
from domain.recall import memory_ranking, ranking, superseded
from domain.recall.corpus import corpus_of
from domain.recall.query import Query, read_query
from storage import cache, clock
from storage.errors import Failure
from storage.ledger import memories
from storage.ledger.customers import Customer
from storage.ledger.engine import Reader, reading
from storage.ledger.memories import Memory
from storage.models.embedder import Vector, embedder, lexicon
from storage.process import per_process
from storage.settings import settings
from storage.vectors import MEMORIES

DEFAULT_LIMIT = 10
MAX_LIMIT = 100


@dataclass(frozen=True)
class MemoryHit:
    id: int
    key: str
    value: Any
    details: dict[str, Any]
    content: str
    confidence: float
    status: str
    version: int
    evidence_count: int
    last_said_at: datetime
    expires_at: datetime | None
    score: float


@dataclass(frozen=True)
class MessageHit:
    id: str
    conversation_id: str
    role: str
    name: str | None
    content: str
    created_at: datetime
    superseded: bool
    score: float
    explanation: dict[str, float]


@dataclass(frozen=True)
class Recall:
    memories: list[MemoryHit]
    messages: list[MessageHit]
    degraded: list[str]


@reading
def recall(db: Reader, caller: Caller, customer: str, query: str = "", limit: int = DEFAULT_LIMIT) -> bytes:
    """A `Recall` as JSON, which is how the cache holds it."""
    owner = guard.open_for_read(db, caller, customer, "recall")
    now = clock.now()
    today = now.astimezone(settings().timezone).date()  # "Last month" means something else tomorrow.
    digest = hashlib.sha256(orjson.dumps([customer, query, limit, today])).hexdigest()[:32]
    if cached := cache.get_recall(owner.id, owner.revision, digest):
        return cached
    active = memories.active(db, owner.id)
    found = search(db, owner, active, query, limit)
    answer = orjson.dumps(found, option=orjson.OPT_UTC_Z)
    if owner.id and not found.degraded:
        lives = [(memory.expires_at - now).total_seconds() for memory in active if memory.expires_at]
        cache.put_recall(owner.id, owner.revision, digest, answer, min(lives, default=cache.RECALL_SECONDS))
    return answer


def search(db: Reader, customer: Customer, active: list[Memory], query: str, limit: int) -> Recall:
    """Rank the customer's messages and `active` memories. The caller has checked access."""
    degraded: list[str] = []
    asked = bool(query.strip() and customer.id)
    now = clock.now()
    vector = _embed(query, degraded) if asked else None
    read = read_query(query, now.astimezone(settings().timezone).date(), vector, None if vector is None else lexicon())
    projected = any(memory.key.startswith(PROJECTED) for memory in active)
    # Milvus takes as long as the rest of the search, so it works meanwhile.
    nearest = (
        _waiters().submit(MEMORIES.search, customer.id, vector, MAX_LIMIT) if vector is not None and projected else None
    )
    fits = memory_ranking.matches(db, customer, active, read) if asked and len(active) > 1 else {}
    messages = _messages(db, customer, read, limit) if asked and settings().message_search else []
    # Only ids that the ledger holds as active are looked up among the similar, so a stale vector finds nothing.
    chosen = memory_ranking.choose(active, fits, _similar(nearest, degraded), limit, now)
    return Recall([memory_hit(memory, score) for memory, score in chosen], messages, degraded)


def memory_hit(memory: Memory, score: float) -> MemoryHit:
    shown = {name: getattr(memory, name) for name in MemoryHit.__annotations__ if name != "score"}
    return MemoryHit(**shown, score=score)


def _embed(query: str, degraded: list[str]) -> Vector | None:
    try:
        vector: Vector = embedder().embed([query])[0]
    except Failure:
        degraded.append("embedder")
        return None
    return vector


@per_process
def _waiters() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(64)  # More than a server has threads, so that no search queues behind another.


def _similar(nearest: Future[dict[int, float]] | None, degraded: list[str]) -> dict[int, float]:
    try:
        return nearest.result() if nearest else {}
    except Failure:
        degraded.append("milvus")
        return {}


def _messages(db: Reader, customer: Customer, query: Query, limit: int) -> list[MessageHit]:
    corpus = corpus_of(db, customer, 0 if query.vector is None else len(query.vector))
    if not len(corpus):
        return []
    parts = ranking.weigh(ranking.measure(corpus, query))
    best = ranking.best(corpus, ranking.total(parts), limit)
    ids = corpus.rows["id"][best].tolist()
    found = superseded.marked(db, customer.id, ids)
    explanations = np.array([part[best] for part in parts.values()], np.float64).T.round(4).tolist()
    hits = []
    for id, shares in zip(ids, explanations, strict=True):
        if id in found:
            m, is_superseded = found[id]
            said = m.ref, m.conversation_ref, m.role, m.name, m.content, m.created_at
            hits.append(MessageHit(*said, is_superseded, round(sum(shares), 4), dict(zip(parts, shares, strict=True))))
    return sorted(hits, key=lambda hit: -hit.score)  # Rounding the parts may swap two near equals.
