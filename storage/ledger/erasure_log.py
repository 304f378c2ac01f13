"""Erasures, as an admin looks them up."""

from dataclasses import dataclass
from datetime import datetime

from storage.ledger.engine import Reader
from storage.ledger.paging import Page, Window, page
from storage.ledger.schema import select_for
from storage.ledger.tables.access import customers
from storage.ledger.tables.forgetting import erasures


@dataclass(frozen=True, slots=True)
class Entry:
    receipt: str
    customer_ref: str
    mode: str
    scope: str
    results: dict[str, str]
    finished: bool
    created_at: datetime


def listed(db: Reader, window: Window) -> Page[Entry]:
    query = select_for(Entry, erasures, customer_ref=customers.c.ref)
    query = query.join_from(erasures, customers, customers.c.id == erasures.c.customer_id)
    return page(db, Entry, query, window, erasures.c.id, newest_first=True)
