"""Limits on JSON of the caller's own shape."""

from collections.abc import Callable
from typing import Any

import orjson
from marshmallow import ValidationError

DEEPEST = 20


def _too_deep(value: Any, room: int = DEEPEST) -> bool:
    if not isinstance(value, dict | list):
        return False
    return room == 0 or any(
        _too_deep(item, room - 1) for item in (value.values() if isinstance(value, dict) else value)
    )


def at_most(size: int) -> Callable[[Any], None]:
    def check(value: Any) -> None:
        try:
            fits = len(orjson.dumps(value)) <= size and not _too_deep(value)
        except orjson.JSONEncodeError:  # orjson reads deeper nesting than it writes.
            fits = False
        if not fits:
            raise ValidationError(f"Must be at most {size} bytes of JSON, nested at most {DEEPEST} deep.")

    return check
