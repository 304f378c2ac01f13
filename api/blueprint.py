"""What all routes under /api/v1 have in common."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import orjson
from flask import Request
from flask_smorest import Blueprint
from marshmallow import RAISE
from webargs.flaskparser import FlaskParser

from api import auth, problems
from api.capacity import WAITING_SEATS
from api.fields import MAX_WAIT_SECONDS
from domain.delivery.waiting import wait_for
from domain.errors import Invalid

T = TypeVar("T")

C = "/customers/<customer>"
IDEMPOTENT = {
    "parameters": [{"name": "Idempotency-Key", "in": "header", "schema": {"type": "string", "maxLength": 255}}]
}

_seats = threading.BoundedSemaphore(WAITING_SEATS)


class Parser(FlaskParser):
    # A misspelt option is refused, never ignored.
    DEFAULT_UNKNOWN_BY_LOCATION = {"json": RAISE, "query": RAISE}  # noqa: RUF012

    def _raw_load_json(self, req: Request) -> Any:
        """The body is JSON whatever its Content-Type says: `curl -d` sends a form's."""
        try:
            return orjson.loads(req.get_data() or b"{}")
        except orjson.JSONDecodeError as error:
            if "depth limit" in error.msg:
                raise Invalid("body", "Must be nested at most 1024 deep.") from error
            raise Invalid("body", f"Not valid JSON in UTF-8, at character {error.pos}.") from error


def _built(schema: Any) -> Any:
    """Given a class, webargs would build the schema again for each request."""
    return schema() if isinstance(schema, type) else schema


def _errors_as_problems(doc: dict[str, Any], *_: Any, **__: Any) -> dict[str, Any]:
    """flask-smorest refers to error replies of its own by name, and declares them as plain JSON."""
    for status, reply in doc["responses"].items():
        if isinstance(reply, str):
            content = {problems.MEDIA_TYPE: {"schema": problems.ProblemSchema}}
            doc["responses"][status] = {"description": "A problem document", "content": content}
    return doc


class PublicRoutes(Blueprint):
    """Routes that need no key."""

    def __init__(self, name: str, description: str, url_prefix: str | None = None) -> None:
        super().__init__(name, __name__, url_prefix=url_prefix, description=description)
        self._prepare_doc_cbks.append(_errors_as_problems)


class Routes(PublicRoutes):
    """A subject's routes, all behind a key."""

    ARGUMENTS_PARSER = Parser()

    def __init__(self, name: str, description: str, url_prefix: str = "/api/v1") -> None:
        super().__init__(name, description, url_prefix)
        self.before_request(auth.authenticate)

    def body(self, schema: Any) -> Any:
        """Pass the JSON body's fields as keyword arguments."""
        return self.arguments(_built(schema), as_kwargs=True)

    def query(self, schema: Any) -> Any:
        return self.arguments(_built(schema), location="query", as_kwargs=True)


@contextmanager
def waiting_seat() -> Iterator[bool]:
    """Whether this request may hold its thread."""
    seated = _seats.acquire(blocking=False)
    try:
        yield seated
    finally:
        if seated:
            _seats.release()


def long_poll(look: Callable[[], T], is_final: Callable[[T], bool], seconds: float) -> T:
    """Wait for a final answer. With every seat taken, give the present one."""
    with waiting_seat() as seated:
        return wait_for(look, is_final, min(seconds, MAX_WAIT_SECONDS) if seated else 0)
