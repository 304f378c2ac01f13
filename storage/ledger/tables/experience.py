import sqlalchemy as sa

from storage.ledger.schema import Blob, Ref, Text, Time, Word, column, created, owner, serial, table
from storage.ledger.tables.access import Identity

cases = table(
    "experience_cases",
    serial(),
    owner(nullable=True),  # Whom it was learnt from. No reply shows it; forgetting follows it.
    column("situation", Text),
    column("action", Text),
    column("outcome", Text),
    column("succeeded", sa.Boolean),
    column("agent", Ref, nullable=True),
    column("status", Word),  # pending or approved
    column("author", Identity),
    column("approver", Identity, nullable=True),
    column("approved_at", Time, nullable=True),
    column("vector", Blob, nullable=True),
    column("vector_model", sa.String(191), nullable=True),
    created(),
    sa.Index("ix_experience_cases_status", "status", "id"),
    erasure="delete",
)
