import sqlalchemy as sa

from storage.ledger.schema import Digest, Json, Ref, Time, Word, column, created, serial, table
from storage.ledger.tables.access import Identity

Token = sa.String(32)


def _outbox(name: str) -> sa.Table:
    return table(
        name,
        serial(),
        column("event_type", Word),
        column("queue", Word),
        column("target", Word, nullable=True),
        column("customer_id", sa.BigInteger),
        column("payload", Json),  # Ids only.
        column("weight", sa.Integer, server_default="1"),  # How many things it names, by which batches are sized.
        column("receipt", Token, nullable=True, index=True),
        column("status", Word, server_default="pending"),
        column("tries", sa.Integer, server_default="0"),
        # When the row next needs attention; once it is done or dead, when that happened.
        column("due_at", Time, server_default=sa.text("CURRENT_TIMESTAMP(6)")),
        column("lease", Token, nullable=True),
        column("error", Word, nullable=True),
        column("outcome", Json, nullable=True),
        created(),
        sa.Index(f"ix_{name}_due", "status", "event_type", "due_at"),
        sa.Index(f"ix_{name}_turns", "status", "event_type", "customer_id", "due_at"),
        erasure="keep",
    )


domain_events = _outbox("domain_event_outbox")
sync_events = _outbox("memory_sync_outbox")

# The primary key is what stops a second commit of one event's work.
consumptions = table(
    "event_consumption",
    column("outbox", Word, primary_key=True),
    column("event_id", sa.BigInteger, primary_key=True),
    column("consumer", Word, primary_key=True),
    erasure="keep",
)

receipts = table(
    "receipts",
    column("id", Token, primary_key=True),
    column("action", Word),
    column("caller", Identity),
    column("customer_ref", Ref, nullable=True),
    column("idempotency", Digest, nullable=True, unique=True),  # Of the caller and their Idempotency-Key.
    column("fingerprint", Digest, nullable=True),
    column("ids", Json, nullable=True),
    column("permanent", sa.Boolean),
    created(),
    sa.Index("ix_receipts_age", "permanent", "created_at"),
    erasure="keep",
)

locks = table(
    "locks",
    column("name", sa.String(191), primary_key=True),
    column("lease", Token, nullable=True),
    column("leased_until", Time, nullable=True),
    erasure="keep",
)
