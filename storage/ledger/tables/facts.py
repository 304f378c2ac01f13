import sqlalchemy as sa

from storage.ledger.schema import Json, Ref, Time, column, owner, serial, table

exact_facts = table(
    "exact_facts",
    serial(),
    owner(nullable=True),  # Set for facts of type `customer`.
    column("entity_type", Ref),
    column("entity_id", Ref),
    column("attribute", Ref),
    column("value", Json, nullable=True),
    column("version", sa.BigInteger),
    # A deleted fact keeps its row, so that a version is never used twice.
    column("deleted", sa.Boolean),
    column("updated_at", Time),
    # Of two first writes, one fails.
    sa.UniqueConstraint("entity_type", "entity_id", "attribute"),
    erasure="delete",
)
