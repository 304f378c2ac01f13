"""Scoring messages against a query."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from domain.recall.corpus import Corpus
from domain.recall.terms import Terms
from storage.models.embedder import Vector

Scores = NDArray[Any]

K1, B = 1.2, 0.5
MEANING, PREVIOUS, NEXT, CONVERSATION, SPEAKER = 0.8, 0.35, 0.2, 0.4, 1.2


def _keywords(corpus: Corpus, query: Terms) -> Scores:
    """BM25."""
    scores = np.zeros(len(corpus.ids))
    norms = K1 * (1 - B + B * corpus.lengths / max(corpus.lengths.mean(), 1))
    for term in np.unique(query):
        span = slice(*(corpus.posting_terms.searchsorted(term, side) for side in ("left", "right")))
        positions, counts = corpus.posting_positions[span], corpus.posting_counts[span]
        rarity = np.log(1 + (len(scores) - len(positions) + 0.5) / (len(positions) + 0.5))
        scores[positions] += rarity * counts * (K1 + 1) / (counts + norms[positions])
    return scores


def _meaning(corpus: Corpus, query: Vector | None) -> Scores:
    """The similarity of each message's best passage. One without a vector counts as average."""
    has = corpus.vector_lengths > 0
    if query is None or not has.any():
        return np.zeros(len(has))
    similarities = corpus.vectors.reshape(-1, len(query)) @ query
    passages = corpus.vector_lengths[has] // len(query)
    best = np.maximum.reduceat(similarities, np.cumsum(passages) - passages)
    scores = np.full(len(has), best.mean())
    scores[has] = best
    return scores


def _standard(scores: Scores) -> Scores:
    standard: Scores = (scores - scores.mean()) / (scores.std() + 1e-6)
    return standard


def _neighbours(corpus: Corpus, own: Scores) -> Scores:
    """An answer often shares no word with the query, while the turn beside it does."""
    adjacent = corpus.conversations[1:] == corpus.conversations[:-1]
    lift, scores = np.maximum(own, 0), np.zeros(len(own))
    scores[1:] += PREVIOUS * lift[:-1] * adjacent
    scores[:-1] += NEXT * lift[1:] * adjacent
    return scores


def _conversation(corpus: Corpus, own: Scores) -> Scores:
    best = np.zeros(corpus.conversations.max() + 1)
    np.maximum.at(best, corpus.conversations, own)
    return CONVERSATION * best[corpus.conversations]


def signals(corpus: Corpus, query: Terms, vector: Vector | None) -> dict[str, Scores]:
    """The parts of each message's score, which add up to it."""
    named = np.array([len(own) > 0 and np.isin(own, query).all() for own in corpus.speaker_terms])
    names = [term for own, is_named in zip(corpus.speaker_terms, named, strict=True) if is_named for term in own]
    keywords = _standard(_keywords(corpus, query[~np.isin(query, names)]))
    meaning = MEANING * _standard(_meaning(corpus, vector))
    return {
        "keywords": keywords,
        "meaning": meaning,
        "neighbours": _neighbours(corpus, keywords + meaning),
        "conversation": _conversation(corpus, keywords + meaning),
        "speaker": 2 * SPEAKER * named[corpus.speakers],
    }
