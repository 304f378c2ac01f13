"""From a request's headers to its caller."""

import hashlib
from contextlib import suppress
from dataclasses import replace

import orjson
from flask import g, request

from domain.access import keys, rate, tokens
from domain.access.callers import Caller, Idempotency
from domain.conversations.secrets import mask_all
from domain.errors import Invalid, Unauthenticated

ONLY_READ = {"recall.recall", "context.read_context"}  # The hot routes, for which one statement less counts.


def _credential() -> str:
    """Mem0's clients send theirs under the scheme `Token`, or as `X-API-Key`."""
    scheme, _, sent = request.headers.get("Authorization", "").partition(" ")
    credential = sent if scheme.lower() in ("bearer", "token") else request.headers.get("X-API-Key", "")
    if not credential.strip():
        raise Unauthenticated("missing_key", "Send a key, as `Authorization: Bearer KEY`.")
    return credential.strip()


def _reads() -> str | None:
    return (request.view_args or {}).get("customer") if request.endpoint in ONLY_READ else None


def authenticate() -> None:
    if request.method == "OPTIONS":  # A browser's preflight carries no key. Flask answers it without the view.
        return
    credential = _credential()
    g.caller = (
        tokens.authenticate(credential) if tokens.is_token(credential) else keys.authenticate(credential, _reads())
    )
    rate.admit(g.caller)
    if (key := request.headers.get("Idempotency-Key")) is not None and request.method != "GET":
        if not 0 < len(key) <= 255:
            raise Invalid("Idempotency-Key", "Must be 1 to 255 characters.")
        g.caller = replace(g.caller, idempotency=Idempotency(key, _fingerprint()))


def _fingerprint() -> bytes:
    """A digest of the request with its secrets masked, since a PIN could be found from a digest by trying them all."""
    body = request.get_data()
    with suppress(orjson.JSONDecodeError, orjson.JSONEncodeError, RecursionError):
        body = orjson.dumps(mask_all(orjson.loads(body)), option=orjson.OPT_SORT_KEYS)
    return hashlib.sha256(f"{request.method} {request.path}\n".encode() + body).digest()


def caller() -> Caller:
    found: Caller = g.caller
    return found
