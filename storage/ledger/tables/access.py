import sqlalchemy as sa

from storage.ledger.schema import Digest, Json, Ref, Time, Word, column, created, serial, table

Identity = sa.String(160)  # A caller, as `kind:subject`.

customers = table(
    "customers",
    serial(),
    column("ref", Ref, unique=True),
    column("revision", sa.BigInteger),  # Raised by every write; caches are keyed by it.
    column("reset_revision", sa.BigInteger, default=0),  # The last one at which rows were hidden or removed.
    created(),
    erasure="keep",
)

api_keys = table(
    "api_keys",
    serial(),
    column("digest", Digest, unique=True),
    column("kind", Word),
    column("subject", Ref, index=True),
    column("roles", Json),
    column("issuer", Identity),
    column("expires_at", Time, nullable=True),
    column("revoked_at", Time, nullable=True),
    created(),
    erasure="keep",
)

assignments = table(
    "assignments",
    column("staff", Ref, primary_key=True),
    column("customer_ref", Ref, primary_key=True, index=True),
    created(),
    erasure="keep",
)

audit = table(
    "interaction_audit",
    serial(),
    column("action", Word),
    column("actor", Identity),
    column("key_id", sa.BigInteger, nullable=True),
    column("key_issuer", Identity, nullable=True),
    column("customer_ref", Ref, nullable=True, index=True),
    column("detail", Json),  # Ids, counts and fixed words only.
    created(),
    erasure="keep",
)
