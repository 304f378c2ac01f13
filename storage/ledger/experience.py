"""Cases and their outcomes."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from storage.ledger.engine import Reader, Transaction
from storage.ledger.paging import Page, Window, page
from storage.ledger.schema import select_for
from storage.ledger.tables.experience import cases


@dataclass(frozen=True, slots=True)
class Case:
    id: int
    situation: str
    action: str
    outcome: str
    succeeded: bool
    agent: str | None
    status: str
    author: str
    approver: str | None
    approved_at: datetime | None
    created_at: datetime


_CASES = select_for(Case, cases)
_APPROVED = cases.c.status == "approved"
_APPROVED_IDS = sa.select(cases.c.id).where(_APPROVED)
_ANY_APPROVED = _APPROVED_IDS.limit(1)
_SHARED = _CASES.where(_APPROVED, cases.c.id.in_(sa.bindparam("ids")))


def add(tx: Transaction, state: Mapping[str, Any]) -> int:
    return tx.execute(cases.insert(), dict(state)).lastrowid


def lock(tx: Transaction, id: int) -> Case | None:
    row = tx.execute(_CASES.where(cases.c.id == id).with_for_update()).first()
    return Case(*row) if row else None


def change(tx: Transaction, id: int, changes: Mapping[str, Any]) -> None:
    tx.execute(cases.update().where(cases.c.id == id), dict(changes))


def remove(tx: Transaction, ids: Collection[int]) -> None:
    if ids:
        tx.execute(cases.delete().where(cases.c.id.in_(ids)))


def remove_pending(tx: Transaction, before: datetime) -> int:
    return tx.execute(cases.delete().where(cases.c.status == "pending", cases.c.created_at < before)).rowcount


def listed(db: Reader, status: str, window: Window) -> Page[Case]:
    return page(db, Case, _CASES.where(cases.c.status == status), window, cases.c.id)


def learnt_from(tx: Transaction, customer_id: int) -> list[Case]:
    """Locked, so that none is approved while it is being forgotten."""
    return [Case(*row) for row in tx.execute(_CASES.where(cases.c.customer_id == customer_id).with_for_update())]


def any_approved(db: Reader) -> bool:
    return db.execute(_ANY_APPROVED).first() is not None


def approved_after(db: Reader, after: int, limit: int) -> list[int]:
    return list(db.execute(_APPROVED_IDS.where(cases.c.id > after).order_by(cases.c.id).limit(limit)).scalars())


def approved(db: Reader, ids: Collection[int]) -> list[Case]:
    return [Case(*row) for row in db.execute(_SHARED, {"ids": list(ids)})] if ids else []


def vectors(db: Reader, ids: Collection[int], model: str) -> dict[int, bytes]:
    query = sa.select(cases.c.id, cases.c.vector).where(cases.c.id.in_(ids), cases.c.vector_model == model)
    return dict(db.execute(query).all())
