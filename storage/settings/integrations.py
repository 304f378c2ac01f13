"""Settings for sign-in by JWT, for browsers, and for webhooks."""

import re
from functools import cache
from ipaddress import IPv4Network, IPv6Network
from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, field_validator
from pydantic_settings import NoDecode

from storage.settings import Section

T = TypeVar("T")


def _split(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _origin(value: str) -> str:
    origin = value.lower().removesuffix("/")
    if not re.fullmatch(r"[a-z][a-z0-9+.-]*://([a-z0-9._-]+|\[[0-9a-f:]+\])(:\d+)?", origin):
        raise ValueError("list each origin in full and without a path, as in https://app.example.com")
    return origin


Listed = Annotated[tuple[T, ...], NoDecode, BeforeValidator(_split)]


class IntegrationSettings(Section):
    jwt_jwks_url: str | None = None
    jwt_issuer: str | None = Field(None, max_length=150, validate_default=True)
    jwt_audience: str | None = Field(None, validate_default=True)
    jwt_subject_claim: str = "sub"
    # Names of our own, so that a claim meant for another system grants nothing here.
    jwt_kind_claim: str = "keepbook_kind"
    jwt_roles_claim: str = "keepbook_roles"
    jwt_default_kind: Literal["customer", "visitor", "staff"] | None = None

    cors_origins: Listed[Annotated[str, AfterValidator(_origin)]] = ()
    webhook_allowed_networks: Listed[IPv4Network | IPv6Network] = ()

    @field_validator("jwt_jwks_url")
    @classmethod
    def _keys_travel_safely(cls, url: str | None) -> str | None:
        if url and not re.match(r"https://|http://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?/", url):
            raise ValueError("must start with https://, or whoever is on the path could sign in as anyone")
        return url

    @field_validator("jwt_issuer", "jwt_audience")
    @classmethod
    def _set_together(cls, value: str | None, info: ValidationInfo) -> str | None:
        if "jwt_jwks_url" in info.data and bool(value) != bool(info.data["jwt_jwks_url"]):
            raise ValueError("set KEEPBOOK_JWT_JWKS_URL, KEEPBOOK_JWT_ISSUER and KEEPBOOK_JWT_AUDIENCE together")
        return value


@cache
def integration_settings() -> IntegrationSettings:
    return IntegrationSettings()
