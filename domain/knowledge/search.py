"""Finding the passages that answer a question, by keywords and by meaning."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from domain.access import guard, policy
from domain.access.callers import Caller
from domain.knowledge import relevance
from domain.knowledge.documents import COLLECTIONS
from domain.knowledge.keywords import Index, current_index
from domain.knowledge.projection import KNOWLEDGE, owner_of
from domain.recall.terms import Terms
from domain.text import has_han
from storage.errors import Failure
from storage.ledger import knowledge
from storage.ledger.engine import Reader, reading
from storage.ledger.knowledge import Chunk
from storage.models.embedder import Vector, embedder, unpack
from storage.settings import settings

DEFAULT_LIMIT = 5
MAX_LIMIT = 20
CANDIDATES = 20
QUESTION_CHARACTERS = 2000  # What is read of a longer one.


@dataclass(frozen=True)
class Passage:
    id: int
    document_id: int
    version: int
    collection: str
    title: str
    heading: str
    text: str
    score: float
    relevant: bool  # Good enough to answer with.


@dataclass(frozen=True)
class Found:
    items: list[Passage]  # Best first.
    degraded: list[str]

    @property
    def answers(self) -> list[Passage]:
        """With none, hand the question over to a person."""
        return [passage for passage in self.items if passage.relevant]


def _by_meaning(question: str, collections: Sequence[str]) -> tuple[Vector | None, set[int], list[str]]:
    """The question's vector, the chunks nearest to it, and what was down."""
    try:
        vector = embedder().embed_one(question)
    except Failure:
        return None, set(), ["embedder"]
    try:
        return vector, {id for name in collections for id in KNOWLEDGE.search(owner_of(name), vector, CANDIDATES)}, []
    except Failure:
        return vector, set(), ["milvus"]


def _similarity(chunk: Chunk, vector: Vector | None) -> float | None:
    if vector is None or not chunk.vectors or chunk.vector_model != settings().embedding_model:
        return None
    views = unpack(chunk.vectors).reshape(-1, len(vector)) @ vector
    return float(0.7 * views.max() + 0.3 * views[0])


def _judged(chunk: Chunk, index: Index, words: list[Terms], vector: Vector | None, chinese: bool) -> Passage:
    coverage = relevance.coverage(words, index.terms_of(chunk.id))
    score = relevance.score(coverage, _similarity(chunk, vector), chinese == has_han(chunk.text))
    where = chunk.id, chunk.document_id, chunk.version, chunk.collection, chunk.title, chunk.heading
    return Passage(*where, chunk.text, round(score, 3), bool(words) and score >= relevance.ENOUGH)


def find(db: Reader, query: str, collections: Sequence[str] = COLLECTIONS, limit: int = DEFAULT_LIMIT) -> Found:
    """`search`, for a caller whose access has been checked."""
    question = query[:QUESTION_CHARACTERS]
    index = current_index(db)
    filled = [name for name in COLLECTIONS if name in collections and name in index.filled]
    if not filled or not question.strip():
        return Found([], [])
    words = relevance.topic_words(question)
    matches = index.best(np.concatenate(words), filled, CANDIDATES) if words else {}
    vector, nearest, degraded = _by_meaning(question, filled)
    # The ledger is asked for active chunks only, so a stale vector finds nothing.
    chunks = knowledge.chunks_by_id(db, {*matches, *nearest})
    passages = [_judged(chunk, index, words, vector, has_han(question)) for chunk in chunks]
    passages.sort(key=lambda p: (not p.relevant, -p.score - 0.1 * matches.get(p.id, 0), p.id))
    return Found(passages[:limit], degraded)


@reading
def search(
    db: Reader, caller: Caller, query: str, collections: Sequence[str] = COLLECTIONS, limit: int = DEFAULT_LIMIT
) -> Found:
    """Open to whoever may ask the support agent, since it answers from the same passages."""
    guard.require(db, caller, policy.RUN_SUPPORT)
    return find(db, query, collections, limit)
