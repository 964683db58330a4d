"""One side of a table: its classes, or its clusters."""

from dataclasses import dataclass

import numpy as np

from clusterscore.table.labels import Array, Coded, Ints, label_order, ranks, tidy
from clusterscore.table.tally import sum_by
from clusterscore.table.threads import BLOCK, side_by_side


@dataclass(frozen=True, eq=False, slots=True)
class Groups:
    labels: Array
    of_cell: Ints
    sizes: Array

    @classmethod
    def of(cls, cells: Coded, amounts: Array) -> "Groups":
        """From each cell's label and amount. Unused labels are dropped."""
        sizes = sum_by(cells.codes, amounts, len(cells.labels))
        if np.count_nonzero(sizes) == len(sizes):
            return cls(cells.labels, cells.codes, sizes)
        used = np.flatnonzero(sizes > 0)
        place = np.empty(len(sizes), np.int64)
        place[used] = np.arange(len(used))
        return cls(cells.labels.take(used), place.take(cells.codes), sizes.take(used))

    def __len__(self) -> int:
        return len(self.sizes)

    @property
    def cell_labels(self) -> Array:
        return self.labels[self.of_cell]

    def largest(self, per_cell: Array) -> Array:
        """Each group's largest value among its cells."""
        best = np.zeros(len(self), per_cell.dtype)
        np.maximum.at(best, self.of_cell, per_cell)
        return best

    def per_group(self, per_cell: Array) -> Array:
        """A value that all of a group's cells share."""
        values = np.zeros(len(self), per_cell.dtype)
        values[self.of_cell] = per_cell
        return values

    def first_largest(self, per_cell: Array) -> Ints:
        """The cell that holds each group's largest value; a tie goes to the first label."""
        tied = np.flatnonzero(per_cell == self.largest(per_cell)[self.of_cell])
        first = np.full(len(self), len(per_cell))
        np.minimum.at(first, self.of_cell[tied], tied)
        return first

    def tidied(self, ordered: bool = True) -> Coded:
        """The cells under distinct, plain labels. Integers come from the coders in order."""
        if self.labels.dtype.kind == "i":
            return Coded(self.of_cell, self.labels)
        labels, place = tidy(self.labels)
        if ordered and np.any(np.diff(order := label_order(labels)) < 0):
            rank = ranks(order)
            labels = labels[order]
            place = rank if place is None else rank[place]
        return Coded(self.of_cell if place is None else place[self.of_cell], labels)


def both_sides(truth: Coded, pred: Coded, amounts: Array) -> list[Groups]:
    """The classes and the clusters of some cells."""
    is_large = len(amounts) > 2 * BLOCK
    return side_by_side(lambda cells: Groups.of(cells, amounts), (truth, pred), is_large)


def tidied(column: Coded) -> Coded:
    """A column under only the labels that it uses: distinct, plain and in order."""
    return Groups.of(Coded(column.index, column.labels), np.ones(len(column), np.int64)).tidied()
