"""A confidence interval, and what it allows for."""

from dataclasses import dataclass

from clusterscore.errors import number

LEVEL = 0.05  # the chance of calling any of several equally good candidates worse
OF_ITEMS = "It allows for the sampling of items, but not for random seeds or refits."


@dataclass(frozen=True, slots=True)
class Interval:
    """A confidence interval. `covers` says in a sentence what it allows for."""

    low: float
    high: float
    level: float
    covers: str = OF_ITEMS


def limits(interval: Interval | None) -> str:
    return f"{number(interval.low)} to {number(interval.high)}" if interval else ""
