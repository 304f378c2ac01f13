"""A row of any table as JSON, and back."""

import base64
from collections.abc import Mapping
from datetime import date, datetime
from decimal import Decimal
from typing import Any

import sqlalchemy as sa

from storage.ledger.schema import Time

Row = dict[str, Any]

_DERIVED = {"terms", "vector", "vectors", "vector_model"}  # Made again from the text, by whichever model is in use.


def portable(table: sa.Table) -> list[sa.Column[Any]]:
    return [c for c in table.c if c.computed is None and c.name != "customer_id" and c.name not in _DERIVED]


def _encoded(value: Any) -> Any:
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, date):
        return value.isoformat()
    return str(value) if isinstance(value, Decimal) else value


def encode(row: Mapping[Any, Any]) -> Row:
    return {str(name): _encoded(value) for name, value in row.items()}


def decode(column: sa.Column[Any], value: Any) -> Any:
    """Raises ValueError, TypeError or ArithmeticError for a value that the column does not take."""
    if value is None or isinstance(column.type, sa.JSON):
        return value
    kind = datetime if isinstance(column.type, Time) else column.type.python_type
    if kind is bytes:
        return base64.b64decode(value, validate=True)
    if issubclass(kind, date):
        time = kind.fromisoformat(value)
        if isinstance(time, datetime) and time.tzinfo is None:
            raise ValueError
        return time
    if kind in (Decimal, float):
        return kind(value)
    if type(value) is not kind:
        raise TypeError
    return value
