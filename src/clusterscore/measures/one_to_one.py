"""Measures that pair each cluster with at most one class, in the best way there is."""

import numpy as np

from clusterscore.measures.assignment import Assignment
from clusterscore.measures.ratio import ratio
from clusterscore.table.labels import Array
from clusterscore.table.summary import Histogram, Summary, once, stable_sum


@once
def by_amount(table: Summary) -> Assignment:
    cells = table.details.whole()
    return Assignment(cells, cells.amounts.astype(float))


@once
def by_share_of_class(table: Summary) -> Assignment:
    cells = table.details.whole()
    return Assignment(cells, cells.amounts / cells.margins[1])


@once
def by_share_of_larger(table: Summary) -> Assignment:
    cells = table.details.whole()
    return Assignment(cells, cells.amounts / np.maximum(*cells.margins))


def matched_accuracy(table: Summary) -> float:
    return float(by_amount(table).total / table.cells.weight)


def nca(table: Summary) -> float:
    best = by_share_of_class(table).total
    classes = table.classes.count
    return float(ratio(best - 1, classes - 1, best))


def pair_sets_index(table: Summary) -> float:
    best = by_share_of_larger(table).total
    fewer, more = sorted((table.clusters.count, table.classes.count))

    def downwards(groups: Histogram) -> Array:
        sizes, counts = groups.profile
        return sizes.repeat(np.minimum(counts, fewer))[::-1][:fewer]

    shared = np.minimum(downwards(table.clusters), downwards(table.classes))
    chance = stable_sum(shared / table.cells.weight)
    return float(max(0.0, ratio(best - chance, more - chance, 1.0)))
