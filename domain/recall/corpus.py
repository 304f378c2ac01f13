"""One customer's messages as arrays, and the bounded cache that holds those of recent customers."""

import threading
from dataclasses import replace

import numpy as np
from cachetools import TTLCache

from domain.recall.terms import terms
from storage.ledger import message_index
from storage.ledger.customers import Customer
from storage.ledger.engine import Reader
from storage.ledger.message_index import Entry
from storage.models.embedder import unpack
from storage.process import per_process
from storage.settings import settings

CACHE_SECONDS = 600


class Corpus:
    """Position i in each array is the i-th message, by conversation and then time. It holds no text."""

    def __init__(self, revision: int, entries: dict[int, Entry]) -> None:
        self.revision = revision
        self.entries = entries
        ordered = sorted(entries.values(), key=lambda e: (e.conversation_id, e.created_at, e.id))
        self.ids = np.array([e.id for e in ordered], np.int64)
        self.conversations = np.unique([e.conversation_id for e in ordered], return_inverse=True)[1]
        speakers = {name: number for number, name in enumerate({e.name for e in ordered})}
        self.speakers = np.array([speakers[e.name] for e in ordered], np.int64)
        self.speaker_terms = [terms(name or "") for name in speakers]
        self._index_terms([e.terms or b"" for e in ordered])
        self._stack_vectors(ordered)

    def _index_terms(self, packed: list[bytes]) -> None:
        self.lengths = np.array([len(own) // 4 for own in packed], np.int64)
        positions = np.repeat(np.arange(len(packed), dtype=np.uint64), self.lengths)
        pairs = np.frombuffer(b"".join(packed), "<u4").astype(np.uint64) << np.uint64(32) | positions
        pairs, counts = np.unique(pairs, return_counts=True)
        self.posting_terms = (pairs >> np.uint64(32)).astype(np.uint32)
        self.posting_positions = pairs.astype(np.uint32)
        self.posting_counts = counts.astype(np.float32)

    def _stack_vectors(self, ordered: list[Entry]) -> None:
        model = settings().embedding_model
        packed = [e.vectors if e.vectors and e.vector_model == model else b"" for e in ordered]
        self.vectors = unpack(b"".join(packed))
        self.vector_lengths = np.array([len(own) // 2 for own in packed], np.int64)

    @property
    def bytes(self) -> int:
        return int(1.5 * self.vectors.nbytes + 16 * self.lengths.sum() + 500 * len(self.ids) + 2000)


@per_process
def _cache() -> TTLCache[tuple[int, str], Corpus]:
    return TTLCache(settings().message_cache_mb << 20, CACHE_SECONDS, getsizeof=lambda corpus: corpus.bytes)


_lock = threading.Lock()


def _with_terms(entry: Entry) -> Entry:
    """A message that no worker has indexed yet is found by its keywords meanwhile."""
    return entry if entry.content is None else replace(entry, terms=terms(entry.content).tobytes(), content=None)


def corpus_of(db: Reader, customer: Customer) -> Corpus:
    key = customer.id, customer.ref
    with _lock:
        held = _cache().get(key)
    if held and held.revision >= customer.revision:
        return held
    if held and held.revision < customer.reset_revision:
        held = None
    changed = message_index.changed(db, customer.id, held.revision if held else 0)
    if held and not changed:
        held.revision = customer.revision
        return held
    entries = (held.entries if held else {}) | {entry.id: _with_terms(entry) for entry in changed}
    corpus = Corpus(customer.revision, {id: entry for id, entry in entries.items() if entry.searchable})
    with _lock:
        if corpus.bytes <= _cache().maxsize:
            _cache()[key] = corpus
    return corpus
