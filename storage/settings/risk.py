from functools import cache

from pydantic import Field, PositiveInt

from storage.settings import Section


class RiskSettings(Section):
    risk_scan_minutes: PositiveInt = 10
    risk_concentration: float = Field(0.5, gt=0, le=1)


@cache
def risk_settings() -> RiskSettings:
    return RiskSettings()
