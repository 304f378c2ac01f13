"""Requests, retries, pages and waiting."""

import copy
import json
import os
import random
import time
import uuid
from collections.abc import Collection, Iterator, Mapping
from datetime import date
from typing import Any, Self
from urllib.parse import quote

import httpx

from keepbook_client import errors

RETRIED = (429, 502, 503, 504)
LONGEST_PAUSE_SECONDS = 30
POLL_SECONDS = 30
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)


def segment(id: object) -> str:
    """An id as one part of a path. Dots are escaped too, or an id of `..` would climb out of its place."""
    if not str(id):
        raise errors.Invalid("An id must not be empty.")
    return quote(str(id), safe="").replace(".", "%2E")


def _plain(value: object) -> object:
    if isinstance(value, date):
        return value.isoformat()
    raise TypeError(f"A {type(value).__name__} cannot be sent as JSON.")


def _given(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: _plain(v) if isinstance(v, date) else v for name, v in values.items() if v is not None}


def _pause(attempt: int, reply: httpx.Response | None) -> None:
    asked = reply.headers.get("Retry-After", "") if reply else ""
    seconds = int(asked) if asked.isdecimal() else 0.25 * 2**attempt
    time.sleep(min(seconds, LONGEST_PAUSE_SECONDS) * random.uniform(1, 1.25))


class Connection:
    """One pool of connections, which threads may share. `url` and `key` default to KEEPBOOK_URL and KEEPBOOK_KEY."""

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        timeout: float = 30,
        retries: int = 3,
        http: httpx.Client | None = None,
    ) -> None:
        url = url or os.environ.get("KEEPBOOK_URL", "")
        if not url.startswith(("http://", "https://")):
            advice = 'For the local stack, run: eval "$(keepbook env)"'
            raise errors.KeepbookError(f"Pass `url` or set KEEPBOOK_URL, starting with http:// or https://. {advice}")
        self.url = url.rstrip("/").removesuffix("/api/v1")
        self._key = (os.environ.get("KEEPBOOK_KEY", "") if key is None else key).strip()
        self._timeout, self._retries, self._http = timeout, retries, http or httpx.Client()

    def with_key(self, key: str) -> Self:
        """A client for another key or token, on the same connections."""
        other = copy.copy(self)
        other._key = key.strip()
        return other

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def request(
        self,
        method: str,
        path: str,
        body: Mapping[str, Any] | None = None,
        *,
        params: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
        repeatable: bool | None = None,
    ) -> Any:
        """Call any route under /api/v1, and return its JSON. Fields that are None are left out.

        A request that may have arrived is sent again only if it is `repeatable`, which by default means a GET.
        """
        if not self._key:
            advice = "Pass `key` or set KEEPBOOK_KEY. Make one with `keepbook keys issue application NAME`."
            raise errors.Unauthenticated(f"There is no key. {advice}", "missing_key")
        query = _given(params or {})
        request = self._http.build_request(
            method,
            f"{self.url}/api/v1{path}",
            content=None if body is None else json.dumps(_given(body), default=_plain, allow_nan=False),
            params=query or None,
            headers={"Authorization": f"Bearer {self._key}", "Content-Type": "application/json", **(headers or {})},
            timeout=self._timeout + query.get("wait", 0),
        )
        reply = self._send(request, method == "GET" if repeatable is None else repeatable)
        if not reply.is_success:
            raise errors.error_for(reply)
        return reply.json() if reply.content else None

    def submit(
        self, method: str, path: str, body: Mapping[str, Any] | None = None, idempotency_key: str | None = None
    ) -> Any:
        """Call a route that starts work. Every try carries the same idempotency key, so the work is done once."""
        headers = {"Idempotency-Key": idempotency_key or str(uuid.uuid4())}
        return self.request(method, path, body, headers=headers, repeatable=True)

    def _send(self, request: httpx.Request, repeatable: bool) -> httpx.Response:
        attempt = 0
        while True:
            last, reply = attempt >= self._retries, None
            try:
                reply = self._http.send(request)
            except httpx.TransportError as error:
                if last or not (repeatable or isinstance(error, _NEVER_SENT)):
                    advice = "Check the URL, and that the server is up: `keepbook status`."
                    message = f"No answer from {request.url.netloc.decode()} ({type(error).__name__}). {advice}"
                    raise errors.Unavailable(message, "unreachable") from error
            else:
                if last or reply.status_code not in (RETRIED if repeatable else (429,)):
                    return reply
            _pause(attempt, reply)
            attempt += 1

    def pages(self, path: str, **params: Any) -> Iterator[Any]:
        """Each item of a list. A page is fetched when it is reached."""
        while True:
            page = self.request("GET", path, params=params)
            yield from page["items"]
            if page["next"] is None:
                return
            params["cursor"] = page["next"]

    def _follow(self, path: str, unfinished: Collection[str], timeout: float) -> Any:
        deadline = time.monotonic() + timeout
        while True:
            seconds = round(min(max(deadline - time.monotonic(), 0), POLL_SECONDS), 3)
            if (state := self.request("GET", path, params={"wait": seconds}))["status"] not in unfinished:
                return state
            if time.monotonic() >= deadline:
                advice = "Nothing is lost. See whether the workers are alive: `keepbook status`."
                raise errors.WaitTimeout(f"{path} is still {state['status']} after {timeout:g} s. {advice}", "timeout")
            time.sleep(0.2)  # A server with every waiting seat taken answers at once.
