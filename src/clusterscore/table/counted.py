"""The table as it is counted, before any rule on rows. Its memory follows the non-zero cells."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from clusterscore.errors import InputError, option
from clusterscore.table.groups import Groups, both_sides
from clusterscore.table.labels import (
    Array,
    Coded,
    Floats,
    Ints,
    Label,
    objects,
    places,
    positions,
)
from clusterscore.table.tally import CACHED, tally
from clusterscore.table.totals import without_totals
from clusterscore.table.weights import MAX_TOTAL, WeightsAre, as_counts, numbers, too_many

FORMAT = 2  # of a pickled table


@dataclass(frozen=True, eq=False)
class Sizes:
    """How many items of each size each cell holds, ordered by cell and then size."""

    cell: Ints
    size: Floats
    times: Ints
    empty: int = 0  # rows of size 0, which are in no cell


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """How many items of each class sit in each cluster.

    Make one with `clusterscore.count` or `Table.from_counts`. Tables add by label, and pickle.

    >>> table = Table.from_counts([[4, 2], [1, 3]], rows="classes")
    >>> table + table
    <Table: 20 items, 2 classes, 2 clusters, 4 cells>
    """

    classes: Groups
    clusters: Groups
    counts: Ints  # ordered by cluster, then class
    weights_are: WeightsAre | None = None
    sizes: Sizes | None = None

    @property
    def n(self) -> int:
        """The number of items."""
        return int(self.clusters.sizes.sum())

    @classmethod
    def from_cells(cls, truth: Coded, pred: Coded, counts: Ints) -> "Table":
        """From distinct cells, ordered by cluster and then class."""
        classes, clusters = both_sides(truth, pred, counts)
        return cls(classes, clusters, counts)

    @classmethod
    def from_rows(
        cls, truth: Coded, pred: Coded, times: Ints | None = None, *, ordered: bool = True
    ) -> "Table":
        """Count coded rows. A bare score does not need its labels `ordered`, which saves a sort."""
        j, i, counts = tally(pred, truth, weights=times)
        table = cls.from_cells(Coded(i, truth.labels), Coded(j, pred.labels), counts)
        if truth.labels.dtype.kind == pred.labels.dtype.kind == "i":
            return table
        truth = table.classes.tidied(ordered)
        pred = table.clusters.tidied(ordered)
        j = pred.codes
        i = truth.codes
        if i is not table.classes.of_cell or j is not table.clusters.of_cell:
            j, i, counts = tally(pred, truth, weights=counts)
        return cls.from_cells(Coded(i, truth.labels), Coded(j, pred.labels), counts)

    @classmethod
    def from_sized_rows(
        cls, truth: Coded, pred: Coded, sizes: Floats, times: Ints | None = None, empty: int = 0
    ) -> "Table":
        """Count coded rows, each of them `times` items of one size."""
        if not sizes.all():
            times = np.ones(len(sizes), np.int64) if times is None else times
            empty += int(times[sizes == 0].sum())
            kept = sizes > 0
            truth = truth[kept]
            pred = pred[kept]
            sizes = sizes[kept]
            times = times[kept]
        table = cls.from_rows(truth, pred, times)
        found = table.locate(truth, pred) if table.n else table.counts
        cells = Coded(found, np.arange(len(table.counts)))
        distinct, codes = np.unique(sizes, return_inverse=True)
        cell, size, times = tally(cells, Coded(codes, distinct), weights=times)
        return replace(table, weights_are="sizes", sizes=Sizes(cell, distinct[size], times, empty))

    @classmethod
    def from_counts(cls, matrix: Any, *, rows: Literal["classes", "clusters"]) -> "Table":
        """From a matrix of counts: nested lists, an array, a SciPy sparse matrix or a crosstab.

        `rows` has no default, because swapping the axes turns purity into inverse purity.
        """
        if rows not in ("classes", "clusters"):
            raise InputError(f"rows must be 'classes' or 'clusters', not {rows!r}.")
        if hasattr(matrix, "tocoo"):
            sparse = matrix.tocoo()
            shape = sparse.shape
            i, j = (sparse.row, sparse.col)
            counts = as_counts(numbers(sparse.data, "count"), "count")
        else:
            dense = np.asarray(matrix, object if isinstance(matrix, Sequence) else None)
            if dense.ndim != 2:
                raise InputError(f"Counts must form a 2-D matrix, not one of shape {dense.shape}.")
            dense = as_counts(numbers(dense, "count"), "count")
            if hasattr(matrix, "axes") and dense.size:
                dense = without_totals(dense, matrix.index[-1], matrix.columns[-1], "the table")
            shape = dense.shape
            i, j = dense.nonzero()
            counts = dense[i, j]
        is_crosstab = hasattr(matrix, "axes")
        names = [objects(axis) for axis in matrix.axes] if is_crosstab else map(np.arange, shape)
        down, across = map(Coded, (i, j), names)
        truth, pred = (down, across) if rows == "classes" else (across, down)
        return cls.from_rows(truth, pred, counts).sealed()

    def sealed(self) -> "Table":
        """The table as users get it: read-only."""
        for side in (self.classes, self.clusters):
            for array in (side.labels, side.of_cell, side.sizes, self.counts):
                array.flags.writeable = False
        return self

    def locate(self, truth: Coded, pred: Coded) -> Ints:
        """The cell of each coded row; -1 if the table has none for it."""
        width = len(self.classes) + 1  # leaves room for the labels that the table lacks
        i = (places(self.classes.labels, truth) + 1)[truth.index]
        j = ((places(self.clusters.labels, pred) + 1) * width)[pred.index]
        keys: Ints = i + j
        cells = (self.clusters.of_cell + 1) * width + self.classes.of_cell + 1
        size = (len(self.clusters) + 1) * width
        if size > max(CACHED, 4 * len(keys)):
            order = np.argsort(keys)  # a search for keys in order stays in cache
            keys[order] = positions(cells, keys[order])
            return keys
        cell_at = np.full(size, -1)
        cell_at[cells] = np.arange(len(cells))
        return cell_at.take(keys)

    def to_rows(self) -> list[tuple[Label, Label, float]]:
        """The non-zero cells as (truth, pred, count); with sizes, each item as (truth, pred, size).

        `weights=` reads them back.
        """
        truth = self.classes.cell_labels
        pred = self.clusters.cell_labels
        weights: Array = self.counts
        if self.sizes:
            cells = self.sizes.cell.repeat(self.sizes.times)
            truth = truth[cells]
            pred = pred[cells]
            weights = self.sizes.size.repeat(self.sizes.times)
        return list(zip(truth.tolist(), pred.tolist(), weights.tolist(), strict=True))

    def __add__(self, other: "Table") -> "Table":
        if not isinstance(other, Table):
            return NotImplemented
        if self.n + other.n > MAX_TOTAL:
            raise too_many()
        truth = _union(self.classes, other.classes)
        pred = _union(self.clusters, other.clusters)
        if self.sizes and other.sizes:
            cells = np.append(self.sizes.cell, other.sizes.cell + len(self.counts))
            sizes = np.append(self.sizes.size, other.sizes.size)
            times = np.append(self.sizes.times, other.sizes.times)
            empty = self.sizes.empty + other.sizes.empty
            return Table.from_sized_rows(truth[cells], pred[cells], sizes, times, empty).sealed()
        if self.sizes or other.sizes:
            raise InputError(
                "These tables cannot be added, because only one of them was counted with weights "
                "that are the sizes of items.",
                f"Make both with count(), giving {option('weights_are', 'sizes')}.",
            )
        merged = Table.from_rows(truth, pred, np.append(self.counts, other.counts))
        return replace(merged, weights_are=self.weights_are or other.weights_are).sealed()

    def __radd__(self, other: int) -> "Table":
        return self if other == 0 else NotImplemented  # sum() starts from 0

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Table):
            return NotImplemented
        unweighted = {"weights_are": None}  # counts are the same however they came
        return self.__getstate__() | unweighted == other.__getstate__() | unweighted

    def __repr__(self) -> str:
        return (
            f"<Table: {self.n:,} items{' with sizes' if self.sizes else ''}, "
            f"{len(self.classes):,} classes, {len(self.clusters):,} clusters, "
            f"{len(self.counts):,} cells>"
        )

    def __getstate__(self) -> dict[str, Any]:
        """Built-in types only, so that a pickle outlives changes to NumPy and to this class."""
        state = {
            "format": FORMAT,
            "classes": self.classes.labels.tolist(),
            "clusters": self.clusters.labels.tolist(),
            "cells": _packed([self.classes.of_cell, self.clusters.of_cell, self.counts], "<i8"),
            "weights_are": self.weights_are,
        }
        if self.sizes:
            state["sized_cells"] = _packed([self.sizes.cell, self.sizes.times], "<i8")
            state["sizes"] = _packed([self.sizes.size], "<f8")
            state["empty"] = self.sizes.empty
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["format"] > FORMAT:
            raise InputError(
                "This table was saved by a newer version of clusterscore.",
                "Upgrade clusterscore to open it.",
            )
        i, j, counts = np.frombuffer(state["cells"], "<i8").astype(np.int64).reshape(3, -1)
        truth = Coded(i, objects(state["classes"]))
        pred = Coded(j, objects(state["clusters"]))
        if state["format"] == 1:
            state = state | {"weights_are": "counts" if state["weighted"] else None}
        if copies := state.get("copies"):  # format 1 could hold noise that had become singletons
            table = Table.from_rows(truth, pred, counts * np.array(copies)[j])
        else:
            table = Table.from_cells(truth, pred, counts)
        sizes = None
        if "sizes" in state:
            cell, times = np.frombuffer(state["sized_cells"], "<i8").astype(np.int64).reshape(2, -1)
            sizes = Sizes(cell, np.frombuffer(state["sizes"], "<f8"), times, state["empty"])
        vars(self).update(vars(table.sealed()), weights_are=state["weights_are"], sizes=sizes)


Table.__module__ = "clusterscore"  # pickles name the public path, so that this file may move


def _packed(rows: list[Array], kind: str) -> bytes:
    return np.stack(rows).astype(kind).tobytes()


def _union(first: Groups, second: Groups) -> Coded:
    if first.labels.dtype.kind == second.labels.dtype.kind == "i":
        labels, place = np.unique(np.append(first.labels, second.labels), return_inverse=True)
    else:
        both = Coded.of(first.labels.tolist() + second.labels.tolist())
        labels = both.labels
        place = both.codes
    return Coded(place[np.append(first.of_cell, second.of_cell + len(first))], labels)
