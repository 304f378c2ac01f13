"""The Flask application."""

import re
from typing import Any

import orjson
from flask import Flask, Response
from flask.json.provider import JSONProvider
from flask_smorest import Api

from api import console, paths, problems
from storage.discovery import modules_of
from storage.settings.integrations import integration_settings

MAX_BODY_BYTES = 64 << 20  # 500 messages of 32,000 Chinese characters take 48 MB.


class OrjsonProvider(JSONProvider):
    """Faster than the standard library's, and stricter: it refuses NaN, lone surrogates and runaway nesting."""

    def dumps(self, obj: Any, **kwargs: Any) -> str:
        return orjson.dumps(obj, float, orjson.OPT_UTC_Z | orjson.OPT_NON_STR_KEYS).decode()  # A Decimal is a number.

    def loads(self, s: str | bytes, **kwargs: Any) -> Any:
        return orjson.loads(s)


class Documented(Api):
    ERROR_SCHEMA = problems.ProblemSchema

    def _register_error_handlers(self) -> None:
        problems.register(self._app)


def _protect(response: Response) -> Response:
    response.headers.setdefault("Cache-Control", "no-store")
    response.headers["X-Content-Type-Options"] = "nosniff"
    return response


def _allow_browsers(app: Flask) -> None:
    """Let the listed origins call with a key. Cookies are never allowed, and the console is not shared."""
    if origins := integration_settings().cors_origins:
        from flask_cors import CORS

        CORS(
            app,
            resources=r"/(?!console).*",
            origins=[re.compile(re.escape(origin) + r"\Z") for origin in origins],
            expose_headers=["ETag", "Location", "Retry-After"],
            always_send=False,
            max_age=600,
        )


def create_app() -> Flask:
    app = Flask(__name__, static_folder=None)
    app.json = OrjsonProvider(app)
    app.config.update(
        MAX_CONTENT_LENGTH=MAX_BODY_BYTES,
        API_TITLE="Keepbook",
        API_VERSION="1",
        OPENAPI_VERSION="3.0.3",
        OPENAPI_URL_PREFIX="/",
        API_SPEC_OPTIONS={
            "security": [{"key": []}],
            "components": {"securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}},
        },
    )
    paths.install(app)
    app.after_request(_protect)
    _allow_browsers(app)
    api = Documented(app)
    api.register_converter(paths.RowId, lambda _: {"type": "integer", "minimum": 0})
    for module in modules_of("api.routes"):
        api.register_blueprint(module.routes)
    console.install(app)
    return app
