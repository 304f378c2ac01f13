from typing import Any, Literal

from alembic import context

from storage.ledger.engine import writer
from storage.ledger.schema import Time
from storage.ledger.tables import all_tables


def render_item(kind: str, item: Any, autogenerate: Any) -> str | Literal[False]:
    """Spell our own types out, so that a migration does not change when they do."""
    if kind == "type" and isinstance(item, Time):
        autogenerate.imports.add("from sqlalchemy.dialects import mysql")
        return "mysql.DATETIME(fsp=6)"
    return False


with writer().begin() as connection:
    context.configure(connection=connection, target_metadata=all_tables(), render_item=render_item)
    context.run_migrations()
