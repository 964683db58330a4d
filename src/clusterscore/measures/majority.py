"""Purity and its relatives: each group is credited with its best cell."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from clusterscore import progress
from clusterscore.chance.purity import expected_misplaced, expected_misplaced_of_each
from clusterscore.table.summary import Histogram, Profile, Summary, Value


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


def misplaced_by_chance(table: Summary) -> Value:
    if misplaced_by_chance not in table.memo:
        find_chances_together([table])
    return table.memo[misplaced_by_chance]


def find_chances_together(tables: Sequence[Summary]) -> None:
    """Tables whose classes have the same sizes share nearly all of the work, also within stacks."""
    tables = [x for x in tables if not x.items and misplaced_by_chance not in x.memo]
    classes = [_profiles(table.classes) for table in tables]
    every_classes = list(chain(*classes))
    every_clusters = list(chain(*(_profiles(table.clusters) for table in tables)))
    alike: dict[bytes, list[int]] = {}
    for i, profile in enumerate(every_classes):
        alike.setdefault(np.concatenate(profile).tobytes(), []).append(i)
    shares = np.zeros(len(every_classes))
    for group in progress.track(alike.values(), "Scoring"):
        clusterings = [every_clusters[i] for i in group]
        shares[group] = expected_misplaced_of_each(clusterings, every_classes[group[0]])
    ends = np.cumsum([len(own) for own in classes], dtype=int)
    for table, own in zip(tables, np.split(shares, ends), strict=False):
        table.memo[misplaced_by_chance] = float(own[0]) if table.classes.table is None else own


def _profiles(groups: Histogram) -> list[Profile]:
    return [groups.profile] if groups.table is None else groups.profiles()


def chance_purity(table: Summary) -> float:
    return max(1 - float(misplaced_by_chance(table)), floor(table))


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
