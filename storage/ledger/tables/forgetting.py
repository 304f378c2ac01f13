import sqlalchemy as sa

from storage.ledger.schema import Digest, Json, Time, Word, column, created, owner, serial, table
from storage.ledger.tables.delivery import Token

erasures = table(
    "erasures",
    serial(),
    owner(),
    column("receipt", Token),
    column("mode", Word),
    column("scope", Word),  # customer or memories
    column("results", Json),  # By store: `cleaned`, or why it was skipped.
    column("finished", sa.Boolean, default=False),
    column("awaits_purge", sa.Boolean, default=False, index=True),
    created(),
    erasure="keep",
)

tombstones = table(
    "tombstones",
    owner(primary_key=True, autoincrement=False),
    column("digest", Digest, primary_key=True),  # Of a key, a message or a source: even a note's key can be telling.
    column("mode", Word),
    column("last_message_id", sa.BigInteger),
    column("created_at", Time),
    erasure="keep",
)

# What `invalidate` keeps. No use case reads it, so no subject has to filter its own tables.
withheld = table(
    "withheld_rows",
    serial(),
    owner(),
    column("receipt", Token),
    column("source_table", Word),
    column("row", Json),
    created(),
    erasure="delete",
)
