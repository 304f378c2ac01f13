"""The bounded cache that holds the corpora of recent customers."""

import threading
from dataclasses import dataclass

from cachetools import TTLCache

from domain.recall.corpus import Corpus
from storage.ledger import message_index
from storage.ledger.customers import Customer
from storage.ledger.engine import Reader
from storage.process import per_process
from storage.settings import settings

CACHE_SECONDS = 600


@dataclass(frozen=True)
class Held:
    revision: int
    vector_size: int
    corpus: Corpus
    whole: bool = True  # False when the customer has more messages than are searched.


@per_process
def _cache() -> TTLCache[tuple[int, str], Held]:
    return TTLCache(settings().message_cache_mb << 20, CACHE_SECONDS, getsizeof=lambda held: held.corpus.bytes)


_lock = threading.Lock()


def _caught_up(db: Reader, customer: Customer, held: Held) -> Held:
    most = settings().messages_searched
    changed = message_index.changed(db, customer.id, held.revision, most + 1)
    corpus = held.corpus.updated(changed, held.vector_size) if changed else held.corpus
    fits = len(corpus) <= most
    return Held(customer.revision, held.vector_size, corpus if fits else corpus.latest(most), held.whole and fits)


def messages_of(db: Reader, customer: Customer, vector_size: int) -> Held:
    """The customer's messages at their present revision. With the embedder down, `vector_size` is 0."""
    key = customer.id, customer.ref
    with _lock:
        held = _cache().get(key)
    if held is None or held.revision < customer.reset_revision or vector_size not in (0, held.vector_size):
        held = Held(0, vector_size, Corpus())
    if held.revision >= customer.revision:
        return held
    held = _caught_up(db, customer, held)
    size = held.corpus.bytes
    with _lock:
        _cache().pop(key, None)
        if size <= _cache().maxsize:
            _cache()[key] = held
    return held
