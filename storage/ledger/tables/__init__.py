"""The ledger's tables, one module a subject."""

import sqlalchemy as sa

from storage.discovery import modules_of
from storage.ledger.schema import metadata


def all_tables() -> sa.MetaData:
    modules_of(__name__)
    return metadata
