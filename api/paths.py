"""Ids in paths are opaque text, and may hold a slash.

WSGI decodes `%2F` before routing, so customer `a/conversations/b` would be routed as customer `a`. Routes are
therefore matched on the path as it was sent, and each id is decoded on its own.
"""

from collections.abc import Iterable
from typing import Any
from urllib.parse import quote, unquote_to_bytes, urlsplit

from flask import Flask, request
from marshmallow import ValidationError
from werkzeug.routing import BaseConverter, IntegerConverter

from api.fields import check_ref
from domain.errors import Invalid


class Opaque(BaseConverter):
    def to_python(self, value: str) -> str:
        return unquote_to_bytes(value).decode(errors="surrogateescape")

    def to_url(self, value: Any) -> str:
        return quote(str(value), safe="")


class RowId(IntegerConverter):
    regex = r"[0-9]{1,18}"


def _check_ids() -> None:
    for name, value in (request.view_args or {}).items():
        if isinstance(value, str) and name != "filename":
            try:
                check_ref(value)
            except ValidationError as error:
                raise Invalid(name, str(error.messages[0])) from error


def install(app: Flask) -> None:
    inner = app.wsgi_app

    def as_sent(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        target = environ.get("RAW_URI", "")
        if "%" in target or not target.isascii():
            path = target.partition("?")[0] if target.startswith("/") else urlsplit(target).path
            environ["PATH_INFO"] = quote(path.removeprefix(environ.get("SCRIPT_NAME", "")), "/%", "latin-1")
        return inner(environ, start_response)

    app.wsgi_app = as_sent  # type: ignore[method-assign]
    app.url_map.converters.update(default=Opaque, id=RowId)
    app.url_map.merge_slashes = False
    app.before_request(_check_ids)
