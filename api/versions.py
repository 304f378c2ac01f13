"""The version that a request's `If-Match` header names."""

import re

from flask import request

from domain.errors import Invalid

IF_MATCH = {"parameters": [{"name": "If-Match", "in": "header", "schema": {"type": "string"}, "example": '"2"'}]}


def if_match() -> int | None:
    if (header := request.headers.get("If-Match")) is None:
        return None
    if not (match := re.fullmatch(r'(?:W/)?"?([1-9][0-9]{0,8})"?', header.strip())):
        raise Invalid("If-Match", 'Must be one version, such as "2".')
    return int(match[1])
