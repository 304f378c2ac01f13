"""Adding, changing and removing documents."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from domain.access import guard, policy
from domain.access.callers import Caller
from domain.delivery import receipts
from domain.errors import Invalid, NotFound, WrongState
from domain.knowledge import chunking, events
from domain.recall.terms import terms
from storage import clock
from storage.ledger import knowledge, locks
from storage.ledger.engine import Reader, Transaction, reading, transactional
from storage.ledger.knowledge import Document, Listing
from storage.ledger.outbox import EventType, emit
from storage.ledger.paging import Page, Window

COLLECTIONS = ("faq", "product", "policy")
STATUSES = ("active", "inactive")
MAX_CHARACTERS = 1_000_000
MAX_TITLE = 255
MAX_CHUNKS = 10_000
EVENT_CHUNKS = 32  # The most that one event embeds, so that a long document does not hold a worker for long.


@dataclass(frozen=True)
class Draft:
    collection: str
    title: str
    content: str
    source: str | None = None
    status: str = "active"


def _draft_of(document: Document) -> Draft:
    return Draft(document.collection, document.title, document.content, document.source, document.status)


def _chunk_rows(draft: Draft) -> list[dict[str, Any]]:
    pieces = chunking.split(draft.content)
    if not pieces:
        raise Invalid("content", "Holds no text.")
    if len(pieces) > MAX_CHUNKS:
        raise Invalid("content", f"Makes more than {MAX_CHUNKS} passages. Split it into several documents.")
    return [
        {"heading": p.heading, "text": p.text, "terms": terms(f"{draft.title}\n{p.heading}\n{p.text}").tobytes()}
        for p in pieces
    ]


def _tell_milvus(tx: Transaction, kind: EventType, receipt: str, collection: str, ids: Sequence[int]) -> None:
    for start in range(0, len(ids), EVENT_CHUNKS):
        emit(tx, kind, receipt, collection=collection, chunks=ids[start : start + EVENT_CHUNKS])


def _store(tx: Transaction, old: Document | None, draft: Draft, receipt: str) -> receipts.Ids:
    """Make `draft` the next version of `old`. The caller holds the knowledge lock."""
    if old and _draft_of(old) == draft:
        return {"id": old.id, "version": old.version}
    version = old.version + 1 if old else 1
    state = {**vars(draft), "version": version, "revision": knowledge.revision(tx) + 1, "updated_at": clock.now()}
    id = old.id if old else knowledge.add(tx, state)
    if old:
        knowledge.change(tx, id, state)
        _tell_milvus(tx, events.VECTOR_DELETE_REQUESTED, receipt, old.collection, knowledge.remove_chunks(tx, id))
    if draft.status == "active":
        added = knowledge.add_chunks(tx, id, draft.collection, _chunk_rows(draft))
        _tell_milvus(tx, events.VECTOR_SYNC_REQUESTED, receipt, draft.collection, added)
    return {"id": id, "version": version}


def _open_for_write(tx: Transaction, caller: Caller) -> None:
    guard.require(tx, caller, policy.ADMINISTER)
    locks.hold(tx, "knowledge")  # Revisions must commit in their order.


def _existing(db: Reader, id: int) -> Document:
    if (document := knowledge.get(db, id)) is None:
        raise NotFound("document")
    return document


@transactional
def add(tx: Transaction, caller: Caller, draft: Draft) -> receipts.Ids:
    """Add a document, or update the one that has its source."""
    _open_for_write(tx, caller)
    old = knowledge.of_source(tx, draft.collection, draft.source) if draft.source else None
    return receipts.accept(tx, caller, "knowledge.added", None, lambda receipt: _store(tx, old, draft, receipt))


@transactional
def update(tx: Transaction, /, caller: Caller, id: int, **changes: str) -> receipts.Ids:
    _open_for_write(tx, caller)
    old = _existing(tx, id)
    draft = replace(_draft_of(old), **changes)
    if draft.source and (other := knowledge.of_source(tx, draft.collection, draft.source)) and other.id != id:
        raise WrongState("source_taken", f"Document {other.id} has this source in that collection. Update it instead.")
    return receipts.accept(tx, caller, "knowledge.updated", None, lambda receipt: _store(tx, old, draft, receipt))


@transactional
def remove(tx: Transaction, caller: Caller, id: int) -> receipts.Ids:
    """The row stays, without its content, so that an answer that cited it can still be traced."""
    _open_for_write(tx, caller)
    old = _existing(tx, id)
    gone = Draft(old.collection, old.title, "", status="removed")
    return receipts.accept(tx, caller, "knowledge.removed", None, lambda receipt: _store(tx, old, gone, receipt))


@reading
def listed(db: Reader, caller: Caller, window: Window, collection: str | None = None) -> Page[Listing]:
    guard.require(db, caller, policy.SERVE)
    return knowledge.listed(db, collection, window)


@reading
def get(db: Reader, caller: Caller, id: int) -> Document:
    guard.require(db, caller, policy.SERVE)
    return _existing(db, id)
