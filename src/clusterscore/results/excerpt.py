"""A table cut down to what a picture can hold: the groups that matter, and the rest folded."""

from dataclasses import dataclass

import numpy as np

from clusterscore.results.records import largest_first, majority_cells, most_mixed
from clusterscore.table.counted import Table
from clusterscore.table.labels import Ints


@dataclass(frozen=True)
class Excerpt:
    """`counts` has a row for each class and a column for each cluster, and one more of each for
    all the others. A good clustering is a diagonal.
    """

    classes: Ints
    clusters: Ints
    counts: Ints


def excerpt(table: Table, most_classes: int, most_clusters: int) -> Excerpt:
    """The largest and the most mixed clusters, the classes that lead them, then large ones."""
    largest = largest_first(table.clusters.sizes, most_clusters)
    mixed = most_mixed(table, most_clusters // 2)
    mixed = mixed[table.counts[majority_cells(table)[mixed]] < table.clusters.sizes[mixed]]
    clusters = np.sort(_first_distinct(mixed, largest, most_clusters))
    clusters = clusters[largest_first(table.clusters.sizes[clusters])]
    if table.clusters.copies is not None:
        clusters = clusters[table.clusters.copies[clusters] == 1]
    leaders = table.classes.of_cell[majority_cells(table)[clusters]]
    large = largest_first(table.classes.sizes, most_classes)
    classes = _first_distinct(leaders, large, most_classes)
    row = np.full(len(table.classes.sizes), len(classes))
    row[classes] = np.arange(len(classes))
    clusters = clusters[np.argsort(row[leaders], kind="stable")]
    column = np.full(len(table.clusters.sizes), len(clusters))
    column[clusters] = np.arange(len(clusters))
    counts = np.zeros((len(classes) + 1, len(clusters) + 1), np.int64)
    np.add.at(counts, (row[table.classes.of_cell], column[table.clusters.of_cell]), table.items)
    return Excerpt(classes, clusters, counts)


def _first_distinct(first: Ints, then: Ints, most: int) -> Ints:
    return np.array(list(dict.fromkeys([*first.tolist(), *then.tolist()]))[:most])
