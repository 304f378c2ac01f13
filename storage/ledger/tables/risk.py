import sqlalchemy as sa

from storage.ledger.schema import Ref, Text, Time, Word, column, created, owner, serial, structure, table
from storage.ledger.tables.access import Identity

alerts = table(
    "risk_alerts",
    serial(),
    owner(),
    column("rule", Word),
    column("subject", Ref),  # A product's code, or an assessment's id.
    column("severity", Word),
    structure("evidence"),  # Business records only. What the customer said is read from the memory.
    column("memory_id", sa.BigInteger, sa.ForeignKey("memory_unit.id", ondelete="CASCADE"), nullable=True),
    column("status", Word),
    column("standing", sa.Boolean, nullable=True),  # True while its cause lasts, and then null.
    column("cleared_at", Time, nullable=True),
    column("acknowledged_by", Identity, nullable=True),
    column("acknowledged_at", Time, nullable=True),
    column("closed_by", Identity, nullable=True),
    column("closed_at", Time, nullable=True),
    column("note", Text, nullable=True),
    created(),
    # One cause raises one alert, however many scans see it.
    sa.UniqueConstraint("customer_id", "standing", "rule", "subject"),
    sa.Index("ix_risk_alerts_status", "status", "id"),
    sa.Index("ix_risk_alerts_rule", "rule", "id"),
    erasure="delete",
)

scans = table(
    "risk_scans",
    serial(),
    column("started_by", Identity),
    column("started_at", Time, index=True),
    column("finished_at", Time),
    column("scanned", sa.Integer),
    column("raised", sa.Integer),
    column("cleared", sa.Integer),
    column("stopped_after", sa.BigInteger, nullable=True),  # The last customer of a scan that ran out of time.
    erasure="keep",
)
