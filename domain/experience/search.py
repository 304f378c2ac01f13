"""Finding the approved cases that resemble a situation."""

from dataclasses import dataclass
from datetime import datetime

from domain.access import guard, policy
from domain.access.callers import Caller
from domain.conversations.secrets import mask
from domain.experience.projection import EXPERIENCE, FIRM
from domain.experience.reranking import rerank
from storage.errors import Failure
from storage.ledger import experience
from storage.ledger.engine import Reader, reading
from storage.ledger.experience import Case
from storage.models import language
from storage.models.embedder import embedder

CANDIDATES = 50
PAGE = 5
ALIKE = 0.5  # The least similarity at which a case is put before a model unasked.
QUERY_CHARACTERS = 2000


@dataclass(frozen=True)
class Hit:
    id: int
    situation: str
    action: str
    outcome: str
    succeeded: bool
    agent: str | None
    approved_at: datetime | None
    score: float


@dataclass(frozen=True)
class Found:
    items: list[Hit]
    next: str | None
    degraded: list[str]


@dataclass(frozen=True)
class _Nearest:
    cases: list[Case]  # Nearest first.
    similarities: dict[int, float]
    degraded: list[str]

    def hit(self, c: Case) -> Hit:
        score = round(self.similarities[c.id], 3)
        return Hit(c.id, c.situation, c.action, c.outcome, c.succeeded, c.agent, c.approved_at, score)


def _nearest(db: Reader, query: str) -> _Nearest:
    if not query.strip() or not experience.any_approved(db):
        return _Nearest([], {}, [])
    try:
        vector = embedder().embed_one(query[:QUERY_CHARACTERS])
    except Failure:
        return _Nearest([], {}, ["embedder"])
    try:
        similarities = EXPERIENCE.search(FIRM, vector, CANDIDATES)
    except Failure:
        return _Nearest([], {}, ["milvus"])
    cases = experience.approved(db, similarities)  # A stale vector finds nothing here.
    return _Nearest(sorted(cases, key=lambda case: (-similarities[case.id], case.id)), similarities, [])


def alike(db: Reader, query: str, limit: int = PAGE) -> Found:
    """The cases close enough to put in a prompt, without a call to the language model. Access has been checked."""
    near = _nearest(db, query)
    return Found([hit for hit in map(near.hit, near.cases[:limit]) if hit.score >= ALIKE], None, near.degraded)


@reading
def consult(db: Reader, caller: Caller, query: str, limit: int = PAGE) -> Found:
    """For a hosted agent, whoever runs it: approved cases hold no customer's data."""
    guard.require(db, caller, policy.RUN_SUPPORT)
    return alike(db, query, limit)


@reading
def _candidates(db: Reader, caller: Caller, query: str) -> _Nearest:
    guard.require(db, caller, policy.SERVE)
    return _nearest(db, query)


def search(caller: Caller, query: str, cursor: int = 0) -> Found:
    """A page of the nearest cases, in the language model's order if there is one. No connection waits for the model."""
    near = _candidates(caller, query)
    cases, degraded = near.cases, near.degraded
    if language.configured() and len(cases) > 1:
        try:
            cases = rerank(mask(query[:QUERY_CHARACTERS]), cases)
        except Failure:
            degraded = ["llm"]
    end = cursor + PAGE
    return Found(list(map(near.hit, cases[cursor:end])), str(end) if end < len(cases) else None, degraded)
