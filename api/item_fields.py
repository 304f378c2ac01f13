"""Free-form JSON in requests, within limits."""

from typing import Any

import orjson
from marshmallow import ValidationError, fields

MAX_DEPTH = 32


def _check_depth(value: Any, left: int = MAX_DEPTH) -> None:
    if isinstance(value, dict | list):
        if not left:
            raise ValidationError(f"Nested deeper than {MAX_DEPTH} levels.")
        for inner in value.values() if isinstance(value, dict) else value:
            _check_depth(inner, left - 1)


def json_object(kilobytes: int, **options: Any) -> fields.Dict:
    def check(value: dict[str, Any]) -> None:
        _check_depth(value)
        if len(orjson.dumps(value)) > kilobytes << 10:
            raise ValidationError(f"Larger than {kilobytes} KB as JSON.")

    return fields.Dict(validate=check, **options)
