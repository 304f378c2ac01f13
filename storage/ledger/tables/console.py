import sqlalchemy as sa

from storage.ledger.schema import Digest, Time, Word, column, table

passes = table(
    "console_passes",
    column("digest", Digest, primary_key=True),
    column("kind", Word),  # A one-time `link`, or a `session`.
    column("key_id", sa.BigInteger, sa.ForeignKey("api_keys.id")),
    column("expires_at", Time, index=True),
    erasure="keep",
)
