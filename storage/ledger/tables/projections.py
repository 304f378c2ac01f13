import sqlalchemy as sa

from storage.ledger.schema import Word, column, table

# How far the reconciliation job has come in each projection.
cursors = table(
    "reconciliation_cursors", column("name", Word, primary_key=True), column("position", sa.BigInteger), erasure="keep"
)
