"""What happened to each cluster and each class. Ties go to the label that is first in order."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from clusterscore.measures.information import log_ratio
from clusterscore.table.counted import Table, once
from clusterscore.table.labels import Array, Ints, Label
from clusterscore.table.tally import sum_by

MAX_NAMELESS = 100_000  # singletons made from noise that get a record each


@dataclass(frozen=True, slots=True)
class Cluster:
    label: Label  # None for the unassigned rows
    size: int
    majority: Label
    purity: float
    misplaced: int
    entropy: float


@dataclass(frozen=True, slots=True)
class Class:
    label: Label
    size: int
    main_cluster: Label
    recall: float  # the share of the class that is in its main cluster
    spans: int  # clusters that hold any of it
    leads: int  # clusters in which it is the majority


@once
def majority_cells(table: Table) -> Ints:
    return table.clusters.first_largest(table.counts)


@once
def main_cells(table: Table) -> Ints:
    return table.classes.first_largest(table.counts)


def clusters_led(table: Table) -> Ints:
    leaders, copies = table.classes.of_cell[majority_cells(table)], table.clusters.copies
    return np.bincount(leaders, copies, table.classes.count).astype(np.int64)


def largest_first(values: Array, top: int | None = None) -> Ints:
    """The places of the `top` largest values; equal ones stay in order."""
    places = np.arange(len(values))
    if top is not None and 0 < top < len(values):
        places = places[values >= np.partition(values, -top)[-top]]
    return places[np.argsort(-values[places], kind="stable")][:top]


def most_mixed(table: Table, top: int | None = None) -> Ints:
    return largest_first(table.clusters.sizes - table.counts[majority_cells(table)], top)


def most_split(table: Table, top: int | None = None) -> Ints:
    return largest_first(table.classes.sizes - table.counts[main_cells(table)], top)


def largest_classes(table: Table, cluster: int, top: int) -> list[tuple[Label, int]]:
    """A cluster's `top` classes, with their counts in it."""
    cells = np.arange(*np.searchsorted(table.clusters.of_cell, [cluster, cluster + 1]))
    cells = cells[largest_first(table.counts[cells], top)]
    labels = table.classes.labels[table.classes.of_cell[cells]]
    return list(zip(labels.tolist(), table.counts[cells].tolist(), strict=True))


def cluster_columns(table: Table, which: Ints) -> list[list[Any]]:
    """The fields of `Cluster` for some clusters."""
    clusters, best = table.clusters, majority_cells(table)[which]
    size, led = clusters.sizes[which], table.counts[best]
    cells = np.flatnonzero(np.isin(clusters.of_cell, which, kind="table"))
    counts, owner = table.counts[cells], clusters.of_cell[cells]
    terms = counts * log_ratio(clusters.sizes[owner], counts)
    entropy = np.bincount(owner, terms, len(clusters.sizes))[which] / size
    majority = table.classes.labels[table.classes.of_cell[best]]
    columns = clusters.labels[which], size, majority, led / size, size - led, entropy
    return [column.tolist() for column in columns]


def class_columns(table: Table, which: Ints) -> list[list[Any]]:
    """The fields of `Class` for some classes."""
    classes, best = table.classes, main_cells(table)[which]
    size, main = classes.sizes[which], table.clusters.labels[table.clusters.of_cell[best]]
    spans = sum_by(classes.of_cell, table.items // table.counts, classes.count)[which]
    recall = table.counts[best] / size
    columns = classes.labels[which], size, main, recall, spans, clusters_led(table)[which]
    return [column.tolist() for column in columns]


def clusters(table: Table, which: Ints) -> list[Cluster]:
    return list(map(Cluster, *cluster_columns(table, which)))


def classes(table: Table, which: Ints) -> list[Class]:
    return list(map(Class, *class_columns(table, which)))


def every_cluster(table: Table) -> Ints:
    """Most mixed first. Singletons made from noise are listed one by one, unless they are many."""
    which, copies = most_mixed(table), table.clusters.copies
    if copies is None or table.clusters.count - len(copies) > MAX_NAMELESS:
        return which
    return np.repeat(which, copies[which])


def as_dicts(record: type, columns: list[list[Any]]) -> list[dict[str, Any]]:
    names = tuple(record.__annotations__)
    return [dict(zip(names, row, strict=False)) for row in zip(*columns, strict=True)]
