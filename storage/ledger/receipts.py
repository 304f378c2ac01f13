"""Receipts, which are also the idempotency records."""

from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import IntegrityError

from storage.ledger.engine import Reader, Transaction
from storage.ledger.schema import select_for
from storage.ledger.tables.delivery import receipts


@dataclass(frozen=True, slots=True)
class Receipt:
    id: str
    action: str
    caller: str
    customer_ref: str | None
    permanent: bool
    idempotency: bytes | None
    fingerprint: bytes | None
    ids: dict[str, Any] | None = None


_RECEIPTS = select_for(Receipt, receipts)
_BY_ID = _RECEIPTS.where(receipts.c.id == sa.bindparam("id"))
_ADD = receipts.insert().inline()
_UPDATE = receipts.update().where(receipts.c.id == sa.bindparam("receipt"))


def add(tx: Transaction, receipt: Receipt) -> Receipt:
    """Store a receipt, or return the one that already holds its idempotency key, waiting for that one's commit."""
    try:
        tx.execute(_ADD, {name: getattr(receipt, name) for name in Receipt.__slots__})
    except IntegrityError:
        return Receipt(*tx.execute(_RECEIPTS.where(receipts.c.idempotency == receipt.idempotency)).one())
    return receipt


def keep_ids(tx: Transaction, id: str, ids: dict[str, Any]) -> None:
    tx.execute(_UPDATE, {"receipt": id, "ids": ids})


def get(db: Reader, id: str) -> Receipt | None:
    row = db.execute(_BY_ID, {"id": id}).first()
    return Receipt(*row) if row else None
