"""A LangGraph store whose items are a customer's memories. It needs the extra `keepbook-client[langgraph]`."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import takewhile
from typing import Any

from langgraph.store.base import (
    BaseStore,
    GetOp,
    InvalidNamespaceError,
    Item,
    ListNamespacesOp,
    MatchCondition,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
)
from langgraph.store.base.embed import get_text_at_path

from keepbook_client.client import Client, path_of
from keepbook_client.errors import NotFound

MAX_TEXT = 32_000


def _fields(reply: Mapping[str, Any]) -> dict[str, Any]:
    times = {name: datetime.fromisoformat(reply[name]) for name in ("created_at", "updated_at")}
    return {"namespace": tuple(reply["namespace"]), "key": reply["key"], "value": reply["value"], **times}


def _matches(condition: MatchCondition, namespace: Sequence[str]) -> bool:
    step = 1 if condition.match_type == "prefix" else -1
    pairs = zip(condition.path[::step], namespace[::step], strict=False)
    return len(namespace) >= len(condition.path) and all(wanted in ("*", label) for wanted, label in pairs)


class KeepbookStore(BaseStore):
    """Every item belongs to a customer, whose access rules, export and erasure cover it.

    `customer` is the place of the customer's id in each namespace: 0 for `(user_id, "memories")`, 1 for
    `("memories", user_id)`. Text instead names the one customer who owns all items.
    """

    def __init__(self, client: Client | None = None, *, customer: int | str = 0) -> None:
        if isinstance(customer, int) and customer < 0:
            raise ValueError("`customer` counts from the namespace's start, since searches give only a prefix.")
        self.client, self._customer = client or Client(), customer

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        return [self._apply(op) for op in ops]

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, list(ops))

    def _apply(self, op: Op) -> Result:
        if isinstance(op, GetOp):
            return self._get(op)
        if isinstance(op, SearchOp):
            return self._search(op)
        if isinstance(op, ListNamespacesOp):
            return self._namespaces(op)
        self._put(op)
        return None

    def _owner(self, namespace: Sequence[str]) -> str | None:
        if isinstance(self._customer, str):
            return self._customer
        return namespace[self._customer] if len(namespace) > self._customer else None

    def _path(self, namespace: Sequence[str]) -> str:
        if (owner := self._owner(namespace)) is None:
            advice = "Put their id there, or set KeepbookStore(customer=...) to its place."
            raise InvalidNamespaceError(f"The namespace has no customer at place {self._customer}. {advice}")
        return f"{path_of(owner)}/items"

    def _get(self, op: GetOp) -> Item | None:
        with suppress(NotFound):
            address = {"namespace": list(op.namespace), "key": op.key}
            return Item(**_fields(self.client.request("GET", self._path(op.namespace), params=address)))
        return None

    def _put(self, op: PutOp) -> None:
        path, address = self._path(op.namespace), {"namespace": list(op.namespace), "key": op.key}
        if op.ttl is not None:
            raise NotImplementedError("KeepbookStore does not support `ttl`.")
        if op.value is None:
            with suppress(NotFound):
                self.client.request("DELETE", path, params=address, repeatable=True)
            return
        value = dict(op.value)
        text = "\n".join(text for field in op.index or () for text in get_text_at_path(value, field))[:MAX_TEXT]
        searchable = op.index is None or bool(text)
        self.client.submit("PUT", path, {**address, "value": value, "text": text, "searchable": searchable})

    def _under(self, route: str, prefix: Sequence[str], **body: Any) -> Any:
        scope = {"customer_id": self._owner(prefix), "namespace": list(prefix)}
        return self.client.request("POST", f"/items/{route}", scope | body, repeatable=True)

    def _search(self, op: SearchOp) -> list[SearchItem]:
        body = {"query": op.query, "filter": op.filter, "limit": op.limit, "offset": op.offset}
        found = self._under("search", op.namespace_prefix, **body)["items"]
        return [SearchItem(**_fields(item), score=item["score"]) for item in found]

    def _namespaces(self, op: ListNamespacesOp) -> list[tuple[str, ...]]:
        conditions = op.match_conditions or ()
        prefix = next((condition.path for condition in conditions if condition.match_type == "prefix"), ())
        known = self._under("namespaces", list(takewhile(lambda label: label != "*", prefix)))["namespaces"]
        matching = {tuple(labels[: op.max_depth]) for labels in known if all(_matches(c, labels) for c in conditions)}
        return sorted(matching)[op.offset : op.offset + op.limit]
