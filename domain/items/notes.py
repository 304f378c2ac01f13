"""Writing the note behind an item."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import accumulate, pairwise
from secrets import token_hex
from typing import Any

import numpy as np
import orjson

from domain.access import guard, policy
from domain.access.callers import Caller
from domain.memory import writing
from domain.recall.passages import passages
from storage.errors import Failure
from storage.ledger import items
from storage.ledger.engine import Reader, Transaction, reading
from storage.ledger.memories import Evidence
from storage.models.embedder import embedder, pack, unit
from storage.settings import settings

# A message kept whole has been checked by nobody: it ranks below extracted memories, and becomes no fact by itself.
OVERHEARD = 0.6
MOST_PASSAGES = 16  # A note's vector stands for its opening. Keywords cover all of it.


@dataclass(frozen=True)
class Note:
    """`text` has had its secrets masked."""

    text: str
    vector: bytes | None
    said_at: datetime
    expires_at: datetime | None = None
    confidence: float = 1.0
    message_id: int | None = None
    source_id: str | None = None  # Given for what must not come back when it is sent again after a forgetting.

    def citing(self, message_id: int | None) -> "Note":
        return replace(self, message_id=message_id, confidence=OVERHEARD)


def address(*parts: Any) -> bytes:
    return hashlib.sha256(orjson.dumps(parts, option=orjson.OPT_SORT_KEYS)).digest()


def embed(texts: Sequence[str]) -> Sequence[bytes | None]:
    """A vector for each text. With the embedder down there are none, and a later search makes them."""
    pieces = [passages(text)[:MOST_PASSAGES] or [""] for text in texts]
    try:
        vectors = embedder().embed([piece for own in pieces for piece in own]) if texts else np.empty(0, np.float32)
    except Failure:
        return [None] * len(texts)
    spans = pairwise(accumulate(map(len, pieces), initial=0))
    return [pack(unit(vectors[start:end].sum(axis=0))) for start, end in spans]


@reading
def require_writer(db: Reader, caller: Caller, customer: str) -> None:
    """Checked before embedding, which is the slow part and so comes before the customer's lock."""
    guard.require(db, caller, policy.WRITE, customer)


def _evidence(key: str, note: Note) -> Evidence:
    source = ("message", str(note.message_id)) if note.message_id else ("direct", note.source_id or token_hex(16))
    times = note.said_at, note.expires_at
    return Evidence(key, note.text, {}, note.text, note.confidence, *times, *source, note.message_id)


def write(tx: Transaction, customer_id: int, notes: Sequence[tuple[str, Note]], receipt: str) -> None:
    """Remember notes, each under its key. The caller has locked the customer and raised their revision."""
    ids = writing.remember(tx, customer_id, [_evidence(key, note) for key, note in notes], receipt)
    vectors = {note.text: note.vector for _, note in notes}
    model = settings().embedding_model
    stored = items.texts(tx, ids, model) if ids else []
    items.keep_vectors(tx, [(id, text, made) for id, _, text, _ in stored if (made := vectors.get(text))], model)
