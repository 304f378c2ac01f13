"""Every error as an RFC 9457 problem document."""

import logging
from collections.abc import Iterator, Mapping
from http import HTTPStatus
from itertools import islice
from typing import Any

import orjson
from flask import Flask, Response, request
from marshmallow import Schema, fields
from werkzeug.exceptions import HTTPException

from domain import errors
from storage.errors import Unavailable

log = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"
MOST_ERRORS = 20
STATUSES = {
    errors.Unauthenticated: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.WrongState: 409,
    errors.Stale: 412,
    errors.TooLarge: 413,
    errors.Invalid: 422,
    errors.TooMany: 429,
}


class ProblemSchema(Schema):
    type = fields.String()
    title = fields.String()
    status = fields.Integer()
    code = fields.String()
    detail = fields.String()
    errors = fields.Dict(fields.String(), fields.String(), metadata={"description": "What is wrong, by field."})


def problem(status: int, code: str, detail: str, **extra: Any) -> Response:
    body = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status, "code": code, "detail": detail}
    headers = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}, 503: {"Retry-After": "2"}}.get(status)
    return Response(orjson.dumps(body | extra), status, headers, mimetype=MEDIA_TYPE)


def field_errors(messages: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    """marshmallow's nested messages, as `messages.0.role` and its reason."""
    if isinstance(messages, Mapping):
        for name, inner in messages.items():
            yield from field_errors(inner, path if name == "_schema" else (*path, str(name)[:64]))
    else:
        yield ".".join(path) or "body", " ".join(map(str, messages))


def status_of(error: errors.Problem) -> int:
    return next(status for kind, status in STATUSES.items() if isinstance(error, kind))


def _refused(error: errors.Problem) -> Response:
    extra = {"errors": {error.field: error.reason}} if isinstance(error, errors.Invalid) else {}
    return problem(status_of(error), error.code, error.detail, **extra)


def _http(error: HTTPException) -> Response:
    if by_location := getattr(error, "data", {}).get("messages"):
        found = (pair for messages in by_location.values() for pair in field_errors(messages))
        wrong = dict(islice(found, MOST_ERRORS))
        return problem(422, "invalid", " ".join(f"{field}: {why}" for field, why in wrong.items()), errors=wrong)
    status = error.code or 500
    if status == 413:
        return problem(413, "too_large", f"The body may hold {request.max_content_length} bytes at most.")
    response = problem(status, HTTPStatus(status).name.lower(), error.description or "")
    response.headers.extend((name, value) for name, value in error.get_headers() if name == "Allow")
    return response


def _unavailable(error: Unavailable) -> Response:
    return problem(503, error.code.lower(), f"{error.store} is not available. Try again with the same Idempotency-Key.")


def _unexpected(error: Exception) -> Response:
    log.error("%s %s failed", request.method, request.url_rule, exc_info=error)
    return problem(500, "internal_error", "The request failed. The server's log has the place.")


def register(app: Flask) -> None:
    app.register_error_handler(errors.Problem, _refused)
    app.register_error_handler(HTTPException, _http)
    app.register_error_handler(Unavailable, _unavailable)
    app.register_error_handler(Exception, _unexpected)
