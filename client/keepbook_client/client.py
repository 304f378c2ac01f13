"""The calls that an application makes."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, Literal

from keepbook_client.connection import Connection, segment
from keepbook_client.errors import WorkFailed
from keepbook_client.models import Context, Identity, IssuedKey, Memory, Message, Profile, Recall, Receipt, Run

Said = str | Mapping[str, Any]

WAIT_SECONDS = 120


def path_of(customer: str) -> str:
    return f"/customers/{segment(customer)}"


class Client(Connection):
    """Calls that start background work return a `Receipt` at once, or with `wait=True` when that work is done."""

    def remember(
        self,
        customer: str,
        messages: Said | Sequence[Said],
        *,
        conversation_id: str = "default",
        channel: Literal["advisory", "support"] | None = None,
        wait: bool = False,
        idempotency_key: str | None = None,
    ) -> Receipt:
        """Store what was said: the customer's words as text, or dicts with a `role` and `content`."""
        said = [messages] if isinstance(messages, str | Mapping) else messages
        drafts = [{"role": "user", "content": one} if isinstance(one, str) else dict(one) for one in said]
        body = {"conversation_id": conversation_id, "channel": channel, "messages": drafts}
        return self._receipt(self.submit("POST", f"{path_of(customer)}/messages", body, idempotency_key), wait)

    def context(
        self, customer: str, query: str = "", *, max_tokens: int | None = None, conversation_id: str | None = None
    ) -> Context:
        """What a model should know about the customer, packed for a prompt."""
        body = {"query": query, "max_tokens": max_tokens, "conversation_id": conversation_id}
        return Context.of(self.request("POST", f"{path_of(customer)}/context", body, repeatable=True))

    def recall(self, customer: str, query: str = "", *, limit: int | None = None) -> Recall:
        found = self.request("POST", f"{path_of(customer)}/recall", {"query": query, "limit": limit}, repeatable=True)
        memories, messages = map(Memory.of, found["memories"]), map(Message.of, found["messages"])
        return Recall(list(memories), list(messages), found["degraded"])

    def write(
        self, customer: str, key: str, value: Any, *, idempotency_key: str | None = None, **fields: Any
    ) -> Memory:
        """State a memory outright, under a key of the vocabulary or `note:<name>`."""
        body = {"key": key, "value": value, **fields}
        return Memory.of(self.submit("POST", f"{path_of(customer)}/memories", body, idempotency_key))

    def memories(self, customer: str, *, status: str | None = None, as_of: datetime | None = None) -> Iterator[Memory]:
        return map(Memory.of, self.pages(f"{path_of(customer)}/memories", status=status, as_of=as_of))

    def memory(self, customer: str, id: int) -> Memory:
        """One memory, with its evidence and history."""
        return Memory.of(self.request("GET", f"{path_of(customer)}/memories/{segment(id)}"))

    def review(self, customer: str, id: int, verdict: Literal["confirm", "approve", "reject"]) -> Memory:
        return Memory.of(self.request("POST", f"{path_of(customer)}/memories/{segment(id)}/{segment(verdict)}"))

    def messages(self, customer: str, conversation_id: str = "default") -> Iterator[Message]:
        return map(Message.of, self.pages(f"{path_of(customer)}/conversations/{segment(conversation_id)}/messages"))

    def profile(self, customer: str) -> Profile:
        return Profile.of(self.request("GET", f"{path_of(customer)}/profile"))

    def record(
        self, customer: str, type: str, *, wait: bool = False, idempotency_key: str | None = None, **fields: Any
    ) -> Receipt:
        """Report a business event: an `assessment`, a `suitability` check or a `trade`."""
        body = {"type": type, **fields}
        return self._receipt(self.submit("POST", f"{path_of(customer)}/events", body, idempotency_key), wait)

    def forget(self, customer: str, id: int, *, wait: bool = False) -> Receipt:
        """Forget a memory. It is hidden at once, and gone from every store when the receipt is done."""
        return self._receipt(self.submit("DELETE", f"{path_of(customer)}/memories/{segment(id)}"), wait)

    def erase(self, customer: str, *, mode: Literal["delete", "invalidate"] = "delete", wait: bool = False) -> Receipt:
        return self._receipt(self.submit("POST", f"{path_of(customer)}/erasure", {"mode": mode}), wait)

    def export(self, customer: str) -> dict[str, Any]:
        return dict(self.request("GET", f"{path_of(customer)}/export"))

    def run(
        self,
        agent: str,
        input: str,
        *,
        conversation_id: str,
        customer: str | None = None,
        timeout: float = WAIT_SECONDS,
        idempotency_key: str | None = None,
    ) -> Run:
        """Run a hosted agent, and wait until it has succeeded, failed or been cancelled."""
        body = {"agent": agent, "input": input, "conversation_id": conversation_id, "customer_id": customer}
        path = f"/runs/{segment(self.submit('POST', '/runs', body, idempotency_key)['id'])}"
        return Run.of(self._follow(path, ("queued", "running", "cancel_requested"), timeout))

    def wait(self, receipt: Receipt | str, timeout: float = WAIT_SECONDS) -> Receipt:
        """Wait until all that a request caused is done."""
        id = receipt if isinstance(receipt, str) else receipt.id
        finished = Receipt.of({"id": id, **self._follow(f"/receipts/{segment(id)}", ("pending",), timeout)})
        if finished.status == "failed":
            raise WorkFailed(f"Work for receipt {id} ran out of tries. See why, and retry it: `keepbook outbox`.")
        return finished

    def _receipt(self, accepted: Mapping[str, Any], wait: bool) -> Receipt:
        return self.wait(accepted["receipt"]) if wait else Receipt(accepted["receipt"])

    def me(self) -> Identity:
        return Identity.of(self.request("GET", "/me"))

    def issue_key(
        self,
        kind: Literal["customer", "visitor", "staff", "application"],
        subject: str,
        *,
        roles: Sequence[str] = (),
        expires_at: datetime | None = None,
    ) -> IssuedKey:
        body = {"kind": kind, "subject": subject, "roles": list(roles), "expires_at": expires_at}
        return IssuedKey.of(self.request("POST", "/keys", body))

    def revoke_key(self, id: int) -> None:
        self.request("DELETE", f"/keys/{segment(id)}", repeatable=True)

    def assign(self, staff: str, customer: str) -> None:
        self.request("PUT", f"/staff/{segment(staff)}{path_of(customer)}", repeatable=True)

    def withdraw(self, staff: str, customer: str) -> None:
        self.request("DELETE", f"/staff/{segment(staff)}{path_of(customer)}", repeatable=True)
