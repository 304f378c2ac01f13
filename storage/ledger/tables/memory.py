import sqlalchemy as sa

from storage.ledger.schema import Blob, Json, Ref, Text, Time, Word, column, created, owner, serial, table
from storage.ledger.tables.access import Identity

memories = table(
    "memory_unit",
    serial(),
    owner(),
    column("key", Ref),
    column("value", Json),
    column("details", Json),
    column("content", Text),
    column("confidence", sa.Double),
    column("status", Word),
    column("version", sa.Integer),
    column("evidence_count", sa.Integer),
    column("valid_from", Time),  # When it was first said.
    column("valid_to", Time, nullable=True),  # When the next version was.
    column("last_said_at", Time),
    column("expires_at", Time, nullable=True),
    column("confirmed_at", Time, nullable=True),
    column("confirming_issuer", Identity, nullable=True),  # Who issued the key that confirmed it, and may not approve.
    column("vector", Blob, nullable=True),
    column("vector_model", sa.String(191), nullable=True),
    column("active_key", Ref, sa.Computed("if(`status` = 'active', `key`, null)", persisted=True), nullable=True),
    created(),
    # One active memory for each customer and key.
    sa.UniqueConstraint("customer_id", "active_key"),
    sa.Index("ix_memory_unit_key", "customer_id", "key"),
    sa.Index("ix_memory_unit_expiry", "status", "expires_at"),
    erasure="delete",
)

evidence = table(
    "memory_evidence",
    serial(),
    owner(),
    column("memory_id", sa.BigInteger, sa.ForeignKey("memory_unit.id")),
    column("key", Ref),
    column("source", Word),  # message, direct, event or step
    column("source_id", Word),
    column("message_id", sa.BigInteger, sa.ForeignKey("messages.id"), nullable=True),
    column("quote", Text),
    column("details", Json),
    column("confidence", sa.Double),
    column("said_at", Time),
    column("expires_at", Time, nullable=True),
    created(),
    # One message is one piece of evidence, however often it is read.
    sa.UniqueConstraint("customer_id", "key", "source", "source_id"),
    erasure="delete",
)

conflicts = table(
    "memory_conflict",
    serial(),
    owner(),
    column("key", Ref),
    column("old_memory_id", sa.BigInteger, sa.ForeignKey("memory_unit.id")),
    column("new_memory_id", sa.BigInteger, sa.ForeignKey("memory_unit.id"), unique=True),
    created(),
    erasure="delete",
)

vocabularies = table("vocabularies", serial(), column("source", Text), created(), erasure="keep")
