"""Purity and its relatives: each group is credited with its best cell."""

from clusterscore.chance.purity import expected_misplaced
from clusterscore.measures.ratio import ratio
from clusterscore.table.counted import Groups, Table, once, stable_sum


def _in_majority(groups: Groups, table: Table) -> int:
    return groups.total(groups.largest(table.counts))


def purity(table: Table) -> float:
    return _in_majority(table.clusters, table) / table.n


def inverse_purity(table: Table) -> float:
    return _in_majority(table.classes, table) / table.n


def floor(table: Table) -> float:
    """The purity of a single cluster, below which no clustering falls."""
    return int(table.classes.sizes.max()) / table.n


@once
def _misplaced_by_chance(table: Table) -> float:
    return expected_misplaced(table.clusters.profile, table.classes.profile)


def chance_purity(table: Table) -> float:
    return max(1 - _misplaced_by_chance(table), floor(table))


def chance_inverse_purity(table: Table) -> float:
    return 1 - expected_misplaced(table.classes.profile, table.clusters.profile)


def adjusted_purity(table: Table) -> float:
    """(purity - chance) / (1 - chance), from the shares misplaced, which may both be tiny."""
    if table.trivial:
        return 0.0
    misplaced = (table.n - _in_majority(table.clusters, table)) / table.n
    return float(1 - ratio(misplaced, _misplaced_by_chance(table), 1.0))


def best_match_f1(table: Table) -> float:
    a, b = table.margins
    best = table.classes.largest(2 * table.counts / (a + b))
    return stable_sum(table.classes.sizes * best) / table.n
