import sqlalchemy as sa

from storage.ledger.schema import Blob, Ref, Text, Time, Word, column, created, owner, serial, table

conversations = table(
    "conversations",
    serial(),
    owner(),
    column("ref", Ref),
    column("channel", Word),
    created(),
    sa.UniqueConstraint("customer_id", "ref"),
    erasure="delete",
)

messages = table(
    "messages",
    serial(),
    owner(),
    column("conversation_id", sa.BigInteger, sa.ForeignKey("conversations.id")),
    column("ref", Ref),
    column("role", Word),
    column("name", Ref, nullable=True),
    column("content", Text),
    column("created_at", Time),
    column("searchable", sa.Boolean),
    column("revision", sa.BigInteger),  # The customer's, when the row last changed: caches load only what is newer.
    column("terms", Blob, nullable=True),
    column("vectors", Blob, nullable=True),
    column("vector_model", sa.String(191), nullable=True),
    # A repeated message is stored once.
    sa.UniqueConstraint("conversation_id", "ref"),
    sa.Index("ix_messages_order", "conversation_id", "created_at"),
    sa.Index("ix_messages_revision", "customer_id", "revision"),
    erasure="delete",
)
