from typing import Any

import orjson
import sqlalchemy as sa
from sqlalchemy.dialects import mysql

from storage.ledger.schema import Json, Ref, Time, column, owner, serial, table


class Verbatim(sa.TypeDecorator[Any]):
    """JSON kept as text. MySQL's own type sorts keys, and reads 0.9999999999999999 as 1.0."""

    impl = mysql.MEDIUMTEXT
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: sa.Dialect) -> str | None:
        return None if value is None else orjson.dumps(value).decode()

    def process_result_value(self, value: str | None, dialect: sa.Dialect) -> Any:
        return None if value is None else orjson.loads(value)


exact_facts = table(
    "exact_facts",
    serial(),
    owner(nullable=True),  # Set for facts of type `customer`.
    column("entity_type", Ref),
    column("entity_id", Ref),
    column("attribute", Ref),
    column("value", Json.with_variant(Verbatim(), "mysql"), nullable=True),
    column("version", sa.BigInteger),
    # A deleted fact keeps its row, so that a version is never used twice.
    column("deleted", sa.Boolean),
    column("updated_at", Time),
    # Of two first writes, one fails.
    sa.UniqueConstraint("entity_type", "entity_id", "attribute"),
    erasure="delete",
)
