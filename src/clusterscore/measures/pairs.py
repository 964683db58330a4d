"""Measures that count pairs of items. Python's integers keep them exact until the one division."""

from dataclasses import dataclass

from clusterscore.measures.ratio import Value, ratio
from clusterscore.table.counted import Table, once
from clusterscore.table.labels import Ints


@dataclass(frozen=True, slots=True)
class Pairs:
    """How many pairs of items there are: TP, Q, P and M in the formulas."""

    in_both: Value
    in_cluster: Value
    in_class: Value
    total: Value


@once
def observed(table: Table) -> Pairs:
    def pairs(sizes: Ints) -> int:
        exact = sizes if table.n < 3e9 else sizes.astype(object)  # or the sum would pass 2^63
        return int(exact @ (exact - 1)) // 2

    return Pairs(
        pairs(table.counts),
        pairs(table.clusters.sizes),
        pairs(table.classes.sizes),
        table.n * (table.n - 1) // 2,
    )


def expected(table: Table) -> Pairs:
    """E[TP] = PQ/M. Every measure is a ratio, so all four are scaled by M to stay whole."""
    x = observed(table)
    return Pairs(
        x.in_class * x.in_cluster, x.in_cluster * x.total, x.in_class * x.total, x.total**2
    )


def without_one(table: Table) -> Pairs:
    """For each cell, the pairs that are left when one of its items is taken out."""
    x, (a, b) = observed(table), table.margins
    return Pairs(
        float(x.in_both + 1) - table.counts,
        float(x.in_cluster + 1) - a,
        float(x.in_class + 1) - b,
        float(x.total + 1 - table.n),
    )


def rand(x: Pairs) -> Value:
    return ratio(x.total - x.in_class - x.in_cluster + 2 * x.in_both, x.total, 1.0)


def ari(x: Pairs) -> Value:
    """(TP - PQ/M) / ((P + Q)/2 - PQ/M), multiplied through by 2M."""
    tp, q, p, m = x.in_both, x.in_cluster, x.in_class, x.total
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
