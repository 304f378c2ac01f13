"""HTTP clients that cost little, since they share the machine with what they measure."""

import asyncio
import http.client
import itertools
import re
import threading
import time
from collections.abc import Callable, Iterable
from typing import Any
from urllib.parse import urlsplit

import orjson

_LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)
_IDLE_SECONDS = 30  # Well within the time for which the server keeps a connection.


class Client:
    """Requests under one key, on one kept connection for each thread. An error status ends the part."""

    def __init__(self, url: str, key: str) -> None:
        self.url, self.key = url, key
        self._address = urlsplit(url)
        self._headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        self._local = threading.local()

    def _connection(self) -> http.client.HTTPConnection:
        if time.monotonic() > getattr(self._local, "until", 0):
            self._local.connection = http.client.HTTPConnection(self._address.netloc, timeout=120)
        self._local.until = time.monotonic() + _IDLE_SECONDS
        connection: http.client.HTTPConnection = self._local.connection
        return connection

    def call(self, method: str, path: str, body: object = None) -> Any:
        connection = self._connection()
        connection.request(method, f"/api/v1{path}", None if body is None else orjson.dumps(body), self._headers)
        reply = connection.getresponse()
        content = reply.read()
        if reply.status >= 300:
            raise RuntimeError(f"{method} {path} answered {reply.status}: {content.decode()}")
        return orjson.loads(content) if content else None

    def get(self, path: str) -> Any:
        return self.call("GET", path)

    def post(self, path: str, body: object = None) -> Any:
        return self.call("POST", path, body)

    def put(self, path: str, body: object = None) -> Any:
        return self.call("PUT", path, body)

    def issue(self, kind: str, subject: str, *roles: str) -> "Client":
        return Client(self.url, self.post("/keys", {"kind": kind, "subject": subject, "roles": roles})["key"])

    def finish(self, replies: Iterable[Any]) -> None:
        """Wait until all that the accepted requests caused is done."""
        for accepted in replies:
            while (status := self.get(f"/receipts/{accepted['receipt']}?wait=30")["status"]) == "pending":
                pass
            if status != "done":
                raise RuntimeError(f"Receipt {accepted['receipt']} is {status}.")

    def flood(self, request: Callable[[int], tuple[str, object]], clients: int, seconds: float) -> float:
        """Successful POSTs a second. `request` gives the path and body of the n-th."""
        numbers = itertools.count()
        headers = "".join(f"{name}: {value}\r\n" for name, value in self._headers.items())

        async def client(deadline: float) -> None:
            reader, writer = await asyncio.open_connection(self._address.hostname, self._address.port)
            while time.perf_counter() < deadline:
                path, body = request(next(numbers))
                content = orjson.dumps(body)
                start = f"POST /api/v1{path} HTTP/1.1\r\nHost: {self._address.netloc}\r\n"
                writer.write(f"{start}{headers}Content-Length: {len(content)}\r\n\r\n".encode() + content)
                head = await reader.readuntil(b"\r\n\r\n")
                if not head.startswith(b"HTTP/1.1 2") or not (length := _LENGTH.search(head)):
                    raise RuntimeError(f"POST {path} answered {head.splitlines()[0].decode()}")
                await reader.readexactly(int(length[1]))
            writer.close()

        async def run() -> float:
            started = time.perf_counter()
            await asyncio.gather(*(client(started + seconds) for _ in range(clients)))
            return next(numbers) / (time.perf_counter() - started)

        return asyncio.run(run())
