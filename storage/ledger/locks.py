"""Named locks and leases, as rows: GET_LOCK would outlive its block on a pooled connection."""

import secrets

from sqlalchemy.dialects.mysql import insert

from storage.ledger.engine import Transaction
from storage.ledger.schema import NOW, seconds_from_now
from storage.ledger.tables.delivery import locks

_HOLD = insert(locks).on_duplicate_key_update(name=locks.c.name)


def hold(tx: Transaction, name: str) -> None:
    """Wait for a lock, and keep it until the transaction ends."""
    tx.execute(_HOLD, {"name": name})


def lease(tx: Transaction, name: str, seconds: float) -> str | None:
    """Take a lock that outlasts the transaction. Returns its token, or None while another holds it."""
    hold(tx, name)
    token = secrets.token_hex(16)
    free = locks.c.lease.is_(None) | (locks.c.leased_until < NOW)
    take = locks.update().where(locks.c.name == name, free).values(lease=token, leased_until=seconds_from_now(seconds))
    return token if tx.execute(take).rowcount else None


def renew(tx: Transaction, name: str, token: str, seconds: float) -> bool:
    held = locks.update().where(locks.c.name == name, locks.c.lease == token)
    return bool(tx.execute(held.values(leased_until=seconds_from_now(seconds))).rowcount)


def release(tx: Transaction, name: str, token: str) -> None:
    tx.execute(locks.update().where(locks.c.name == name, locks.c.lease == token).values(lease=None))
