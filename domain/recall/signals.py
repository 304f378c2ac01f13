"""The measures of how well each message fits a query. Each returns one score a message, by position."""

from collections.abc import Sequence

import numpy as np

from domain.recall.bm25 import Positions, Scores, rarity, saturated
from domain.recall.corpus import Corpus
from domain.recall.query import Query
from domain.recall.terms import Kind, Terms, Trait, of_kind, piece_numbers

MOST_TERMS = 48  # Of each kind, so that a query of many pages costs what a sentence does.
MOST_PIECES = 16
MOST_KIN = 24
UNRELATED = 0.3  # The similarity that any two word pieces may have by chance.
# How much of a word's weight passes to a later turn, which may answer it, or to an earlier one.
REACH = {1: 0.8, 2: 0.7, -1: 0.5, -2: 0.5}
# People tell of an event for some days after it, and plan it for fewer before.
DAYS_AFTER, DAYS_BEFORE = 7, 3


def standard(scores: Scores, least_spread: float = 1e-6) -> Scores:
    """Standard deviations above the mean."""
    result: Scores = (scores - scores.mean()) / max(scores.std(), least_spread)
    return result


def share(scores: Scores) -> Scores:
    """Of the best score."""
    result: Scores = scores / max(scores.max(), 1e-6)
    return result


def passed(corpus: Corpus, scores: Scores, turns: int) -> Scores:
    """What each message gets from the one so many turns before it; from one after it, if negative."""
    result, closeness = np.zeros_like(scores), corpus.closeness[abs(turns)]
    if turns > 0:
        result[turns:] = scores[:-turns] * closeness
    else:
        result[:turns] = scores[-turns:] * closeness
    return result


def _in_reach(corpus: Corpus, count: int, which: Positions, positions: Positions, weights: Scores) -> Scores:
    """The sum, over `count` query terms, of each one's best weight in a message or in the turns around it."""
    size = len(corpus)
    best, cells = np.zeros(count * size, np.float32), which * size + positions
    np.maximum.at(best, cells, weights.astype(np.float32))
    for turns, reach in REACH.items():
        inside = (positions + turns >= 0) & (positions + turns < size)
        closeness = corpus.closeness[abs(turns)][positions[inside] + min(turns, 0)]
        np.maximum.at(best, cells[inside] + turns, (reach * closeness * weights[inside]).astype(np.float32))
    sums: Scores = best.reshape(count, size).sum(axis=0)
    return sums


def keywords(corpus: Corpus, terms: Terms) -> Scores:
    return share(corpus.postings.scores(terms)) if len(terms) else np.zeros(len(corpus))


def keywords_around(corpus: Corpus, words: Terms) -> Scores:
    """A question's words are often spread over an exchange, and its answer may hold none of them."""
    return share(_in_reach(corpus, len(words), *corpus.postings.weights(words)))


def keywords_in_conversation(corpus: Corpus, words: Terms) -> Scores:
    """BM25, with each conversation as one text."""
    postings, conversations = corpus.postings, corpus.conversations
    lengths = np.bincount(conversations, postings.lengths)
    which, at = postings.find(words)
    cells = which * len(lengths) + conversations[postings.positions[at]]
    counts = np.bincount(cells, postings.counts[at], len(words) * len(lengths)).reshape(len(words), len(lengths))
    scores = rarity((counts > 0).sum(axis=1), len(lengths)) @ saturated(counts, lengths / max(lengths.mean(), 1))
    return share(scores)[conversations]


def kindred_words(corpus: Corpus, query: Query) -> Scores:
    """Like `keywords_around`, but "pet" also finds "puppy" and 宠物."""
    pieces = of_kind(query.terms, Kind.PIECE)
    if query.lexicon is None or not len(pieces) or not len(corpus.pieces):
        return np.zeros(len(corpus))
    weights = np.log1p(len(corpus) / (corpus.postings.holders(pieces) + 3))
    chosen = np.argsort(-weights, kind="stable")[:MOST_PIECES]
    kinship = query.lexicon.directions(piece_numbers(pieces[chosen])) @ corpus.directions(query.lexicon).T - UNRELATED
    place = max(kinship.shape[1] - MOST_KIN, 0)
    asked, kin = np.nonzero(kinship >= np.maximum(np.partition(kinship, place)[:, place, None], 1e-6))
    which, at = corpus.postings.find(corpus.pieces[kin])
    strengths = (kinship[asked, kin] * weights[chosen][asked])[which]
    return standard(_in_reach(corpus, len(chosen), asked[which], corpus.postings.positions[at], strengths), 0.1)


def meaning(corpus: Corpus, query: Query) -> Scores:
    if query.vector is None or not len(corpus.owners):
        return np.zeros(len(corpus))
    return standard(corpus.best_passages(corpus.products(query.vector)), 0.02)


def dates(corpus: Corpus, query: Query) -> Scores:
    """1 within a period that the query names, and fading outside it."""
    days, places, years = corpus.calendar
    scores = np.zeros(len(days))
    for period in (concrete for named in query.periods for concrete in named.within(years)):
        after, before = days - period.last.toordinal(), period.first.toordinal() - days
        scores = np.maximum(scores, np.exp(-np.clip(np.maximum(after / DAYS_AFTER, before / DAYS_BEFORE), 0, 50)))
    return scores[places]


def spoken_by(corpus: Corpus, names: Sequence[str]) -> Scores:
    named = np.zeros(len(corpus.names))
    named[[corpus.names[name] for name in names]] = 1
    scores: Scores = named[corpus.rows["speaker"]]
    return scores


def answers(corpus: Corpus, fit: Scores) -> Scores:
    """The reply to a question that fits."""
    return passed(corpus, np.maximum(fit - fit.mean(), 0) * corpus.traits[Trait.ASKS], 1)


def like_leaders(corpus: Corpus, leaders: Positions, weights: Scores) -> Scores:
    """Closeness in meaning to the best messages so far: the rest of a story that was told in several places."""
    rows = np.flatnonzero(np.isin(corpus.owners, leaders))
    if not len(rows):
        return np.zeros(len(corpus))
    owners, distances = corpus.owners[rows], corpus.off_centre
    by_position = np.bincount(leaders, weights, len(corpus)) / np.maximum(np.bincount(owners, minlength=len(corpus)), 1)
    shares = by_position[owners].astype(np.float32)
    direction = (shares / distances[rows]) @ (corpus.vectors[rows] - corpus.centre)
    scores = (corpus.products(direction) - corpus.centre @ direction) / distances
    scores[rows] -= 0.4 * shares  # A leader's likeness to itself is no news.
    return standard(corpus.best_passages(scores), 0.02)


def leaders_words(corpus: Corpus, leaders: Positions, weights: Scores, asked: Terms) -> Scores:
    """BM25 for the 20 words that most mark the best messages so far, other than those asked for."""
    postings = corpus.postings
    words = postings.span_of(Kind.WORD)
    by_position = np.bincount(leaders, weights / np.sqrt(postings.lengths[leaders] + 5), len(corpus))
    at = np.flatnonzero((by_position > 0).take(postings.positions[words]))
    terms, which = np.unique(postings.terms[at], return_inverse=True)
    holders = postings.holders(terms)
    marks = np.bincount(which, by_position[postings.positions[at]], len(terms)) * np.log(len(corpus) / holders)
    usable = (holders > 1) & ~np.isin(terms, asked)
    scores = postings.scores(terms[usable][np.argsort(-marks[usable], kind="stable")[:20]])
    # The leaders hold all of these words, so the scale is set by the fifth best.
    return np.minimum(scores / max(np.sort(scores)[-5:][0], 1e-6), 1)
