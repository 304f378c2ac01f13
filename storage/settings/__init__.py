"""Settings, read once from `KEEPBOOK_*` environment variables."""

from functools import cache
from pathlib import Path
from zoneinfo import ZoneInfo

from platformdirs import user_cache_path
from pydantic import Field, FilePath, PositiveFloat, PositiveInt, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict


class Section(BaseSettings):
    """The base of every group of settings."""

    model_config = SettingsConfigDict(
        env_prefix="KEEPBOOK_", env_ignore_empty=True, frozen=True, hide_input_in_errors=True
    )


class Settings(Section):
    mysql_url: str | None = Field(None, repr=False)
    redis_url: str | None = Field(None, repr=False)
    milvus_url: str | None = None
    milvus_token: SecretStr = SecretStr("")
    neo4j_url: str | None = Field(None, repr=False)
    admin_key: SecretStr | None = Field(None, min_length=24)
    flower_login: SecretStr | None = None

    cache_dir: Path = Field(default_factory=lambda: user_cache_path("keepbook"))
    embedding_model: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    embedding_url: str | None = None
    embedding_key: SecretStr = SecretStr("none")
    llm_model: str | None = None
    llm_url: str = "https://api.openai.com/v1"
    llm_key: SecretStr = SecretStr("none")
    llm_timeout_seconds: PositiveFloat = 60

    vocabulary: FilePath | None = None
    timezone: ZoneInfo = ZoneInfo("Asia/Shanghai")
    message_search: bool = True
    messages_searched: PositiveInt = 50_000
    message_cache_mb: int = Field(256, ge=0)
    lease_seconds: PositiveFloat = 60
    public_requests_a_minute: PositiveInt = 1200
    staff_requests_a_minute: PositiveInt = 12_000
    application_requests_a_minute: PositiveInt | None = None
    retention_days: PositiveInt = 7

    def configured(self, store: str) -> bool:
        return getattr(self, f"{store}_url") is not None


@cache
def settings() -> Settings:
    return Settings()
