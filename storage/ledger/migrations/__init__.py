"""The ledger's schema, version by version."""

from pathlib import Path

from alembic import command
from alembic.config import Config


def config() -> Config:
    alembic = Config()
    alembic.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return alembic


def upgrade() -> None:
    command.upgrade(config(), "heads")
