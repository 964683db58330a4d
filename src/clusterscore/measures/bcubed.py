"""B-cubed: each item's own precision and recall, averaged over the items."""

from dataclasses import dataclass

import numpy as np

from clusterscore.measures import pairs
from clusterscore.measures.ratio import Value
from clusterscore.table.counted import Groups, Table, once
from clusterscore.table.labels import Floats


@dataclass(frozen=True, slots=True)
class Means:
    precision: Value
    recall: Value


@once
def observed(table: Table) -> Means:
    return Means(*(table.mean(table.counts / sizes) for sizes in table.margins))


def expected(table: Table) -> Means:
    """An item always counts itself, and each other member of its group with a fixed probability."""
    x = pairs.observed(table)
    same_class, same_cluster = x.in_class / x.total, x.in_cluster / x.total
    return Means(
        same_class + (1 - same_class) * table.clusters.count / table.n,
        same_cluster + (1 - same_cluster) * table.classes.count / table.n,
    )


def without_one(table: Table) -> Means:
    """For each cell, the means when one of its items is taken out."""

    def side(groups: Groups, items: Floats, mean: float) -> Floats:
        squares = np.bincount(groups.of_cell, items * table.counts)[groups.of_cell]
        size = groups.sizes[groups.of_cell]
        change = (squares - 2 * table.counts + 1) / (size - 1).clip(1) - squares / size
        result: Floats = (table.n * mean + change) / (table.n - 1)
        return result

    x = observed(table)
    return Means(
        side(table.clusters, table.counts.astype(float), x.precision),
        side(table.classes, table.items.astype(float), x.recall),
    )


def precision(x: Means) -> Value:
    return x.precision


def recall(x: Means) -> Value:
    return x.recall


def f1(x: Means) -> Value:
    return 2 * x.precision * x.recall / (x.precision + x.recall)
