"""Purity and its relatives: each group is credited with its best cell."""

from collections.abc import Sequence

import numpy as np

from clusterscore import progress
from clusterscore.chance.purity import expected_misplaced, expected_misplaced_of_each
from clusterscore.table.summary import Summary, Value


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


def misplaced_by_chance(table: Summary) -> float:
    if misplaced_by_chance not in table.memo:
        find_chances_together([table])
    share: float = table.memo[misplaced_by_chance]
    return share


def find_chances_together(tables: Sequence[Summary]) -> None:
    """Tables whose classes have the same sizes share nearly all of the work."""
    alike: dict[bytes, list[Summary]] = {}
    for table in tables:
        if not table.items and misplaced_by_chance not in table.memo:
            alike.setdefault(np.concatenate(table.classes.profile).tobytes(), []).append(table)
    for group in progress.track(alike.values(), "Scoring"):
        shares = expected_misplaced_of_each(
            [x.clusters.profile for x in group], group[0].classes.profile
        )
        for table, share in zip(group, shares, strict=True):
            table.memo[misplaced_by_chance] = share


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
