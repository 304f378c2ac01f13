"""Settings of hosted agents and the step log."""

from functools import cache

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from storage.settings import Section


class AgentSettings(Section):
    agent_modules: str = ""  # Importable names, separated by commas.
    agent_max_steps: PositiveInt = 16
    agent_max_seconds: PositiveFloat = 180

    agent_patience_seconds: NonNegativeFloat = 300
    circuit_share: float = Field(0.4, gt=0, le=1)
    circuit_min_steps: PositiveInt = 10
    circuit_open_seconds: PositiveFloat = 60

    analyst_mysql_url: str | None = Field(None, repr=False)
    analyst_max_rows: PositiveInt = 200
    analyst_max_seconds: PositiveFloat = 5


@cache
def agent_settings() -> AgentSettings:
    return AgentSettings()
