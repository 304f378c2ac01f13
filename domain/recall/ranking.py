"""Scoring messages against a query: a weighted sum of signals, in two passes."""

from functools import reduce

import numpy as np

from domain.recall import signals
from domain.recall.bm25 import Positions, Scores
from domain.recall.corpus import Corpus
from domain.recall.query import Query, among
from domain.recall.terms import Kind, Trait, of_kind

# Each signal's weight, under the name by which a result's explanation shows it. One set serves every language.
WEIGHTS = {
    "keywords": {"words": 0.7, "characters": 1.2, "kindred": 0.27},
    "meaning": {"meaning": 0.7},
    "neighbours": {"words_around": 2.3, "meaning_around": 0.17, "answer": 0.33},
    "conversation": {"words_in_conversation": 1.0, "leaders_conversation": 2.3},
    "speaker": {"named": 1.65, "named_first": 1.8},
    "date": {"period": 5.0, "tells_when": 1.8},
    "prior": {"novelty": 3.6, "length": -0.95, "question": -0.7, "first_person": 0.33},
    "related": {"leaders_meaning": 0.55, "leaders_words": 1.6},
}
LEADERS = 8
SHORT_QUERY = 6  # Chinese characters. In a longer query, their pairs say it better.
# Priors and feedback tell many near matches apart. Among a few messages, they would outvote the one that matches.
LONG_HISTORY = 300


def _by_words(corpus: Corpus, query: Query) -> dict[str, Scores]:
    words, characters = (
        corpus.postings.rarest(of_kind(query.terms, kind), signals.MOST_TERMS) for kind in (Kind.WORD, Kind.CHARACTER)
    )
    return {
        "words": signals.keywords(corpus, words),
        "characters": signals.keywords(corpus, characters) * min(SHORT_QUERY / max(len(characters), 1), 1),
        "kindred": signals.kindred_words(corpus, query),
        "words_around": signals.keywords_around(corpus, words),
        "words_in_conversation": signals.keywords_in_conversation(corpus, words),
    }


def _by_circumstance(corpus: Corpus, query: Query, trust: float) -> dict[str, Scores]:
    lengths = np.log1p(corpus.postings.lengths)
    return {
        "named": signals.spoken_by(corpus, query.speakers),
        "named_first": signals.spoken_by(corpus, query.speakers[:1]),
        "period": signals.dates(corpus, query),
        "tells_when": trust * query.asks_when * corpus.traits[Trait.TELLS_TIME],
        "novelty": trust * (corpus.novelty - corpus.novelty.mean()),
        "length": trust * (lengths - lengths.mean()),
        "question": corpus.traits[Trait.ENDS_ASKING],
        "first_person": trust * corpus.traits[Trait.FIRST_PERSON],
    }


def _first_pass(corpus: Corpus, query: Query, trust: float) -> dict[str, Scores]:
    found = _by_words(corpus, query) | _by_circumstance(corpus, query, trust)
    meaning = signals.meaning(corpus, query)
    return found | {
        "meaning": meaning,
        "meaning_around": trust * reduce(np.add, (signals.passed(corpus, meaning, turns) for turns in signals.REACH)),
        "answer": signals.answers(corpus, 3 * found["words"] + 1.5 * found["characters"] + 0.5 * meaning),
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
        part: reduce(np.add, (weight * measured[name] for name, weight in weights.items() if name in measured))
        for part, weights in WEIGHTS.items()
        if weights.keys() & measured.keys()
    }


def total(parts: dict[str, Scores]) -> Scores:
    scores: Scores = reduce(np.add, parts.values())
    return scores


def best(corpus: Corpus, scores: Scores, limit: int) -> Positions:
    """Best first, and of equals the later."""
    place = max(len(scores) - limit, 0)
    candidates = np.flatnonzero(scores >= np.partition(scores, place)[place])
    rows = corpus.rows[candidates]
    return candidates[np.lexsort((-rows["id"], -rows["time"], -scores[candidates]))[:limit]]
