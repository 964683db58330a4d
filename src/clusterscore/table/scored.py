"""The table that is scored: what is left of a counted one after the row rules."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from clusterscore.table import luck
from clusterscore.table.groups import Groups, both_sides
from clusterscore.table.labels import Array, Coded, Floats, Ints
from clusterscore.table.summary import Histogram, Summary, stable_sum
from clusterscore.table.tally import sum_by
from clusterscore.table.threads import BLOCK, side_by_side


@dataclass(frozen=True, eq=False)
class Items:
    """Where weights are sizes: each item's cell and size, in an order free of the rows' own."""

    cell: Ints
    size: Floats


@dataclass(frozen=True, eq=False)
class Scored:
    classes: Groups
    clusters: Groups  # under a sample of classes, their sizes include their unlabelled rows
    amounts: Array  # each cell's items, or their total size; ordered by cluster, then class
    # How many identical clusters each one stands for. It lets a class's noise items be a cluster
    # each, at the cost of one cell.
    copies: Ints | None = None
    items: Items | None = None
    table_of_class: Ints | None = None  # in a stack of tables
    dropped: Array | None = None  # the amount that each class lost as unassigned

    @classmethod
    def from_cells(cls, truth: Coded, pred: Coded, amounts: Array) -> "Scored":
        classes, clusters = both_sides(truth, pred, amounts)
        return cls(classes, clusters, amounts)

    def with_copies(self, copies: Ints) -> "Scored":
        held = self.amounts * copies[self.clusters.of_cell]
        sizes = sum_by(self.classes.of_cell, held, len(self.classes))
        return replace(self, classes=replace(self.classes, sizes=sizes), copies=copies)

    @property
    def cluster_copies(self) -> Ints:
        return np.ones(len(self.clusters), np.int64) if self.copies is None else self.copies

    @property
    def cell_copies(self) -> Ints:
        return self.cluster_copies[self.clusters.of_cell]

    def summarise(self) -> Summary:
        table_of_cell = table_of_cluster = None
        if self.table_of_class is not None:
            table_of_cell = self.table_of_class[self.classes.of_cell]
            table_of_cluster = self.clusters.per_group(table_of_cell)
        items = None
        if self.items:
            table_of_item = None if table_of_cell is None else table_of_cell[self.items.cell]
            items = Histogram(self.items.size, None, table_of_item)
        cell_copies = None if self.copies is None else self.cell_copies
        cells = Histogram(self.amounts, cell_copies, table_of_cell)
        clusters = Histogram(self.clusters.sizes, self.copies, table_of_cluster)
        classes = Histogram(self.classes.sizes, None, self.table_of_class)
        return Summary(cells, clusters, classes, self, items)

    @cached_property
    def margins(self) -> tuple[Array, Array]:
        return self.clusters.sizes[self.clusters.of_cell], self.classes.sizes[self.classes.of_cell]

    @cached_property
    def majorities(self) -> Array:
        return self.clusters.largest(self.amounts)

    @cached_property
    def main_parts(self) -> Array:
        return self.classes.largest(self.amounts)

    @cached_property
    def best_f1(self) -> tuple[Histogram, Floats]:
        a, b = self.margins
        classes = Histogram(self.classes.sizes, None, self.table_of_class)
        return classes, self.classes.largest(2 * self.amounts / (a + b))

    def total_luck(self, of_clusters: bool) -> float:
        return self._luck[0 if of_clusters else 1]

    @cached_property
    def _luck(self) -> list[float]:
        """Of the clusters and of the classes. A report needs both, so they are found together."""

        def of_clusters() -> Floats:
            each = luck.of_groups(self.clusters, self.majorities, self.amounts)
            return each * self.cluster_copies

        def of_classes() -> Floats:
            copies = None if self.copies is None else self.cell_copies
            return luck.of_groups(self.classes, self.main_parts, self.amounts, copies)

        is_large = len(self.amounts) > BLOCK
        return side_by_side(lambda find: stable_sum(find()), (of_clusters, of_classes), is_large)

    def whole(self) -> "Scored":
        return self

    @cached_property
    def majority_cells(self) -> Ints:
        return self.clusters.first_largest(self.amounts)

    @cached_property
    def main_cells(self) -> Ints:
        return self.classes.first_largest(self.amounts)

    @cached_property
    def clusters_led(self) -> Ints:
        """For each class, the clusters in which it is the majority."""
        leaders = self.classes.of_cell[self.majority_cells]
        return sum_by(leaders, self.cluster_copies, len(self.classes))
