"""The `schedule:` section."""

from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import field_validator, model_validator

from itemlint.config.base import Section


class ScheduleConfig(Section):
    """When `itemlint serve` runs the audit. A bare string is taken as `cron`."""

    cron: str = "0 2 * * *"
    """Minute, hour, day, month and weekday."""
    timezone: str = "UTC"
    """An IANA name, such as `Europe/Berlin`."""

    @model_validator(mode="before")
    @classmethod
    def _from_cron(cls, given: Any) -> Any:
        return {"cron": given} if isinstance(given, str) else given

    @field_validator("timezone")
    @classmethod
    def _known_timezone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError(f"'{name}' is no time zone; use an IANA name such as Europe/Berlin") from None
        return name
