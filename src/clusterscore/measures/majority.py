"""Purity and its relatives: each group is credited with its best cell."""

import numpy as np

from clusterscore.chance.purity import expected_misplaced
from clusterscore.table.summary import Summary, Value, once


def purity(table: Summary) -> Value:
    return table.clusters.total(table.details.majorities) / table.clusters.weight


def misplaced(table: Summary) -> Value:
    """1 - purity, which keeps its digits when it is tiny."""
    clusters = table.clusters
    return clusters.total(clusters.sizes - table.details.majorities) / clusters.weight


def inverse_purity(table: Summary) -> Value:
    return table.classes.total(table.details.main_parts) / table.classes.weight


def floor(table: Summary) -> float:
    """The purity of a single cluster, below which no clustering falls."""
    return float(table.classes.sizes.max() / table.classes.weight)


@once
def misplaced_by_chance(table: Summary) -> float:
    return expected_misplaced(table.clusters.profile, table.classes.profile)


def chance_purity(table: Summary) -> float:
    return max(1 - misplaced_by_chance(table), floor(table))


def chance_inverse_purity(table: Summary) -> float:
    return 1 - expected_misplaced(table.classes.profile, table.clusters.profile)


def best_match_f1(table: Summary) -> Value:
    classes, f1 = table.details.best_f1
    return classes.total(classes.sizes * f1) / classes.weight


def macro_f1(table: Summary) -> Value:
    classes, f1 = table.details.best_f1
    return classes.total(f1) / classes.count


def element_centric(table: Summary) -> Value:
    return table.mean(table.cells.sizes / np.maximum(*table.details.margins))
