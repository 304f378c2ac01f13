"""The ledger's schema, version by version."""

from pathlib import Path

from alembic import command
from alembic.config import Config

from storage.ledger import maintenance
from storage.ledger.engine import Transaction, transactional
from storage.ledger.tables import all_tables

VERSIONS = "alembic_version"


def config() -> Config:
    alembic = Config()
    alembic.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return alembic


@transactional
def _clear_interrupted_start(tx: Transaction) -> None:
    """MySQL cannot roll a schema change back, so a first migration that was cut off leaves empty tables in its way."""
    names = maintenance.table_names(tx)
    ours = [name for name in names if name in all_tables().tables]
    if ours and VERSIONS in names and not any(maintenance.has_rows(tx, name) for name in (VERSIONS, *ours)):
        maintenance.drop_tables(tx, ours)


def upgrade() -> None:
    _clear_interrupted_start()
    command.upgrade(config(), "heads")
