"""The audit trail. Rows are only ever added."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from storage.ledger.engine import Reader, Transaction
from storage.ledger.paging import Page, Window, page
from storage.ledger.schema import select_for
from storage.ledger.tables.access import audit


@dataclass(frozen=True, slots=True)
class Entry:
    id: int
    action: str
    actor: str
    key_id: int | None
    key_issuer: str | None
    customer_ref: str | None
    detail: dict[str, Any]
    created_at: datetime


def add(db: Reader, **entry: object) -> None:
    if isinstance(db, Transaction):
        db.insert_at_commit(audit, entry)
    else:
        db.execute(audit.insert(), entry)


def listed(db: Reader, customer: str | None, window: Window) -> Page[Entry]:
    query = select_for(Entry, audit)
    if customer is not None:
        query = query.where(audit.c.customer_ref == customer)
    return page(db, Entry, query, window, audit.c.id, newest_first=True)
