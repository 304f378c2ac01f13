"""The firm's identity provider: its published keys, and the tokens that they sign."""

from typing import Any

import jwt

from storage.errors import Failure, Unavailable
from storage.process import Breaker, per_process
from storage.settings.integrations import integration_settings

# No HS*: with a shared-secret algorithm, the published key would sign tokens too.
ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"]
LEEWAY_SECONDS = 30
KEYS_SECONDS = 300
REASONS = {
    jwt.ExpiredSignatureError: "has expired",
    jwt.ImmatureSignatureError: "is not valid yet",
    jwt.InvalidIssuerError: "is from another issuer",
    jwt.InvalidAudienceError: "is for another audience",
    jwt.MissingRequiredClaimError: "lacks one of the claims exp, iss and aud",
}

_breaker = Breaker("jwks", lambda error: isinstance(error, jwt.PyJWKClientConnectionError))


class BadToken(Failure):
    """Its `code` finishes the sentence "The token ..."."""


@per_process
def _published() -> jwt.PyJWKClient:
    return jwt.PyJWKClient(integration_settings().jwt_jwks_url or "", lifespan=KEYS_SECONDS, timeout=5)


def _signing_key(token: str) -> jwt.PyJWK:
    try:
        with _breaker.guard():
            return _published().get_signing_key_from_jwt(token)
    except (jwt.PyJWKSetError, ValueError) as error:  # The provider answered, but not with a set of keys.
        raise Unavailable("jwks") from error


def verified_claims(token: str) -> dict[str, Any]:
    config = integration_settings()
    try:
        return jwt.decode(
            token,
            _signing_key(token),
            ALGORITHMS,
            options={"require": ["exp", "iss", "aud"]},
            issuer=config.jwt_issuer,
            audience=config.jwt_audience,
            leeway=LEEWAY_SECONDS,
        )
    except jwt.PyJWTError as error:
        raise BadToken(REASONS.get(type(error), "is malformed, or not signed by a published key")) from error
