"""Limits on JSON of the caller's own shape."""

from collections.abc import Callable
from typing import Any

import orjson
from marshmallow import ValidationError, fields


def _too_deep(value: Any, room: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return room == 0 or any(_too_deep(item, room - 1) for item in inner)


def at_most(size: int, depth: int = 20) -> Callable[[Any], None]:
    def check(value: Any) -> None:
        if _too_deep(value, depth) or len(orjson.dumps(value)) > size:  # orjson reads deeper nesting than it writes.
            raise ValidationError(f"Must be at most {size} bytes of JSON, nested at most {depth} deep.")

    return check


def json_object(kilobytes: int, **options: Any) -> fields.Dict:
    return fields.Dict(validate=at_most(kilobytes << 10, depth=32), **options)
