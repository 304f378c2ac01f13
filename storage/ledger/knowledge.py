"""Knowledge documents and their chunks."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from storage.ledger.engine import Reader, Transaction
from storage.ledger.paging import Page, Window, page
from storage.ledger.schema import select_for
from storage.ledger.tables.knowledge import chunks, documents


@dataclass(frozen=True, slots=True)
class Listing:
    id: int
    collection: str
    source: str | None
    title: str
    status: str
    version: int
    updated_at: datetime


@dataclass(frozen=True, slots=True)
class Document(Listing):
    content: str


@dataclass(frozen=True, slots=True)
class Chunk:
    id: int
    document_id: int
    collection: str
    title: str
    version: int
    heading: str
    text: str
    vectors: bytes | None
    vector_model: str | None


_KEPT = documents.c.status != "removed"
_DOCUMENTS = select_for(Document, documents).where(_KEPT)
_REVISION = sa.select(sa.func.coalesce(sa.func.max(documents.c.revision), 0))
_CHUNKS = (
    select_for(Chunk, chunks, title=documents.c.title, version=documents.c.version)
    .join_from(chunks, documents)
    .where(chunks.c.id.in_(sa.bindparam("ids")), documents.c.status == "active")
)
_KEEP_VECTORS = chunks.update().where(chunks.c.id == sa.bindparam("chunk_id"))


def revision(db: Reader) -> int:
    return int(db.execute(_REVISION).scalar_one())


def get(db: Reader, id: int) -> Document | None:
    row = db.execute(_DOCUMENTS.where(documents.c.id == id)).first()
    return Document(*row) if row else None


def of_source(db: Reader, collection: str, source: str) -> Document | None:
    row = db.execute(_DOCUMENTS.where(documents.c.collection == collection, documents.c.source == source)).first()
    return Document(*row) if row else None


def listed(db: Reader, collection: str | None, window: Window) -> Page[Listing]:
    query = select_for(Listing, documents).where(_KEPT)
    if collection:
        query = query.where(documents.c.collection == collection)
    return page(db, Listing, query, window, documents.c.id, newest_first=True)


def add(tx: Transaction, state: Mapping[str, Any]) -> int:
    return tx.execute(documents.insert(), dict(state)).lastrowid


def change(tx: Transaction, id: int, state: Mapping[str, Any]) -> None:
    tx.execute(documents.update().where(documents.c.id == id), dict(state))


def _chunk_ids(db: Reader, document_id: int) -> list[int]:
    return list(db.execute(sa.select(chunks.c.id).where(chunks.c.document_id == document_id)).scalars())


def add_chunks(tx: Transaction, document_id: int, collection: str, rows: Sequence[Mapping[str, Any]]) -> list[int]:
    tx.execute(chunks.insert(), [{**row, "document_id": document_id, "collection": collection} for row in rows])
    return _chunk_ids(tx, document_id)


def remove_chunks(tx: Transaction, document_id: int) -> list[int]:
    ids = _chunk_ids(tx, document_id)
    tx.execute(chunks.delete().where(chunks.c.document_id == document_id))
    return ids


def chunks_by_id(db: Reader, ids: Collection[int]) -> list[Chunk]:
    """Those of the chunks whose document is active."""
    return [Chunk(*row) for row in db.execute(_CHUNKS, {"ids": list(ids)})] if ids else []


def all_terms(db: Reader) -> list[tuple[int, str, bytes]]:
    query = sa.select(chunks.c.id, chunks.c.collection, chunks.c.terms).order_by(chunks.c.id)
    return [(id, collection, terms) for id, collection, terms in db.execute(query)]


def chunks_after(db: Reader, after: int, limit: int) -> dict[int, str]:
    """The collection of each chunk, in id order."""
    query = sa.select(chunks.c.id, chunks.c.collection).where(chunks.c.id > after)
    return dict(db.execute(query.order_by(chunks.c.id).limit(limit)).all())


def keep_vectors(tx: Transaction, vectors: Mapping[int, bytes], model: str) -> None:
    if vectors:
        tx.execute(_KEEP_VECTORS, [{"chunk_id": id, "vectors": v, "vector_model": model} for id, v in vectors.items()])
