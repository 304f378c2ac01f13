from functools import cache

from pydantic import Field

from storage.settings import Section


class BusinessSettings(Section):
    assessment_days: int = Field(365, ge=1, le=36_500)


@cache
def business_settings() -> BusinessSettings:
    return BusinessSettings()
