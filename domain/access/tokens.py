"""Signing in with a JWT of the firm's own."""

from collections.abc import Mapping
from typing import Any

from domain.access.callers import KINDS, ROLES, Caller
from domain.errors import Unauthenticated
from storage.ledger import engine
from storage.ledger.schema import REF_LENGTH
from storage.settings.integrations import IntegrationSettings, integration_settings


def is_token(credential: str) -> bool:
    return credential.startswith("eyJ") and credential.count(".") == 2 and bool(integration_settings().jwt_jwks_url)


def authenticate(token: str) -> Caller:
    from storage import identity

    engine.ping()  # As a key's lookup would, this finds a ledger that hangs.
    try:
        return caller_of(identity.verified_claims(token), integration_settings())
    except identity.BadToken as error:
        raise _refusal(error.code) from error


def _refusal(reason: str) -> Unauthenticated:
    return Unauthenticated("invalid_token", f"The token {reason}.")


def _claim(claims: Mapping[str, Any], name: str) -> Any:
    """A claim by its whole name, which may be a URL, or else by a path such as `realm_access.roles`."""
    if name in claims:
        return claims[name]
    outer, _, inner = name.partition(".")
    return _claim(claims[outer], inner) if isinstance(claims.get(outer), dict) else None


def caller_of(claims: Mapping[str, Any], config: IntegrationSettings) -> Caller:
    # Never guessed from the other claims: staff 9002 is not customer 9002.
    kind = _claim(claims, config.jwt_kind_claim) or config.jwt_default_kind
    if kind not in KINDS:
        raise _refusal(f"needs the claim {config.jwt_kind_claim}, one of: {', '.join(KINDS)}")
    subject = _claim(claims, config.jwt_subject_claim)
    if type(subject) not in (str, int) or not 0 < len(str(subject)) <= REF_LENGTH or not str(subject).isprintable():
        raise _refusal(f"needs the claim {config.jwt_subject_claim}, an id of 1 to {REF_LENGTH} characters")
    roles = _roles(_claim(claims, config.jwt_roles_claim)) if kind == "staff" else frozenset()
    if kind == "staff" and not roles:
        raise _refusal(f"needs the claim {config.jwt_roles_claim}, with one of: {', '.join(ROLES)}")
    return Caller(kind, str(subject), roles, key_issuer=f"jwt:{config.jwt_issuer}")


def _roles(claim: Any) -> frozenset[str]:
    named = claim.split() if isinstance(claim, str) else claim if isinstance(claim, list) else []
    return frozenset(role for role in ROLES if role in named)
