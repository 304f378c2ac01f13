"""Text to unit vectors, by a local model or an OpenAI-compatible endpoint."""

from collections.abc import Sequence
from typing import Any, Protocol, cast

import numpy as np
from numpy.typing import NDArray

from storage.process import per_process
from storage.settings import settings

Vector = NDArray[np.float32]
PACKED = np.dtype("<f2")


class Lexicon(Protocol):
    """A model's word pieces. Their vectors say which words are akin, at no cost of running the model."""

    size: int

    def pieces(self, text: str) -> list[int]: ...

    def directions(self, pieces: NDArray[np.integer[Any]]) -> Vector:
        """One unit row for each piece."""


class Embedder(Protocol):
    name: str

    @property
    def size(self) -> int: ...

    def embed(self, texts: Sequence[str]) -> Vector:
        """One unit row for each text."""

    def embed_one(self, text: str) -> Vector:
        """The vector of a text that somebody is waiting for."""


@per_process
def embedder() -> Embedder:
    if settings().embedding_url:
        from storage.models.endpoint import EndpointEmbedder

        return EndpointEmbedder(settings().embedding_model)
    from storage.models.local import LocalEmbedder

    return LocalEmbedder(settings().embedding_model)


def lexicon() -> Lexicon | None:
    """An endpoint does not show its word pieces."""
    return None if settings().embedding_url else cast(Lexicon, embedder())


def unit(rows: Vector) -> Vector:
    lengths: Vector = np.linalg.norm(rows, axis=-1, keepdims=True)
    return np.asarray(rows / np.maximum(lengths, 1e-9), np.float32)


def pack(vectors: Vector) -> bytes:
    """The ledger's form of vectors: little-endian half floats, row after row."""
    return vectors.astype(PACKED).tobytes()


def unpack(packed: bytes) -> Vector:
    return np.frombuffer(packed, PACKED).astype(np.float32)
