"""The session cookie, and the defence against requests forged by other sites."""

import hmac
from urllib.parse import urlsplit

from flask import g, request
from werkzeug import Response

from domain.access import rate, sessions, tokens
from domain.errors import Forbidden, Unauthenticated

COOKIE = "keepbook_session"


def set_cookie(response: Response, name: str, value: str, max_age: int | None = None) -> Response:
    local = urlsplit(request.host_url).hostname in ("localhost", "127.0.0.1", "::1")
    response.set_cookie(name, value, max_age, path="/console", secure=not local, httponly=True, samesite="Lax")
    return response


def csrf_token() -> str:
    return hmac.digest(request.cookies.get(COOKIE, "").encode(), b"csrf", "sha256").hex()


def _forged() -> Forbidden:
    return Forbidden("forged_request", "This form is out of date, or came from another site. Load the page again.")


def require_same_site() -> None:
    """The sign-in form has no session to tie a token to, so the browser's own word is checked for every form."""
    if request.method == "POST" and request.headers.get("Sec-Fetch-Site", "same-origin") != "same-origin":
        raise _forged()


def resume() -> None:
    """The firm's own token is its own session: it is checked again each time, and ends when it expires."""
    if not (secret := request.cookies.get(COOKIE)):
        raise Unauthenticated("missing_session", "")
    g.caller = tokens.authenticate(secret) if tokens.is_token(secret) else sessions.resume(secret)
    rate.admit(g.caller)
    if request.method == "POST" and not hmac.compare_digest(
        request.form.get("csrf", "").encode(), csrf_token().encode()
    ):
        raise _forged()
