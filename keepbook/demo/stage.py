"""What scenes share: keys, requests, and a way to show a conversation."""

import os
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import click
import httpx

from keepbook.output import out


class Stage:
    def __init__(self) -> None:
        self.url = os.environ["KEEPBOOK_URL"]
        self.admin = os.environ["KEEPBOOK_ADMIN_KEY"]
        self._run = secrets.token_hex(2)
        self._http = httpx.Client(base_url=f"{self.url}/api/v1", timeout=90, trust_env=False)
        self.application = self.key("application", "demo")

    def customer(self, name: str) -> str:
        """An id that is new in each run, so that the demo plays the same every time."""
        return f"demo-{name}-{self._run}"

    def call(self, method: str, path: str, body: Any = None, key: str | None = None) -> Any:
        headers = {"Authorization": f"Bearer {key or self.application}"}
        sent: dict[str, Any] = {"content": body} if isinstance(body, bytes) else {"json": body}
        reply = self._http.request(method, path, headers=headers, **sent)
        if reply.is_error:
            raise click.ClickException(f"{method} {path}: {reply.json()['detail']}")
        return reply.json() if reply.content else None

    def key(self, kind: str, subject: str, *roles: str, issuer: str | None = None) -> str:
        body = {"kind": kind, "subject": subject, "roles": roles}
        return str(self.call("POST", "/keys", body, issuer or self.admin)["key"])

    def finish(self, accepted: Any, key: str | None = None) -> Any:
        receipt = self.call("GET", f"/receipts/{accepted['receipt']}?wait=60", key=key)
        if receipt["status"] != "done":
            raise click.ClickException(f"Receipt {receipt['id']} is {receipt['status']}. See `keepbook status`.")
        return receipt

    def say(self, customer: str, conversation: str, *turns: tuple[str, str], channel: str = "advisory") -> None:
        for role, content in turns:
            out.print(f"  {role:>9}: {content}", style="dim" if role == "assistant" else "")
        messages = [{"role": role, "content": content} for role, content in turns]
        body = {"conversation_id": conversation, "channel": channel, "messages": messages}
        self.finish(self.call("POST", f"/customers/{customer}/messages", body))
        out.print()

    @contextmanager
    def offering(self, products: Mapping[str, Any]) -> Iterator[None]:
        """Sample products, withdrawn afterwards so that the advisor recommends them to no real customer."""
        for code, product in products.items():
            self.call("PUT", f"/products/{code}", product, self.admin)
            self.call("POST", f"/products/{code}/reinstate", key=self.admin)
        try:
            yield
        finally:
            for code in products:
                self.call("POST", f"/products/{code}/withdraw", key=self.admin)

    def heading(self, text: str) -> None:
        out.print(f"\n{text}\n", style="bold")
