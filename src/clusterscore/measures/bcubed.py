"""B-cubed: each item's own precision and recall, averaged over the items."""

from dataclasses import dataclass

import numpy as np

from clusterscore.measures import pairs
from clusterscore.measures.ratio import ratio
from clusterscore.table.groups import Groups
from clusterscore.table.labels import Floats, Ints
from clusterscore.table.summary import Summary, Value, once


@dataclass(frozen=True, slots=True)
class Means:
    precision: Value
    recall: Value


@once
def observed(table: Summary) -> Means:
    return Means(*(table.mean(table.cells.sizes / sizes) for sizes in table.details.margins))


def expected(table: Summary) -> Means:
    """An item always counts itself, and each other member of its group with a fixed probability."""
    x = pairs.observed(table)
    same_class = x.in_class / x.total
    same_cluster = x.in_cluster / x.total
    return Means(
        same_class + (1 - same_class) * table.clusters.count / table.n,
        same_cluster + (1 - same_cluster) * table.classes.count / table.n,
    )


def without_one(table: Summary) -> Means:
    """For each cell, the means when one of its items is taken out."""

    cells = table.details.whole()
    x = observed(table)

    def side(groups: Groups, copies: Ints | int, mean: float) -> Floats:
        squares = np.bincount(groups.of_cell, copies * cells.amounts.astype(float) ** 2)
        squares = squares[groups.of_cell]
        size = groups.sizes[groups.of_cell]
        change = (squares - 2 * cells.amounts + 1) / (size - 1).clip(1) - squares / size
        result: Floats = (table.n * mean + change) / (table.n - 1)
        return result

    return Means(
        side(cells.clusters, 1, x.precision), side(cells.classes, cells.cell_copies, x.recall)
    )


def precision(x: Means) -> Value:
    return x.precision


def recall(x: Means) -> Value:
    return x.recall


def f1(x: Means) -> Value:
    return ratio(2 * x.precision * x.recall, x.precision + x.recall, 0.0)
