import sqlalchemy as sa

from storage.ledger.schema import Blob, Digest, Ref, Text, Time, Word, column, created, owner, serial, table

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

Extractor = sa.String(191)

episodes = table(
    "episodes",
    serial(),
    owner(),
    column("conversation_id", sa.BigInteger, sa.ForeignKey("conversations.id")),
    column("started_at", Time),
    column("ended_at", Time),
    column("extractor", Extractor, index=True),
    column("digest", Digest),  # Of its messages and the extractor.
    created(),
    # The same messages make one episode.
    sa.UniqueConstraint("customer_id", "digest"),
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
    column("episode_id", sa.BigInteger, sa.ForeignKey("episodes.id"), nullable=True),
    column("read_by", Extractor, nullable=True),  # Only a language model signs here: rules cost nothing to run again.
    # A repeated message is stored once.
    sa.UniqueConstraint("conversation_id", "ref"),
    sa.Index("ix_messages_order", "conversation_id", "created_at"),
    sa.Index("ix_messages_episode", "episode_id", "customer_id", "conversation_id", "created_at"),
    sa.Index("ix_messages_revision", "customer_id", "revision"),
    erasure="delete",
)
