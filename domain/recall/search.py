"""Recall: a customer's memories and messages for a query."""

import hashlib
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, TypeVar

import numpy as np
import orjson

from domain.access import guard
from domain.access.callers import Caller
from domain.projection.vectors import PROJECTED
from domain.recall import corpora, memory_ranking, ranking, superseded
from domain.recall.corpus import Corpus
from domain.recall.query import Query, read_query
from storage import cache, clock, metrics
from storage.errors import Failure
from storage.ledger import memories
from storage.ledger.customers import Customer
from storage.ledger.engine import Reader, reading
from storage.ledger.memories import Memory
from storage.models.embedder import Lexicon, Vector, embedder, lexicon
from storage.process import per_process
from storage.settings import settings
from storage.vectors import MEMORIES

T = TypeVar("T")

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
    cached = cache.get_recall(owner.id, owner.revision, digest)
    metrics.RECALL_CACHE.labels("hit" if cached else "miss").inc()
    if cached:
        return cached
    found, active = search(db, owner, query, limit)
    answer = orjson.dumps(found, option=orjson.OPT_UTC_Z)
    if owner.id and not found.degraded:
        lives = [(memory.expires_at - now).total_seconds() for memory in active if memory.expires_at]
        cache.put_recall(owner.id, owner.revision, digest, answer, min(lives, default=cache.RECALL_SECONDS))
    return answer


def search(db: Reader, customer: Customer, query: str, limit: int) -> tuple[Recall, list[Memory]]:
    """The customer's best messages and memories, and all their active memories. The caller has checked access."""
    # The embedder and Milvus each take as long as the rest of the search, so they work meanwhile.
    embedding = _meanwhile(_embed, query) if query.strip() and customer.id else None
    now, active = clock.now(), memories.active(db, customer.id)
    if embedding is None:
        return Recall([memory_hit(*pair) for pair in memory_ranking.choose(active, {}, {}, limit, now)], [], []), active
    projected = any(memory.key.startswith(PROJECTED) for memory in active)
    nearest = _meanwhile(_similar, customer, embedding) if projected else None
    today = now.astimezone(settings().timezone).date()
    read = replace(read_query(query, today, None, _lexicon()), embedding=embedding.result)
    held = corpora.messages_of(db, customer, read.vector_size) if settings().message_search else None
    messages = _messages(db, customer, held.corpus, read, limit) if held else []
    fits = memory_ranking.matches(db, customer, active, read) if len(active) > 1 else {}
    similarities = nearest.result() if nearest else {}
    # Only ids that the ledger holds as active are looked up among the similar, so a stale vector finds nothing.
    chosen = memory_ranking.choose(active, fits, similarities or {}, limit, now)
    degraded = [part for part, answer in (("embedder", read.vector), ("milvus", similarities)) if answer is None]
    if held and not held.whole:
        degraded.append("older_messages")
    for part in degraded:
        metrics.DEGRADED.labels(part).inc()
    return Recall([memory_hit(*pair) for pair in chosen], messages, degraded), active


def memory_hit(memory: Memory, score: float) -> MemoryHit:
    shown = {name: getattr(memory, name) for name in MemoryHit.__annotations__ if name != "score"}
    return MemoryHit(**shown, score=score)


@per_process
def _waiters() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(128)  # Two for each of a server's threads, so that no search queues behind another.


def _meanwhile(work: Callable[..., T], *arguments: object) -> Future[T]:
    try:
        return _waiters().submit(work, *arguments)
    except RuntimeError:  # The process is shutting down, and this request is one of its last.
        done: Future[T] = Future()
        done.set_result(work(*arguments))
        return done


def _lexicon() -> Lexicon | None:
    with suppress(Failure):
        return lexicon()
    return None


def _embed(query: str) -> Vector | None:
    with suppress(Failure):
        return embedder().embed_one(query)
    return None


def _similar(customer: Customer, embedding: Future[Vector | None]) -> dict[int, float] | None:
    """None when Milvus is down."""
    with suppress(Failure):
        return {} if (vector := embedding.result()) is None else MEMORIES.search(customer.id, vector, MAX_LIMIT)
    return None


def _messages(db: Reader, customer: Customer, corpus: Corpus, query: Query, limit: int) -> list[MessageHit]:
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
