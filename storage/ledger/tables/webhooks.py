import sqlalchemy as sa

from storage.ledger.schema import Json, Word, column, created, serial, table

URL_LENGTH = 2000

webhooks = table(
    "webhooks",
    serial(),
    column("url", sa.String(URL_LENGTH)),
    column("topics", Json),
    column("secret", Word),  # Signing needs the secret itself, so a digest would not do.
    created(),
    erasure="keep",
)
