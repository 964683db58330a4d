"""A confidence interval, and what it allows for."""

from dataclasses import dataclass

from clusterscore.errors import number

LEVEL = 0.05  # how often one of some equal candidates may be called worse


@dataclass(frozen=True, slots=True)
class Interval:
    """A confidence interval. `covers` says in a sentence what it allows for."""

    low: float
    high: float
    level: float
    covers: str = "It allows for the sampling of items, but not for random seeds or refits."


def limits(interval: Interval | None) -> str:
    return f"{number(interval.low)} to {number(interval.high)}" if interval else ""
