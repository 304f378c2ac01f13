"""Scoring messages against a query: a weighted sum of signals, in two passes."""

import numpy as np

from domain.recall import signals
from domain.recall.bm25 import Positions, Scores
from domain.recall.corpus import Corpus
from domain.recall.query import Query, among
from domain.recall.terms import Kind, Trait, of_kind

# Each signal's weight, under the name by which a result's explanation shows it. One set serves every language.
WEIGHTS = {
    "keywords": {"words": 0.6, "characters": 1.1, "kindred": 0.28},
    "meaning": {"meaning": 0.7},
    "neighbours": {"words_around": 2.5, "meaning_around": 0.18, "answer": 0.36},
    "conversation": {"words_in_conversation": 1.0, "leaders_conversation": 1.7},
    "speaker": {"named": 1.6, "named_first": 2.2},
    "date": {"period": 5.5, "tells_when": 2.4},
    "prior": {"novelty": 4.3, "length": -0.95, "question": -0.87, "first_person": 0.33},
    "related": {"leaders_meaning": 0.57, "leaders_words": 1.3},
}
LEADERS = 8
# Priors and feedback tell many near matches apart. Among a few messages, they would outvote the one that matches.
LONG_HISTORY = 300


def _first_pass(corpus: Corpus, query: Query, trust: float) -> dict[str, Scores]:
    words, characters = (
        corpus.postings.rarest(of_kind(query.terms, kind), signals.MOST_TERMS) for kind in (Kind.WORD, Kind.CHARACTER)
    )
    own = {
        "words": signals.keywords(corpus, words),
        "characters": signals.keywords(corpus, characters),
        "meaning": signals.meaning(corpus, query),
    }
    lengths = np.log1p(corpus.postings.lengths)
    return own | {
        "kindred": signals.kindred_words(corpus, query),
        "words_around": signals.keywords_around(corpus, words),
        "meaning_around": trust * np.sum([signals.passed(corpus, own["meaning"], turns) for turns in signals.REACH], 0),
        "answer": signals.answers(corpus, 3 * own["words"] + 1.5 * own["characters"] + 0.5 * own["meaning"]),
        "words_in_conversation": signals.keywords_in_conversation(corpus, words),
        "named": signals.spoken_by(corpus, query.speakers),
        "named_first": signals.spoken_by(corpus, query.speakers[:1]),
        "period": signals.dates(corpus, query),
        "tells_when": trust * query.asks_when * corpus.traits[Trait.TELLS_TIME],
        "novelty": trust * (corpus.novelty - corpus.novelty.mean()),
        "length": trust * (lengths - lengths.mean()),
        "question": corpus.traits[Trait.ENDS_ASKING],
        "first_person": trust * corpus.traits[Trait.FIRST_PERSON],
    }


def _second_pass(corpus: Corpus, query: Query, trust: float, scores: Scores) -> dict[str, Scores]:
    """A question that needs several turns rarely matches them all, but they resemble the ones that it does match."""
    leaders = best(corpus, scores, LEADERS)
    weights = np.exp((scores[leaders] - scores[leaders[0]]) / 2)
    weights /= weights.sum()
    conversations = corpus.conversations
    return {
        "leaders_conversation": trust
        * np.bincount(conversations[leaders], weights, conversations[-1] + 1)[conversations],
        "leaders_meaning": trust * signals.like_leaders(corpus, leaders, weights),
        "leaders_words": trust * signals.leaders_words(corpus, leaders, weights, query.terms),
    }


def measure(corpus: Corpus, query: Query) -> dict[str, Scores]:
    """Every signal, before weighting."""
    trust = min(len(corpus) / LONG_HISTORY, 1)
    query = among(query, corpus.names)
    first = _first_pass(corpus, query, trust)
    return first | _second_pass(corpus, query, trust, total(weigh(first)))


def weigh(measured: dict[str, Scores]) -> dict[str, Scores]:
    """The parts of each message's score."""
    return {
        part: np.sum([weight * measured[name] for name, weight in weights.items() if name in measured], axis=0)
        for part, weights in WEIGHTS.items()
        if weights.keys() & measured.keys()
    }


def total(parts: dict[str, Scores]) -> Scores:
    scores: Scores = np.sum(list(parts.values()), axis=0)
    return scores


def best(corpus: Corpus, scores: Scores, limit: int) -> Positions:
    """Best first, and of equals the later."""
    place = max(len(scores) - limit, 0)
    candidates = np.flatnonzero(scores >= np.partition(scores, place)[place])
    rows = corpus.rows[candidates]
    return candidates[np.lexsort((-rows["id"], -rows["time"], -scores[candidates]))[:limit]]
