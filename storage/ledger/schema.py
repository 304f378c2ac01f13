"""Column types and helpers that every table shares."""

from dataclasses import fields
from datetime import UTC, datetime
from typing import Any, Literal

import sqlalchemy as sa
from sqlalchemy.dialects import mysql

from storage import clock

metadata = sa.MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_N_name)s",
    }
)

Query = sa.Select[*tuple[Any, ...]]

REF_LENGTH = 128
Ref = sa.String(REF_LENGTH)
Word = sa.String(64)
Text = mysql.MEDIUMTEXT()
Blob = mysql.MEDIUMBLOB()
Digest = sa.BINARY(32)
Json = sa.JSON(none_as_null=True)

# Leases and waits go by the server's clock, which every process shares.
NOW: sa.ColumnElement[Any] = sa.literal_column("NOW(6)")


class Time(sa.TypeDecorator[datetime]):
    """An aware time, kept in UTC. Plain DATETIME would round to seconds, and upwards."""

    impl = mysql.DATETIME(fsp=6)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


def table(name: str, *parts: Any, erasure: Literal["delete", "keep"]) -> sa.Table:
    """A table, which must say what erasing a customer does to their rows in it."""
    # Other collations equate `alice` with `ALICE`, or ignore trailing spaces.
    options: dict[str, Any] = {"mysql_charset": "utf8mb4", "mysql_collate": "utf8mb4_0900_bin"}
    return sa.Table(name, metadata, *parts, info={"erasure": erasure}, **options)


def column(name: str, kind: Any, *parts: Any, nullable: bool = False, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, *parts, nullable=nullable, **options)


def structure(name: str, **options: Any) -> sa.Column[Any]:
    """JSON whose strings the code depends on. Forgetting a memory does not search it for the memory's words."""
    return column(name, Json, info={"scrubbed": False}, **options)


def serial() -> sa.Column[Any]:
    return column("id", sa.BigInteger, primary_key=True)


def owner(**options: Any) -> sa.Column[Any]:
    """The customer whose row this is. Writing it takes a shared lock on theirs: lock the customer first."""
    return column("customer_id", sa.BigInteger, sa.ForeignKey("customers.id"), **options)


def created() -> sa.Column[Any]:
    return column("created_at", Time, default=clock.now)


def unexpired(expires_at: sa.ColumnElement[Any]) -> sa.ColumnElement[bool]:
    return expires_at.is_(None) | (expires_at > NOW)


def seconds_from_now(seconds: float) -> sa.ColumnElement[Any]:
    return sa.func.timestampadd(sa.literal_column("MICROSECOND"), int(seconds * 1e6), NOW)


def select_for(record: Any, source: sa.Table, **others: sa.ColumnElement[Any]) -> Query:
    """Select the columns that a dataclass names, in its order, so that `record(*row)` builds one."""
    return sa.select(*(others[f.name] if f.name in others else source.c[f.name] for f in fields(record)))


def in_one_value(query: Query) -> Query:
    """The rows as one JSON array of arrays, or NULL. PyMySQL is slower over cells than MySQL over a query."""
    rows = sa.func.json_arrayagg(sa.func.json_array(*query.selected_columns), type_=sa.JSON)
    return query.with_only_columns(rows, maintain_column_froms=True)


def time_in_json(text: str) -> datetime:
    return datetime.fromisoformat(text).replace(tzinfo=UTC)
