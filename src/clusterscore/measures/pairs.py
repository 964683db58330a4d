"""Measures that count pairs of items. Python's integers keep them exact until the one division."""

from dataclasses import dataclass

import numpy as np

from clusterscore.measures.ratio import ratio
from clusterscore.table.summary import Histogram, Summary, Value, once


@dataclass(frozen=True, slots=True)
class Pairs:
    """How many pairs of items there are: TP, Q, P and M in the formulas."""

    in_both: Value
    in_cluster: Value
    in_class: Value
    total: Value


@once
def observed(table: Summary) -> Pairs:
    return among(table.cells, table.clusters, table.classes, table.items)


def among(
    cells: Histogram, clusters: Histogram, classes: Histogram, items: Histogram | None = None
) -> Pairs:
    """A group of size W holds (W² - Σ w²) / 2 pairs, where w is the size of each of its items."""
    n = classes.weight
    if items is not None:  # in units of the total, so that products neither overflow nor vanish
        alone = items.total(items.sizes**2)
        squares = [x.total(x.sizes**2) for x in (cells, clusters, classes)] + [n**2]
        return Pairs(*(np.maximum(x - alone, 0) / (2 * n**2) for x in squares))
    squares = [_sum_of_squares(x, n) for x in (cells, clusters, classes)] + [n**2]
    return Pairs(*((x - n) // 2 for x in squares))


def _sum_of_squares(groups: Histogram, n: Value) -> Value:
    if groups.table is not None:
        return groups.total(groups.sizes.astype(float) ** 2)
    sizes = groups.sizes if n < 3e9 else groups.sizes.astype(object)  # or the sum would pass 2^63
    return int(sizes @ sizes if groups.times is None else sizes @ (sizes * groups.times))


def expected(table: Summary) -> Pairs:
    """E[TP] = PQ/M. Every measure is a ratio, so all four are scaled by M to stay whole."""
    x = observed(table)
    return Pairs(
        x.in_class * x.in_cluster, x.in_cluster * x.total, x.in_class * x.total, x.total**2
    )


def without_one(table: Summary) -> Pairs:
    """For each cell, the pairs that are left when one of its items is taken out."""
    x = observed(table)
    a, b = table.details.margins
    return Pairs(
        float(x.in_both + 1) - table.cells.sizes,
        float(x.in_cluster + 1) - a,
        float(x.in_class + 1) - b,
        float(x.total + 1 - table.n),
    )


def rand(x: Pairs) -> Value:
    return ratio(x.total - x.in_class - x.in_cluster + 2 * x.in_both, x.total, 1.0)


def ari(x: Pairs) -> Value:
    """(TP - PQ/M) / ((P + Q)/2 - PQ/M), multiplied through by 2M."""
    tp = x.in_both
    q = x.in_cluster
    p = x.in_class
    m = x.total
    return ratio(2 * (tp * m - p * q), p * (m - q) + q * (m - p), 1.0)


def precision(x: Pairs) -> Value:
    return ratio(x.in_both, x.in_cluster, 1.0)


def recall(x: Pairs) -> Value:
    return ratio(x.in_both, x.in_class, 1.0)


def f1(x: Pairs) -> Value:
    return ratio(2 * x.in_both, x.in_class + x.in_cluster, 1.0)


def jaccard(x: Pairs) -> Value:
    return ratio(x.in_both, x.in_class + x.in_cluster - x.in_both, 1.0)


def fowlkes_mallows(x: Pairs) -> Value:
    return (precision(x) * recall(x)) ** 0.5
