"""The `statistics:` section."""

from pydantic import Field

from itemlint.config.base import Section


class StatisticsConfig(Section):
    min_coverage: float = Field(default=0.9, ge=0, le=1)
    """A model that answered less than this share of what the typical model answered is not ranked."""
    resamples: int = Field(default=5000, ge=100)
    """Random draws behind each p-value of the shift test."""
    margin_points: float = Field(default=5, ge=0, le=100)
    """The lead, in points of accuracy out of 100, that makes a winner in the fix ladder. Less is a tie."""
