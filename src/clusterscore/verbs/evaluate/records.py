"""What happened to each cluster and each class. Ties go to the label that is first in order."""

from dataclasses import dataclass

import numpy as np

from clusterscore.measures.information import log_ratio
from clusterscore.table import worst
from clusterscore.table.labels import Array, Label
from clusterscore.table.scored import Scored
from clusterscore.table.tally import sum_by

MAX_NAMELESS = 100_000  # singletons made from noise that get a record each


@dataclass(frozen=True, slots=True)
class Cluster:
    """One cluster of a report.

    Attributes:
        label: Its label, or None if it is made of unassigned items.
        size: Its number of items, or their total size.
        majority: Its most common class.
        purity: The share of the cluster that is of that class.
        misplaced: How much of the cluster is of other classes.
        entropy: The entropy of its classes, in nats.
        recall: The share of its most common class that it holds, counting dropped rows too.
    """

    label: Label
    size: float
    majority: Label
    purity: float
    misplaced: float
    entropy: float
    recall: float


@dataclass(frozen=True, slots=True)
class Class:
    """One class of a report.

    Attributes:
        label: Its label.
        size: Its number of items, or their total size.
        main_cluster: The cluster that holds most of it.
        recall: The share of the class that is in its main cluster.
        spans: The number of clusters that hold any of it.
        leads: The number of clusters in which it is the most common class.
        precision: The share of its main cluster that is of this class.
        f1: Its F1 score with the cluster that fits it best.
    """

    label: Label
    size: float
    main_cluster: Label
    recall: float
    spans: int
    leads: int
    precision: float
    f1: float


def cluster_columns(table: Scored) -> list[Array]:
    """The fields of `Cluster`, most misplaced first."""
    clusters = table.clusters
    size = table.clusters.sizes
    led = table.majorities
    terms = table.amounts * log_ratio(table.margins[0], table.amounts)
    entropy = np.bincount(clusters.of_cell, terms) / size
    leaders = table.classes.of_cell[table.majority_cells]
    whole = table.classes.sizes + (0 if table.dropped is None else table.dropped)
    majority = table.classes.labels[leaders]
    recall = led / whole[leaders]
    which = worst.order(table, "mixed")
    if table.copies is not None and table.copies.sum() - len(table.copies) <= MAX_NAMELESS:
        which = which.repeat(table.copies[which])
    columns = clusters.labels, size, majority, led / size, size - led, entropy, recall
    return [column[which] for column in columns]


def class_columns(table: Scored) -> list[Array]:
    """The fields of `Class`, most outside its main cluster first."""
    classes = table.classes
    size = table.classes.sizes
    held = table.main_parts
    main = table.clusters.of_cell[table.main_cells]
    spans = sum_by(classes.of_cell, table.cell_copies, len(classes))
    spread = table.clusters.labels[main], held / size, spans, table.clusters_led
    columns = classes.labels, size, *spread, held / table.clusters.sizes[main], table.best_f1[1]
    which = worst.order(table, "split")
    return [column[which] for column in columns]
