import sqlalchemy as sa

from storage.ledger.schema import Digest, Json, Ref, Text, Time, Word, column, created, owner, serial, structure, table
from storage.ledger.tables.access import Identity
from storage.ledger.tables.delivery import Token


def _run(nullable: bool = False) -> sa.Column[int]:
    return column("run_id", sa.BigInteger, sa.ForeignKey("agent_runs.id", ondelete="CASCADE"), nullable=nullable)


runs = table(
    "agent_runs",
    serial(),
    owner(nullable=True),
    column("receipt", Token, unique=True),  # Also its public id.
    column("agent", Word),
    column("conversation_ref", Ref),
    column("thread", Digest),  # Of the conversation and whose it is. Runs of one thread keep their order.
    column("channel", Word, nullable=True),  # Of the customer's conversation, when the run speaks in one.
    structure("caller"),
    column("input", Text),
    column("status", Word),
    structure("output", nullable=True),  # Its text is scrubbed by `subjects.agents`.
    column("reply_id", sa.BigInteger, sa.ForeignKey("messages.id", ondelete="SET NULL"), nullable=True),
    column("error", Word, nullable=True),
    column("tries", sa.Integer, server_default="0"),
    column("lease", Token, nullable=True),
    # While it is queued, the time of its next try; while it runs, the end of its lease.
    column("due_at", Time, server_default=sa.text("CURRENT_TIMESTAMP(6)")),
    column("started_at", Time, nullable=True),
    column("finished_at", Time, nullable=True),
    column("expires_at", Time, nullable=True, index=True),  # No erasure reaches a run that has no customer.
    created(),
    sa.Index("ix_agent_runs_thread", "thread", "status"),
    erasure="delete",
)

steps = table(
    "agent_steps",
    serial(),
    owner(nullable=True),
    _run(nullable=True),
    column("position", sa.Integer, nullable=True),  # Its place in the run. A try that must be repeated has none.
    column("hosted", sa.Boolean),
    column("run_ref", Ref),
    column("agent", Word),
    column("action", Word),
    column("input_hash", Word, nullable=True),
    column("memories", Json),
    column("output", Json, nullable=True),
    column("status", Word),
    column("error", Word, nullable=True),
    column("recovery", Word, nullable=True),
    column("recovered", sa.Boolean, nullable=True),
    column("duration_ms", sa.Integer),
    column("expires_at", Time, nullable=True, index=True),
    created(),
    # A finished step is never taken twice.
    sa.UniqueConstraint("run_id", "position"),
    sa.Index("ix_agent_steps_recent", "action", "hosted", "created_at"),
    sa.Index("ix_agent_steps_time", "created_at"),
    sa.Index("ix_agent_steps_run_ref", "run_ref"),
    erasure="delete",
)

step_alerts = table(
    "agent_step_alerts",
    serial(),
    column("hosted", sa.Boolean),
    column("action", Word),
    column("error", Word),
    column("failures", sa.Integer),
    column("steps", sa.Integer),
    column("open_until", Time),
    created(),
    sa.Index("ix_agent_step_alerts_circuit", "action", "hosted", "open_until"),
    erasure="keep",
)

handovers = table(
    "handovers",
    serial(),
    owner(nullable=True),
    _run(),
    column("open_thread", Digest, nullable=True, unique=True),  # A conversation waits for a person once at a time.
    column("reason", Word),
    column("status", Word, index=True),
    column("handled_by", Identity, nullable=True),
    column("closed_at", Time, nullable=True),
    created(),
    erasure="delete",
)
