"""Signing in to the console. A session stands for a key, so it ends the moment that key is revoked."""

from domain.access import guard, keys
from domain.access.callers import Caller
from domain.errors import Forbidden, Unauthenticated
from storage.ledger import keys as stored_keys
from storage.ledger import passes
from storage.ledger.engine import Reader, Transaction, glancing, transactional

LIFE_SECONDS = {"link": 15 * 60, "session": 8 * 3600}


@transactional
def grant(tx: Transaction, caller: Caller, kind: str) -> str:
    """A one-time `link` or a `session` with the caller's own rights. Returns its secret."""
    return _grant(tx, caller, kind)


def _grant(tx: Transaction, caller: Caller, kind: str) -> str:
    if caller.key_id is None:
        raise Forbidden("key_required", "Links are made with a key. Sign in to the console with the token itself.")
    secret = keys.new_secret()
    passes.add(tx, keys.digest(secret), kind, caller.key_id, LIFE_SECONDS[kind])
    guard.record(tx, caller, f"console.{kind}_granted")
    return secret


def _holder(db: Reader, secret: str, kind: str) -> Caller:
    if (key_id := passes.key_id(db, keys.digest(secret), kind)) is None:
        raise Unauthenticated(f"invalid_{kind}", f"This {kind} has ended. Sign in again.")
    return keys.caller_of(stored_keys.get(db, key_id))


@transactional
def redeem(tx: Transaction, link: str) -> str:
    """Exchange a link for a session, once."""
    caller = _holder(tx, link, "link")
    if not passes.remove(tx, keys.digest(link)):
        raise Unauthenticated("invalid_link", "This link has ended. Sign in again.")
    return _grant(tx, caller, "session")


@glancing
def resume(db: Reader, session: str) -> Caller:
    return _holder(db, session, "session")


@transactional
def end(tx: Transaction, session: str) -> None:
    passes.remove(tx, keys.digest(session))
