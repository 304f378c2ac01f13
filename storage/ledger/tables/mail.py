from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import mysql

from storage.ledger.schema import Digest, Json, Ref, Text, Time, Word, column, created, owner, serial, structure, table
from storage.ledger.tables.access import Identity


def _refers(name: str, target: str, on_delete: str, **options: Any) -> sa.Column[Any]:
    key = sa.ForeignKey(f"{target}.id", ondelete=on_delete)
    return column(name, sa.BigInteger, key, nullable=on_delete == "SET NULL", **options)


cursors = table(
    "mail_cursors",
    serial(),
    column("mailbox", sa.String(700), unique=True),
    column("status", Word, default="ok"),  # Or `blocked`.
    column("uid_validity", sa.BigInteger, default=0),
    column("last_uid", sa.BigInteger, default=0),
    column("trying_uid", sa.BigInteger, nullable=True),
    column("tries", sa.Integer, default=0),
    column("error", Word, nullable=True),
    column("fetched_at", Time, nullable=True),  # When a round last reached the end of the folder.
    erasure="keep",
)

mails = table(
    "mails",
    serial(),
    owner(nullable=True),  # Set while every order in the mail is confirmed for one customer.
    column("status", Word, index=True),
    column("problem", Word, nullable=True),
    column("cursor_id", sa.BigInteger, nullable=True),
    column("uid", sa.BigInteger, nullable=True),
    column("subject", Text),
    column("sender", Text),
    column("sender_name", Text),
    column("sent_at", Time, nullable=True),
    column("text", Text),
    created(),
    erasure="delete",
)

# A mail is stored once. Its digest outlives it, so that no later fetch brings an erased mail back.
digests = table(
    "mail_digests",
    column("digest", Digest, primary_key=True),
    _refers("mail_id", "mails", "SET NULL"),
    erasure="keep",
)

attachments = table(
    "mail_attachments",
    serial(),
    owner(nullable=True),
    _refers("mail_id", "mails", "CASCADE"),
    column("number", sa.Integer),
    column("filename", Text),
    column("media_type", Ref),
    column("size", sa.Integer),
    column("content", mysql.LONGBLOB(), nullable=True),
    column("text", Text, nullable=True),  # Null until the file is read.
    column("problem", Word, nullable=True),
    column("holds_secrets", sa.Boolean, default=False),
    sa.UniqueConstraint("mail_id", "number"),
    erasure="delete",
)

orders = table(
    "mail_orders",
    serial(),
    owner(nullable=True),  # Only a confirmation sets it.
    _refers("mail_id", "mails", "SET NULL"),
    column("status", Word, default="pending", index=True),
    column("version", sa.Integer, default=1),
    column("fields", Json),
    structure("flags"),
    column("fingerprint", Word, nullable=True, index=True),
    column("trade_ref", Ref, nullable=True),
    column("decided_by", Identity, nullable=True),
    created(),
    erasure="delete",
)

notifications = table(
    "notifications",
    serial(),
    owner(nullable=True),
    column("kind", Word),
    column("status", Word),
    column("version", sa.Integer, default=1),
    column("recipient", sa.String(254)),
    column("subject", Text),
    column("body", Text),
    column("send_at", Time, nullable=True),
    column("due_at", Time, nullable=True),  # When a draft expires, a scheduled one is tried, or a sending one is stuck.
    column("tries", sa.Integer, default=0),
    column("account", Word, nullable=True),
    column("error", Word, nullable=True),
    column("sent_at", Time, nullable=True),
    created(),
    sa.Index("ix_notifications_due", "status", "due_at"),
    erasure="delete",
)

notification_versions = table(
    "notification_versions",
    serial(),
    owner(nullable=True),
    _refers("notification_id", "notifications", "CASCADE"),
    column("version", sa.Integer),
    column("recipient", sa.String(254)),
    column("subject", Text),
    column("body", Text),
    column("author", Identity),
    created(),
    sa.UniqueConstraint("notification_id", "version"),
    erasure="delete",
)

# Apart from the notifications, so that erasing one gives no room back under the hourly cap.
sends = table(
    "mail_sends",
    serial(),
    column("account", Word),
    column("sent_at", Time),
    sa.Index("ix_mail_sends_hour", "account", "sent_at"),
    erasure="keep",
)

checks = table(
    "mail_checks",
    column("name", Word, primary_key=True),
    column("error", Word, nullable=True),
    column("checked_at", Time),
    erasure="keep",
)
