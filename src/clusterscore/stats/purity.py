"""A confidence interval for purity, whose lower limit allows for majorities won by luck."""

from clusterscore.measures.catalogue import Measure
from clusterscore.stats import binomial
from clusterscore.stats.interval import Interval
from clusterscore.table.summary import Summary

NAMES = ("purity", "inverse_purity")


def interval(measure: Measure, table: Summary, level: float) -> Interval:
    share = measure.score(table)
    lucky = table.details.total_luck(of_clusters=measure.name == "purity") / table.n
    return Interval(
        binomial.low(share - lucky, table.n, level), binomial.high(share, table.n, level), level
    )
