"""API keys, of which only a digest is kept."""

from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from storage.ledger.engine import Reader, Transaction
from storage.ledger.paging import Page, Window, page
from storage.ledger.schema import NOW, select_for
from storage.ledger.tables.access import api_keys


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
