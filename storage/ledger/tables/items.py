import sqlalchemy as sa

from storage.ledger.schema import Digest, Json, Ref, Time, Word, column, created, owner, serial, table

NAMESPACE_LENGTH = 512

# What Mem0's API and LangGraph's store know about a note. Its text, versions and vector are in `memory_unit`.
items = table(
    "note_items",
    serial(),
    owner(),
    column("key", Ref, index=True),  # The note's. It outlasts every update.
    column("space", Word),  # mem0 or store
    column("address", Digest),  # Of what makes two writes the same item.
    column("agent_id", Ref, nullable=True, index=True),
    column("app_id", Ref, nullable=True, index=True),
    column("run_id", Ref, nullable=True, index=True),
    column("role", Word, nullable=True),
    column("namespace", sa.String(NAMESPACE_LENGTH), nullable=True, index=True),  # Each label, then a full stop.
    column("name", sa.String(NAMESPACE_LENGTH), nullable=True),
    column("data", Json),  # Mem0's metadata, or the store's value.
    column("searchable", sa.Boolean, default=True),
    column("updated_at", Time),
    created(),
    sa.UniqueConstraint("customer_id", "address"),
    sa.UniqueConstraint("customer_id", "key", name="uq_note_items_key"),
    erasure="delete",
)
