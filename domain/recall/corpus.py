"""One customer's messages as arrays."""

from collections.abc import Collection, Sequence
from datetime import date
from functools import cached_property

import numkong
import numpy as np
from numpy.typing import NDArray

from domain.recall.bm25 import Positions, Postings, Scores
from domain.recall.terms import Kind, Terms, Trait, message_terms, of_kind, piece_numbers
from storage.ledger.message_index import Entry
from storage.models.embedder import PACKED, Lexicon, Vector
from storage.settings import settings

PAUSE_SECONDS = 1800  # A turn counts e times less as a neighbour for each such pause.

Halves = NDArray[np.float16]
_ROW = np.dtype([(name, np.int64) for name in ("id", "conversation", "day", "speaker")] + [("time", np.float64)])


def _terms_of(entry: Entry) -> bytes:
    """A message that no worker has indexed yet is found by its keywords meanwhile."""
    if entry.terms is None:
        return message_terms(entry.content or "").tobytes()
    if entry.vector_model == settings().embedding_model:
        return entry.terms
    own = np.frombuffer(entry.terms, "<u4")  # Another model's word pieces would pass for ours.
    return own[~np.isin(own, of_kind(own, Kind.PIECE))].tobytes()


class Corpus:
    """Position i in each array is the i-th message, by conversation and then time. It holds no text.

    Searches share it between threads, so a change makes a new one.
    """

    def __init__(self) -> None:
        self.rows = np.empty(0, _ROW)
        self.names: dict[str | None, int] = {}
        self.postings = Postings([])
        self.vectors: Halves = np.empty((0, 0), np.float16)
        self.owners: Positions = np.empty(0, np.int32)  # For each passage's vector, its message's position.
        self._directions: Vector | None = None

    def __len__(self) -> int:
        return len(self.rows)

    def updated(self, changed: Sequence[Entry], vector_size: int, gone: Collection[int] = ()) -> "Corpus":
        """With the changed messages put in, replaced or taken out."""
        new, zone, added = Corpus(), settings().timezone, [entry for entry in changed if entry.searchable]
        new.names = names = dict(self.names)
        listed = [
            (
                e.id,
                e.conversation_id,
                e.created_at.astimezone(zone).toordinal(),
                names.setdefault(e.name, len(names)),
                e.created_at.timestamp(),
            )
            for e in added
        ]
        rows = np.concatenate([self.rows, np.array(listed, _ROW)])
        order = np.lexsort((rows["id"], rows["time"], rows["conversation"]))
        stale = np.flatnonzero(np.isin(self.rows["id"], [*(entry.id for entry in changed), *gone]))
        order = order[~np.isin(order, stale)]
        places = np.full(len(rows), -1, np.int32)
        places[order] = np.arange(len(order))
        new.rows = rows[order]
        new.postings = self.postings.merged(Postings([_terms_of(entry) for entry in added]), places, len(order))
        new.vectors, new.owners = self._merged_vectors(added, places, vector_size)
        if self._directions is not None and np.array_equal(self.pieces, new.pieces):
            new._directions = self._directions
        return new

    def latest(self, count: int) -> "Corpus":
        """Without all but the last messages to be said."""
        by_age = self.rows["id"][np.lexsort((self.rows["id"], self.rows["time"]))]
        return self.updated([], self.vectors.shape[1], by_age[:-count].tolist())

    def _merged_vectors(self, added: Sequence[Entry], places: Positions, size: int) -> tuple[Halves, Positions]:
        model, width = settings().embedding_model, 2 * size
        packed = [e.vectors or b"" if size and e.vector_model == model else b"" for e in added]
        packed = [own if own and len(own) % width == 0 else b"" for own in packed]
        theirs = np.repeat(places[len(self) :], [len(own) // max(width, 1) for own in packed])
        ours = places[self.owners]
        kept = self.vectors if (ours >= 0).all() else self.vectors[ours >= 0]
        owners = np.concatenate([ours[ours >= 0], theirs])
        if len(theirs):
            kept = np.concatenate([kept.reshape(-1, size), np.frombuffer(b"".join(packed), PACKED).reshape(-1, size)])
        return kept, owners

    @cached_property
    def conversations(self) -> Positions:
        """Numbered from 0."""
        ids = self.rows["conversation"]
        return np.cumsum(np.diff(ids, prepend=ids[:1]) != 0)

    @cached_property
    def closeness(self) -> dict[int, Scores]:
        """For 1 and 2: how much each message belongs with the one so many turns later, from 0 to 1."""
        times, conversations = self.rows["time"], self.conversations
        return {
            turns: (
                np.exp(-np.abs(times[turns:] - times[:-turns]) / PAUSE_SECONDS)
                * (conversations[turns:] == conversations[:-turns])
            ).astype(np.float32)
            for turns in (1, 2)
        }

    @cached_property
    def calendar(self) -> tuple[Scores, Positions, set[int]]:
        """The days on which anything was said, each message's place among them, and the years in and around them."""
        days, places = np.unique(self.rows["day"], return_inverse=True)
        years = {date.fromordinal(day).year for day in days.tolist()}
        return days, places, {year + shift for year in years for shift in (-1, 0, 1)}

    @cached_property
    def traits(self) -> dict[Trait, Scores]:
        which, at = self.postings.find(np.array(list(Trait), np.uint32))
        marks = np.zeros((len(Trait), len(self)), np.float32)
        marks[which, self.postings.positions[at]] = 1
        return dict(zip(Trait, marks, strict=True))

    @cached_property
    def novelty(self) -> Scores:
        """The share of a message's words, by rarity, that it is the first in its conversation to use."""
        words = self.postings.span_of(Kind.WORD)
        terms, positions = self.postings.terms[words], self.postings.positions[words]
        starts = np.diff(terms, prepend=~terms[:1]) != 0
        holders = np.diff(np.flatnonzero(starts), append=len(terms))
        weights = np.repeat(np.log(len(self) / holders), holders)
        firsts = starts | (np.diff(self.conversations[positions], prepend=0) != 0)
        return np.bincount(positions, weights * firsts, len(self)) / (np.bincount(positions, weights, len(self)) + 5)

    @cached_property
    def centre(self) -> Vector:
        """What all of the customer's messages have in common, which tells none of them apart."""
        centre: Vector = self.vectors.mean(axis=0, dtype=np.float32)
        return centre

    @cached_property
    def off_centre(self) -> Scores:
        """Each passage's distance from the centre."""
        squares = 1 - 2 * self.products(self.centre) + self.centre @ self.centre
        distances: Scores = np.sqrt(np.maximum(squares, 1e-4))
        return distances

    @cached_property
    def pieces(self) -> Terms:
        """The word pieces that occur."""
        terms = self.postings.terms[self.postings.span_of(Kind.PIECE)]
        return terms.compress(np.diff(terms, prepend=~terms[:1]) != 0)

    def directions(self, lexicon: Lexicon) -> Vector:
        if self._directions is None:
            self._directions = lexicon.directions(piece_numbers(self.pieces))
        return self._directions

    def products(self, vector: Vector) -> Scores:
        """With each passage's vector. The time goes by the bytes read, and numpy has no fast product of half floats."""
        products = np.empty(len(self.vectors), np.float32)
        numkong.dot(self.vectors, vector.astype(PACKED)[None], out=products)
        return products

    def best_passages(self, scores: Scores) -> Scores:
        """Each message's highest score among its passages'. One without a vector counts as average."""
        best: NDArray[np.float32] = np.full(len(self), -np.inf, np.float32)
        np.maximum.at(best, self.owners, scores.astype(np.float32))
        lacking = np.isinf(best)
        best[lacking] = best[~lacking].mean()
        return best

    @property
    def bytes(self) -> int:
        directions = len(self.pieces) * self.vectors.shape[1] * 4
        return int(self.vectors.nbytes + directions + self.postings.bytes + 120 * len(self) + 4000)
