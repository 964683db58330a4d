"""Intervals and paired errors, by the jackknife over cells. docs/choosing.md has their coverage."""

import math
from dataclasses import dataclass

import numpy as np

from clusterscore.errors import InputError, option
from clusterscore.measures.catalogue import ADJUSTED_INFORMATION, INFORMATION, MEASURES, Measure
from clusterscore.table.core import Groups, Table
from clusterscore.table.labels import Floats, Ints

MIN_ITEMS = 50
MAX_ITEMS = 10**13  # beyond it, the change from one item is lost to rounding
TINY = 10  # items in a group


@dataclass(frozen=True, slots=True)
class Interval:
    low: float
    high: float
    level: float


def normal_quantile(probability: float) -> float:
    from statistics import NormalDist

    return NormalDist().inv_cdf(probability)


def _tiny_share(groups: Groups, n: int) -> float:
    sizes, counts = groups.profile
    return int((sizes * counts)[sizes < TINY].sum()) / n


def no_error(measure: Measure, table: Table) -> str | None:
    """Why the jackknife says nothing about this score, if so."""
    if measure.family.without_one is None:
        return f"{measure.name} takes a maximum, which the jackknife cannot follow"
    if not MIN_ITEMS <= table.n <= MAX_ITEMS:
        return f"there are too {'few' if table.n < MIN_ITEMS else 'many'} items"
    if max(_tiny_share(groups, table.n) for groups in (table.classes, table.clusters)) > 0.5:
        return "most items are in tiny groups, so more items would make new groups"
    return None


def no_interval(measure: Measure, table: Table) -> str | None:
    """Why no interval of known coverage exists, if so."""
    if reason := no_error(measure, table):
        return reason
    if table.trivial or measure.score(table) in (0, measure.high):
        return "the score is at its limit, where the sample shows no spread"
    return None


def left_out(measure: Measure, table: Table) -> Floats:
    """For each cell, the score with one of its items left out."""
    assert measure.family.without_one
    return np.asarray(measure.function(measure.family.without_one(table)), float)


def standard_error(values: Floats, items: Ints) -> float:
    n = int(items.sum())
    deviations = values - values[0]  # so that equal values give exactly 0
    deviations -= (deviations * items).sum() / n
    return math.sqrt((n - 1) / n * float((deviations**2 * items).sum()))


def interval(measure: Measure, table: Table, level: float) -> Interval | None:
    if not 0 < level < 1:
        raise InputError(f"{option('level', level)} must lie between 0 and 1, as 0.95 does.")
    if no_interval(measure, table):
        return None
    return None
