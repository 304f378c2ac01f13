"""An inverted index in three sorted arrays, and BM25 over it."""

import copy
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from domain.recall.terms import KIND_SHIFT, Kind, Terms

Scores = NDArray[Any]
Positions = NDArray[Any]

K1, B = 1.2, 0.5


def rarity(holders: Any, total: int) -> Any:
    """BM25's weight for a term that `holders` of `total` texts have."""
    return np.log1p((total - holders + 0.5) / (holders + 0.5))


def saturated(counts: Scores, relative_lengths: Scores) -> Scores:
    weights: Scores = counts * (K1 + 1) / (counts + K1 * (1 - B + B * relative_lengths))
    return weights


class Postings:
    """Which text holds which term how often, ordered by term and then by the text's position."""

    def __init__(self, packed: Sequence[bytes]) -> None:
        positions = np.repeat(np.arange(len(packed), dtype=np.uint64), [len(own) // 4 for own in packed])
        pairs = np.frombuffer(b"".join(packed), "<u4").astype(np.uint64) << np.uint64(32) | positions
        pairs, counts = np.unique(pairs, return_counts=True)
        self._hold(len(packed), (pairs >> np.uint64(32)).astype(np.uint32), pairs.astype(np.int32), counts)

    def _hold(self, size: int, terms: Terms, positions: Positions, counts: Scores) -> None:
        self.size, self.terms, self.positions, self.counts = size, terms, positions, counts.astype(np.float32)
        words = self.span_of(Kind.WORD)
        self.lengths = np.bincount(positions[words], self.counts[words], size)
        self._relative_lengths = (self.lengths / max(self.lengths.sum() / max(size, 1), 1)).astype(np.float32)

    def merged(self, other: "Postings", places: Positions, size: int) -> Self:
        """Both indexes as one. `places` has the new position of each text, ours first; -1 drops one of ours.

        Our texts keep their order among themselves, so their postings need no sorting.
        """
        ours, theirs = places[self.positions], places[self.size + other.positions]
        kept = ours >= 0
        terms, ours = self.terms[kept], ours[kept]
        keys = other.terms.astype(np.int64) * size + theirs
        order = np.argsort(keys)
        at = (terms.astype(np.int64) * size + ours).searchsorted(keys[order])
        merged = copy.copy(self)
        pairs = (terms, other.terms), (ours, theirs), (self.counts[kept], other.counts)
        columns: list[Any] = [np.insert(old, at, new[order]) for old, new in pairs]
        merged._hold(size, *columns)
        return merged

    def span_of(self, kind: Kind) -> slice:
        first = np.uint32(kind << KIND_SHIFT)
        last = first | np.uint32((1 << KIND_SHIFT) - 1)
        return slice(self.terms.searchsorted(first), self.terms.searchsorted(last, "right"))

    def holders(self, terms: Terms) -> Scores:
        counts: Scores = self.terms.searchsorted(terms, "right") - self.terms.searchsorted(terms)
        return counts

    def rarest(self, terms: Terms, limit: int) -> Terms:
        """Those of the terms that some text holds, each once. Of too many, the rarest stay, since they say most."""
        terms = np.unique(terms)
        holders = self.holders(terms)
        return terms[holders > 0][np.argsort(holders[holders > 0], kind="stable")[:limit]]

    def find(self, terms: Terms) -> tuple[Positions, Positions]:
        """For each posting of the terms: which of them it is, and where it lies in the arrays."""
        starts, holders = self.terms.searchsorted(terms), self.holders(terms)
        which = np.repeat(np.arange(len(terms)), holders)
        return which, np.arange(len(which)) + (starts - np.cumsum(holders) + holders)[which]

    def weights(self, terms: Terms) -> tuple[Positions, Positions, Scores]:
        """For each posting of the terms: which of them it is, its text's position, and its part of the score."""
        which, at = self.find(terms)
        positions = self.positions[at]
        weights = saturated(self.counts[at], self._relative_lengths[positions])
        return which, positions, weights * rarity(self.holders(terms), self.size).astype(np.float32)[which]

    def scores(self, query: Terms) -> Scores:
        _, positions, weights = self.weights(np.unique(query))
        return np.bincount(positions, weights, self.size).astype(np.float64)

    @property
    def bytes(self) -> int:
        return self.terms.nbytes + self.positions.nbytes + self.counts.nbytes + 12 * self.size
