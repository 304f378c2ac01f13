"""API keys, of which only a digest is kept."""

from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from storage.ledger.customers import Customer
from storage.ledger.engine import Reader, Transaction
from storage.ledger.paging import Page, Window, page
from storage.ledger.schema import NOW, select_for, unexpired
from storage.ledger.tables.access import api_keys, customers


@dataclass(frozen=True, slots=True)
class Key:
    id: int
    kind: str
    subject: str
    roles: list[str]
    issuer: str
    expires_at: datetime | None
    revoked_at: datetime | None


_KEYS = select_for(Key, api_keys)
_BY_DIGEST = _KEYS.where(api_keys.c.digest == sa.bindparam("digest"))
_UNENDED = api_keys.c.revoked_at.is_(None) & unexpired(api_keys.c.expires_at)
# Every request runs this. It returns one column, since PyMySQL takes longer over each than MySQL over the query.
_HOLDER = (
    sa.select(
        sa.func.json_array(
            *(api_keys.c[name] for name in ("id", "kind", "subject", "roles", "issuer")),
            *(customers.c[name] for name in ("id", "revision", "reset_revision")),
            type_=sa.JSON,
        )
    )
    .outerjoin_from(api_keys, customers, customers.c.ref == sa.bindparam("customer"))
    .where(api_keys.c.digest == sa.bindparam("digest"), _UNENDED)
)


def valid(db: Reader, digest: bytes, customer: str | None) -> tuple[Key | None, Customer | None]:
    """The key, unless it has ended; and in the same statement the customer, if one is named and exists."""
    if (row := db.execute(_HOLDER, {"digest": digest, "customer": customer}).scalar()) is None:
        return None, None
    id, kind, subject, roles, issuer, customer_id, revision, reset_revision = row
    found = Customer(customer_id, customer, revision, reset_revision) if customer and customer_id else None
    return Key(id, kind, subject, roles, issuer, None, None), found


def by_digest(db: Reader, digest: bytes) -> Key | None:
    row = db.execute(_BY_DIGEST, {"digest": digest}).first()
    return Key(*row) if row else None


def get(db: Reader, id: int) -> Key | None:
    row = db.execute(_KEYS.where(api_keys.c.id == id)).first()
    return Key(*row) if row else None


def add(
    tx: Transaction, digest: bytes, kind: str, subject: str, roles: list[str], issuer: str, expires_at: datetime | None
) -> int:
    row = {"digest": digest, "kind": kind, "subject": subject, "roles": roles, "issuer": issuer}
    return tx.execute(api_keys.insert(), {**row, "expires_at": expires_at}).lastrowid


def revoke(tx: Transaction, id: int) -> None:
    tx.execute(api_keys.update().where(api_keys.c.id == id, api_keys.c.revoked_at.is_(None)).values(revoked_at=NOW))


def listed(db: Reader, window: Window) -> Page[Key]:
    return page(db, Key, _KEYS, window, api_keys.c.id, newest_first=True)
