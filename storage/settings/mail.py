"""Settings for taking mail in and sending notifications."""

from functools import cache
from typing import Annotated, Literal

from pydantic import Field, FilePath, PositiveFloat, PositiveInt, SecretStr, field_validator
from pydantic_settings import NoDecode, SettingsConfigDict

from storage.settings import Section

Security = Literal["tls", "starttls"]  # Both check the certificate. Nothing is sent in the clear.
Port = Annotated[int, Field(ge=1, le=65535)]

ADDRESS = r"[A-Za-z0-9_%+'-]+(?:\.[A-Za-z0-9_%+'-]+)*@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*"


class MailSettings(Section):
    mail_enabled: bool = False
    mail_operator: str | None = None
    mail_ca_file: FilePath | None = None
    mail_poll_seconds: PositiveFloat = 30
    mail_timeout_seconds: PositiveFloat = 30

    imap_enabled: bool = False
    imap_host: str | None = None
    imap_port: Port | None = None
    imap_security: Security = "tls"
    imap_user: str | None = None
    imap_password: SecretStr | None = None
    imap_folders: Annotated[tuple[str, ...], NoDecode] = ("INBOX",)

    risk_alert_recipient: str | None = Field(None, pattern=f"^{ADDRESS}$")

    @field_validator("imap_folders", mode="before")
    @classmethod
    def _listed(cls, value: object) -> object:
        return [name.strip() for name in value.split(",") if name.strip()] if isinstance(value, str) else value


class Account(Section):
    """A sender account."""

    model_config = SettingsConfigDict(env_prefix="KEEPBOOK_SMTP_")

    host: str | None = None
    port: Port | None = None
    security: Security = "tls"
    user: str | None = None
    password: SecretStr = SecretStr("")
    sender: str | None = Field(None, pattern=f"^{ADDRESS}$")
    hourly_cap: PositiveInt = 100


class FallbackAccount(Account):
    model_config = SettingsConfigDict(env_prefix="KEEPBOOK_SMTP_FALLBACK_")


@cache
def mail_settings() -> MailSettings:
    return MailSettings()


@cache
def sender_accounts() -> dict[str, Account]:
    """The accounts that are set, in the order in which they are used."""
    accounts = {"primary": Account(), "fallback": FallbackAccount()}
    return {name: account for name, account in accounts.items() if account.host}
