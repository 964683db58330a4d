"""Intervals and paired errors, by the jackknife over cells. See docs/reference/methods.md."""

import math
from dataclasses import replace

import numpy as np

from clusterscore.measures import information
from clusterscore.measures.catalogue import (
    ADJUSTED_INFORMATION,
    BCUBED,
    INFORMATION,
    MEASURES,
    Measure,
)
from clusterscore.stats.interval import Interval
from clusterscore.table.labels import Floats, Ints
from clusterscore.table.summary import TINY, Summary, Value

MIN_ITEMS = 50
MAX_ITEMS = 10**13  # beyond it, the change from one item is lost to rounding
TOO_SPARSE = "the contingency table has too many small counts for its entropies to be estimated"

HAS_SIZES = "the weights are sizes, and a few large items can decide the score"


def normal_quantile(probability: float) -> float:
    from statistics import NormalDist

    return NormalDist().inv_cdf(probability)


def _share_in_groups_under(size: int, table: Summary) -> float:
    return max(table.classes.share_under(size), table.clusters.share_under(size))


def why_no_error(measure: Measure, table: Summary) -> str | None:
    """Why the jackknife says nothing about this score, if so."""
    if table.items:
        return HAS_SIZES
    if measure.family.without_one is None:
        return f"no valid method is known for {measure.name}"
    if not MIN_ITEMS <= table.n <= MAX_ITEMS:
        return f"there are too {'few' if table.n < MIN_ITEMS else 'many'} items"
    if _share_in_groups_under(TINY, table) > 0.5:
        return (
            "the calculation is unreliable when most items are in classes or clusters of under "
            f"{TINY} items"
        )
    return None


def left_out(measure: Measure, table: Summary) -> Floats:
    """For each cell, the score with one of its items left out."""
    assert measure.family.without_one
    return np.asarray(measure.function(measure.family.without_one(table)), float)


def _items(table: Summary) -> Ints:
    cells = table.cells
    return cells.sizes if cells.times is None else cells.sizes * cells.times


def error(measure: Measure, table: Summary) -> float | None:
    if table.trivial or why_no_error(measure, table):
        return None
    table = _with_cells_for(measure, table)
    return standard_error(left_out(measure, table), _items(table))


def _with_cells_for(measure: Measure, table: Summary) -> Summary:
    """B-cubed's jackknife needs to know which cells share a group."""
    if measure.family is BCUBED and table.details is not table.details.whole():
        return table.details.whole().summarise()
    return table


def standard_error(values: Floats, items: Ints) -> float:
    n = int(items.sum())
    deviations = values - values[0]  # so that equal values give exactly 0
    deviations -= (deviations * items).sum() / n
    return math.sqrt((n - 1) / n * float((deviations**2 * items).sum()))


def interval(measure: Measure, table: Summary, level: float) -> Interval | str:
    """An interval, or the reason why none has known coverage."""
    if reason := why_no_error(measure, table):
        return reason
    if measure.family is ADJUSTED_INFORMATION:  # in a population, chance adjusts nothing
        found = interval(MEASURES["nmi"], table, level)
        if isinstance(found, str):
            return found
        return replace(found, low=min(found.low, measure.score(table)))
    if table.trivial or measure.score(table) in (0, measure.high):
        return "the score is at the end of its range, where the sample shows no variation"
    table = _with_cells_for(measure, table)
    n = table.n
    k = table.clusters.count
    classes = table.classes.count
    centre = measure.score(table)
    values = left_out(measure, table)
    items = _items(table)
    # From 1e9 items, rounding error would swamp the bias.
    bias = (n - 1) / n * float(((values - centre) * items).sum()) if n < 1e9 else 0
    if measure.family is INFORMATION:
        if n < 2 * k * classes or _share_in_groups_under(3, table) > 0.01:
            return TOO_SPARSE
        doubt = abs(_with_unseen_cells(measure, table, 1)[0] - centre)
        centre, values = _with_unseen_cells(measure, table)
        if doubt > 4 * standard_error(values, items):
            return TOO_SPARSE
    z = normal_quantile((1 + level) / 2)
    half = z * standard_error(values, items)
    if not half:
        return "no item changes the score, so the sample shows no variation"
    high = math.log(min(k, classes)) if measure.name == "mi" else measure.high
    assert measure.family.expected
    chance = float(measure.function(measure.family.expected(table)))
    gap = measure.score(table) - chance
    room = high - chance if measure.higher_is_better else chance
    centre = centre - bias
    wider = half + room * z**2 / n
    if abs(gap) >= wider:
        return Interval(*_stretched(centre, half, measure.low, high), level)
    # Near chance a score varies as chi-squared over n, and the jackknife sees too little of that.
    # Least of all on the worse side of chance, so a score there also reaches as far on the other.
    mirrored = centre - 2 * gap if (gap < 0) == measure.higher_is_better else centre
    ends = min(centre, mirrored) - wider, max(centre, mirrored) + wider
    low, high = np.clip(ends, measure.low, high).tolist()
    return Interval(low, high, level)


def _stretched(centre: float, half: float, low: float, high: float) -> tuple[float, float]:
    """Near a bound a score spreads less on that side, so the interval is even in log or logit."""
    if not low + half / 4 < centre < high - half / 4:  # too near for that
        return max(low, min(centre, high) - half), min(high, max(centre, low) + half)
    if high == math.inf:
        return centre * math.exp(-half / centre), centre * math.exp(half / centre)
    odds = (centre - low) / (high - centre)
    factor = math.exp(half / (centre - low) + half / (high - centre))
    return high - (high - low) / (1 + odds / factor), high - (high - low) / (1 + odds * factor)


def _with_unseen_cells(
    measure: Measure, table: Summary, each: float | None = None
) -> tuple[float, Floats]:
    """The score and its leave-one-out values, allowing for cells that the sample missed.

    The jackknife cannot see them, and on a sparse table their entropy is the main bias. `each`
    fixes the entropy that a cell of one item stands for, to show how much that estimate matters.
    """
    counts = table.cells.sizes
    a, b = table.details.margins
    once = (counts == 1) & (a > 1) & (b > 1)
    twice = counts == 2
    empty = table.clusters.count * table.classes.count - table.cells.count

    def score(h: information.Entropies, ones: Value, twos: Value) -> Value:
        # The rate of a rare cell, after Good (1953); it cannot be spread thinner than the table.
        rate = np.maximum((2 * twos + 1) / (ones + 1), ones / (ones + empty + 1.0))
        extra = ones * (each or _missed_entropy(rate)) / table.n
        return measure.function(replace(h, mixing=h.mixing + extra, splitting=h.splitting + extra))

    ones = table.cells.total(once)
    twos = table.cells.total(twice)
    left = information.without_one(table)
    values = score(left, ones - once + twice, twos - twice + (counts == 3))
    return float(score(information.observed(table), ones, twos)), values


def _missed_entropy(rate: Value) -> Value:
    """The jackknife's bias in x ln x, for x ~ Poisson(rate), over the chance that x is 1."""
    rate, x = np.minimum(rate, 2), np.arange(1, 16)  # cells of one item say little beyond 2
    terms = (information.growth(x) - 1) * x / x.cumprod()
    return np.polyval(terms[::-1], rate) - np.exp(rate) * np.log(rate)
