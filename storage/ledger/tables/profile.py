import sqlalchemy as sa

from storage.ledger.schema import Json, Ref, Time, Word, column, created, owner, serial, table

facts = table(
    "user_facts",
    serial(),
    owner(),
    column("key", Ref),
    column("value", Json),
    column("memory_id", sa.BigInteger, sa.ForeignKey("memory_unit.id")),
    created(),
    # One fact for each customer and key.
    sa.UniqueConstraint("customer_id", "key"),
    erasure="delete",
)

profiles = table(
    "fin_customer_profile",
    owner(primary_key=True, autoincrement=False),
    column("version", sa.Integer),
    column("investor_type", Word, nullable=True),
    column("fields", Json),
    column("updated_at", Time),
    column("assessment_expires_at", Time, nullable=True),
    sa.Index("ix_fin_customer_profile_expiry", "investor_type", "assessment_expires_at"),
    erasure="delete",
)

snapshots = table(
    "profile_snapshots",
    serial(),
    owner(),
    column("version", sa.Integer),
    column("investor_type", Word, nullable=True),
    column("fields", Json),
    column("assessment_expires_at", Time, nullable=True),
    column("is_current", sa.Boolean),
    column("current_of", sa.BigInteger, sa.Computed("if(`is_current`, `customer_id`, null)"), nullable=True),
    created(),
    # One current snapshot for each customer.
    sa.UniqueConstraint("current_of"),
    sa.UniqueConstraint("customer_id", "version"),
    erasure="delete",
)
