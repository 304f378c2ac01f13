"""What can go wrong. Each message says what to do about it."""

from collections.abc import Mapping

import httpx


class KeepbookError(Exception):
    """`code` is the server's word for it, and `errors` says what is wrong with each field."""

    def __init__(
        self, message: str, code: str = "", status: int | None = None, errors: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(message)
        self.code, self.status, self.errors = code, status, dict(errors or {})


class Unauthenticated(KeepbookError):
    pass


class Forbidden(KeepbookError):
    pass


class NotFound(KeepbookError):
    pass


class Conflict(KeepbookError):
    """The thing is in the wrong state, or has changed since it was read."""


class Invalid(KeepbookError):
    pass


class Unavailable(KeepbookError):
    """The server or one of its stores did not answer, or is too busy, even after the retries."""


class WorkFailed(KeepbookError):
    """The request was accepted, but background work for it ran out of tries."""


class WaitTimeout(KeepbookError, TimeoutError):
    """The request was accepted, and its work goes on."""


_BY_STATUS: dict[int, type[KeepbookError]] = {
    401: Unauthenticated,
    403: Forbidden,
    404: NotFound,
    **dict.fromkeys((409, 412, 428), Conflict),
    **dict.fromkeys((400, 413, 422), Invalid),
    **dict.fromkeys((429, 502, 503, 504), Unavailable),
}
_NEW_KEY = " Make one with `keepbook keys issue application NAME`, and pass it as `key` or KEEPBOOK_KEY."


def error_for(reply: httpx.Response) -> KeepbookError:
    status = reply.status_code
    kind = _BY_STATUS.get(status, KeepbookError)
    if not reply.headers.get("Content-Type", "").startswith("application/problem+json"):
        # Never `NotFound`, which callers take to mean that Keepbook looked and found nothing.
        kind = Unavailable if kind is Unavailable else KeepbookError
        advice = "Check that the URL is Keepbook's, and any proxy in between."
        return kind(f"{reply.url.netloc.decode()} answered {status}, but not as Keepbook does. {advice}", "", status)
    problem = reply.json()
    advice = _NEW_KEY if problem["code"] == "invalid_key" else ""
    return kind(problem["detail"] + advice, problem["code"], status, problem.get("errors"))
