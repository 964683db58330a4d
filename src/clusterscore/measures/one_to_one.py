"""Measures that pair each cluster with at most one class, in the best way there is."""

import numpy as np

from clusterscore.measures.assignment import Assignment
from clusterscore.measures.ratio import ratio
from clusterscore.table.counted import Groups, Table, once, stable_sum
from clusterscore.table.labels import Ints


@once
def by_count(table: Table) -> Assignment:
    return Assignment(table, table.counts.astype(float))


@once
def by_share_of_class(table: Table) -> Assignment:
    return Assignment(table, table.counts / table.margins[1])


@once
def by_share_of_larger(table: Table) -> Assignment:
    return Assignment(table, table.counts / np.maximum(*table.margins))


def matched_accuracy(table: Table) -> float:
    return int(table.counts[by_count(table).cells].sum()) / table.n


def nca(table: Table) -> float:
    best, classes = by_share_of_class(table).total, table.classes.count
    return float(ratio(best - 1, classes - 1, best))


def pair_sets_index(table: Table) -> float:
    fewer, more = sorted((table.clusters.count, table.classes.count))

    def downwards(groups: Groups) -> Ints:  # the entries that stand for many groups are singletons
        return np.append(np.sort(groups.sizes)[::-1], np.ones(fewer, np.int64))[:fewer]

    chance = stable_sum(np.minimum(downwards(table.clusters), downwards(table.classes)) / table.n)
    return float(max(0.0, ratio(by_share_of_larger(table).total - chance, more - chance, 1.0)))
