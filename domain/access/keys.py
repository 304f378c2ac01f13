"""Issuing, checking and revoking keys."""

import hashlib
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from domain.access import guard, policy
from domain.access.callers import Caller, job
from domain.errors import Invalid, NotFound, Unauthenticated
from storage import clock
from storage.ledger import keys
from storage.ledger.engine import Reader, Transaction, glancing, reading, transactional
from storage.ledger.paging import Page, Window


@dataclass(frozen=True)
class IssuedKey:
    id: int
    key: str


def new_secret() -> str:
    return "kb_" + secrets.token_urlsafe(32)


def digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode()).digest()  # Keys are random and long, so a slow hash adds nothing.


def caller_of(key: keys.Key | None) -> Caller:
    if key is None or key.revoked_at or (key.expires_at and key.expires_at <= clock.now()):
        raise Unauthenticated("invalid_key", "The key is unknown, expired or revoked.")
    return Caller(key.kind, key.subject, frozenset(key.roles), key.id, key.issuer)


@glancing
def authenticate(db: Reader, secret: str, reads: str | None = None) -> Caller:
    """`reads` names the customer of a request that only reads, who is then looked up along with the key."""
    key, customer = keys.valid(db, digest(secret), reads)
    return replace(caller_of(key), looked_up=customer) if customer else caller_of(key)


def _right_to_manage(kind: str) -> policy.Action:
    return policy.ISSUE_PUBLIC_KEYS if kind in ("customer", "visitor") else policy.ADMINISTER


def _add(
    tx: Transaction, by: Caller, secret: str, kind: str, subject: str, roles: list[str], expires_at: datetime | None
) -> int:
    id = keys.add(tx, digest(secret), kind, subject, roles, by.identity, expires_at)
    customer = subject if kind == "customer" else None
    guard.record(tx, by, "key.issued", customer, key=id, holder=f"{kind}:{subject}", roles=roles)
    return id


@transactional
def issue(
    tx: Transaction,
    caller: Caller,
    kind: str,
    subject: str,
    roles: Sequence[str] = (),
    expires_at: datetime | None = None,
) -> IssuedKey:
    guard.require(tx, caller, _right_to_manage(kind))
    if bool(roles) != (kind == "staff"):
        raise Invalid("roles", "A staff key needs at least one role, and other keys take none.")
    if expires_at and expires_at <= clock.now():
        raise Invalid("expires_at", "Must be in the future.")
    secret = new_secret()
    return IssuedKey(_add(tx, caller, secret, kind, subject, sorted(set(roles)), expires_at), secret)


@transactional
def install_first_admin(tx: Transaction, secret: str) -> None:
    """Make `secret` an admin's key. One that was installed before stays as it is, revoked or not."""
    if keys.by_digest(tx, digest(secret)) is None:
        _add(tx, job("setup"), secret, "staff", "admin", ["admin"], None)


@transactional
def revoke(tx: Transaction, caller: Caller, id: int) -> None:
    guard.require(tx, caller, policy.ISSUE_PUBLIC_KEYS)
    if (key := keys.get(tx, id)) is None:
        raise NotFound("key")
    guard.require(tx, caller, _right_to_manage(key.kind))
    keys.revoke(tx, id)
    guard.record(tx, caller, "key.revoked", key=id)


@reading
def listed(db: Reader, caller: Caller, window: Window) -> Page[keys.Key]:
    guard.require(db, caller, policy.ADMINISTER)
    return keys.listed(db, window)
