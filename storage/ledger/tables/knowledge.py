import sqlalchemy as sa

from storage.ledger.schema import Blob, Ref, Text, Time, Word, column, created, serial, table

documents = table(
    "knowledge_documents",
    serial(),
    column("collection", Word),
    column("source", Ref, nullable=True),  # The caller's own name for it, such as a file's.
    column("title", sa.String(255)),
    column("content", Text),
    column("status", Word),  # active, inactive or removed
    column("version", sa.Integer),
    column("revision", sa.BigInteger, index=True),  # Counts changes to all documents; keyword indexes follow it.
    column("updated_at", Time),
    created(),
    # Adding a source again updates its document.
    sa.UniqueConstraint("collection", "source"),
    erasure="keep",
)

# Only active documents have chunks. A chunk's text never changes, so neither does the vector under its id.
chunks = table(
    "knowledge_chunks",
    serial(),
    column("document_id", sa.BigInteger, sa.ForeignKey("knowledge_documents.id")),
    column("collection", Word),
    column("heading", Text),
    column("text", Text),
    column("terms", Blob),
    column("vectors", Blob, nullable=True),  # Of the whole chunk, then of its heading and each sentence.
    column("vector_model", sa.String(191), nullable=True),
    erasure="keep",
)
