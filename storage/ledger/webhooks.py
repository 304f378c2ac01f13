"""The addresses that are told of events."""

from dataclasses import dataclass, field
from datetime import datetime

import sqlalchemy as sa

from storage.ledger.engine import Reader, Transaction
from storage.ledger.paging import Page, Window, page
from storage.ledger.schema import select_for
from storage.ledger.tables.webhooks import webhooks


@dataclass(frozen=True, slots=True)
class Webhook:
    id: int
    url: str = field(repr=False)
    topics: list[str]
    secret: str = field(repr=False)
    created_at: datetime


_ALL = select_for(Webhook, webhooks)
_SUBSCRIPTIONS = sa.select(webhooks.c.id, webhooks.c.topics)


def subscriptions(db: Reader) -> dict[int, list[str]]:
    return {id: topics for id, topics in db.execute(_SUBSCRIPTIONS)}  # noqa: C416 - a result has `keys`


def get(db: Reader, id: int) -> Webhook | None:
    row = db.execute(_ALL.where(webhooks.c.id == id)).first()
    return Webhook(*row) if row else None


def add(tx: Transaction, url: str, topics: list[str], secret: str) -> int:
    return tx.execute(webhooks.insert(), {"url": url, "topics": topics, "secret": secret}).lastrowid


def remove(tx: Transaction, id: int) -> bool:
    return tx.execute(webhooks.delete().where(webhooks.c.id == id)).rowcount > 0


def listed(db: Reader, window: Window) -> Page[Webhook]:
    return page(db, Webhook, _ALL, window, webhooks.c.id)
