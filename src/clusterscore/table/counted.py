"""The contingency table. Its memory follows the non-zero cells."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial, wraps
from typing import Any, Literal, TypeVar

import numpy as np

from clusterscore.errors import InputError
from clusterscore.table.labels import (
    Array,
    Coded,
    Floats,
    Ints,
    Label,
    label_order,
    objects,
    places,
    positions,
    tidy,
)
from clusterscore.table.tally import CACHED, sum_by, tally
from clusterscore.table.threads import BLOCK, side_by_side
from clusterscore.table.weights import MAX_TOTAL, too_many, whole_counts

T = TypeVar("T")

FORMAT = 1  # of a pickled table


@dataclass(frozen=True, eq=False)
class Groups:
    """One side of a table: its classes, or its clusters."""

    labels: Array
    of_cell: Ints
    sizes: Ints
    # How many identical groups each entry stands for. It lets a class's noise
    # items be a cluster each, at the cost of one cell. None means one each.
    copies: Ints | None = None

    @property
    def count(self) -> int:
        return len(self.sizes) if self.copies is None else int(self.copies.sum())

    @property
    def items(self) -> Ints:
        return self.sizes if self.copies is None else self.sizes * self.copies

    @cached_property
    def profile(self) -> tuple[Ints, Ints]:
        """The distinct sizes, upwards, and how many groups have each."""
        sizes, counts = np.unique(self.sizes, return_counts=True)
        if self.copies is not None:
            counts = sum_by(np.searchsorted(sizes, self.sizes), self.copies, len(sizes))
        return sizes, counts

    def total(self, per_group: Ints) -> int:
        return int(per_group.sum() if self.copies is None else per_group @ self.copies)

    def largest(self, per_cell: Array) -> Array:
        """Each group's largest value among its cells."""
        best = np.zeros(len(self.sizes), per_cell.dtype)
        np.maximum.at(best, self.of_cell, per_cell)
        return best

    def first_largest(self, per_cell: Array) -> Ints:
        """The cell that holds each group's largest value; a tie goes to the first label."""
        tied = np.flatnonzero(per_cell == self.largest(per_cell)[self.of_cell])
        first = np.full(len(self.sizes), len(per_cell))
        np.minimum.at(first, self.of_cell[tied], tied)
        return first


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
    n: int
    weighted: bool = False
    memo: dict[object, Any] = field(default_factory=dict, init=False)

    @classmethod
    def from_cells(cls, truth: Coded, pred: Coded, counts: Ints) -> "Table":
        """From distinct cells, ordered by cluster and then class. Unused labels are dropped."""
        sides = partial(_groups, counts=counts)
        classes, clusters = side_by_side(sides, (truth, pred), len(counts) > 2 * BLOCK)
        return cls(classes, clusters, counts, int(clusters.sizes.sum()))

    @classmethod
    def from_rows(
        cls, truth: Coded, pred: Coded, weights: Ints | None = None, *, ordered: bool = True
    ) -> "Table":
        """Count coded rows. A bare score does not need its labels `ordered`, which saves a sort."""
        j, i, counts = tally(pred, truth, weights=weights)
        table = cls.from_cells(Coded(i, truth.labels), Coded(j, pred.labels), counts)
        if truth.labels.dtype.kind == pred.labels.dtype.kind == "i":
            return table
        truth, pred = _relabelled(table.classes, ordered), _relabelled(table.clusters, ordered)
        j, i = pred.codes, truth.codes
        if i is not table.classes.of_cell or j is not table.clusters.of_cell:
            j, i, counts = tally(pred, truth, weights=counts)
        return cls.from_cells(Coded(i, truth.labels), Coded(j, pred.labels), counts)

    @classmethod
    def from_counts(cls, matrix: Any, *, rows: Literal["classes", "clusters"]) -> "Table":
        """From a matrix of counts: nested lists, an array, a SciPy sparse matrix or a crosstab.

        `rows` has no default, because swapping the axes turns purity into inverse purity.
        """
        if rows not in ("classes", "clusters"):
            raise InputError(f"rows must be 'classes' or 'clusters', not {rows!r}.")
        if hasattr(matrix, "tocoo"):
            sparse = matrix.tocoo()
            shape, (i, j) = sparse.shape, (sparse.row, sparse.col)
            counts = whole_counts(sparse.data, "count")
        else:
            dense = np.asarray(matrix, object if isinstance(matrix, Sequence) else None)
            if dense.ndim != 2:
                raise InputError(f"Counts must form a 2-D matrix, not one of shape {dense.shape}.")
            dense = whole_counts(dense, "count")
            shape, (i, j) = dense.shape, dense.nonzero()
            counts = dense[i, j]
        is_crosstab = hasattr(matrix, "axes")
        if is_crosstab and _ends_in_totals(matrix):
            raise InputError("The last row and column hold totals. Leave out the margins.")
        names = [objects(axis) for axis in matrix.axes] if is_crosstab else map(np.arange, shape)
        down, across = map(Coded, (i, j), names)
        truth, pred = (down, across) if rows == "classes" else (across, down)
        return cls.from_rows(truth, pred, counts).sealed(weighted=False)

    def sealed(self, *, weighted: bool) -> "Table":
        """The table as users get it: read-only, and marked if its counts came from weights."""
        for side in (self.classes, self.clusters):
            for array in (side.labels, side.of_cell, side.sizes, self.counts):
                array.flags.writeable = False
        return replace(self, weighted=weighted)

    @property
    def items(self) -> Ints:
        """The number of items that each cell stands for."""
        copies = self.clusters.copies
        return self.counts if copies is None else self.counts * copies[self.clusters.of_cell]

    @cached_property
    def margins(self) -> tuple[Ints, Ints]:
        """For each cell, the size of its cluster and the size of its class."""
        return self.clusters.sizes[self.clusters.of_cell], self.classes.sizes[self.classes.of_cell]

    @property
    def identical(self) -> bool:
        """Whether classes and clusters are the same partition."""
        clusters = self.clusters
        return len(self.counts) == self.classes.count == len(clusters.sizes) == clusters.count

    @property
    def trivial(self) -> bool:
        """Whether a side is one group or all singletons, so that every shuffle scores the same."""
        return bool({self.classes.count, self.clusters.count} & {1, self.n})

    def mean(self, per_cell: Floats) -> float:
        return stable_sum(per_cell * self.items) / self.n

    def locate(self, truth: Coded, pred: Coded) -> Ints:
        """The cell of each coded row; -1 if the table has none for it."""
        width = len(self.classes.labels) + 1  # leaves room for the labels that the table lacks
        i = (places(self.classes.labels, truth) + 1)[truth.index]
        j = ((places(self.clusters.labels, pred) + 1) * width)[pred.index]
        keys: Ints = i + j
        cells = (self.clusters.of_cell + 1) * width + self.classes.of_cell + 1
        size = (len(self.clusters.labels) + 1) * width
        if size > max(CACHED, 4 * len(keys)):
            order = np.argsort(keys)  # a search for keys in order stays in cache
            keys[order] = positions(cells, keys[order])
            return keys
        cell_at = np.full(size, -1)
        cell_at[cells] = np.arange(len(cells))
        return cell_at.take(keys)

    def require_counted(self) -> None:
        if self.clusters.copies is not None:
            raise InputError("This table's noise has become singletons. Use the one from count().")

    def to_rows(self) -> list[tuple[Label, Label, int]]:
        """The non-zero cells as (truth, pred, count). `weights=` reads them back."""
        self.require_counted()
        truth, pred = (side.labels[side.of_cell].tolist() for side in (self.classes, self.clusters))
        return list(zip(truth, pred, self.counts.tolist(), strict=True))

    def __add__(self, other: "Table") -> "Table":
        if not isinstance(other, Table):
            return NotImplemented
        self.require_counted()
        other.require_counted()
        if self.n + other.n > MAX_TOTAL:
            raise too_many()
        truth, pred = _union(self.classes, other.classes), _union(self.clusters, other.clusters)
        merged = Table.from_rows(truth, pred, np.concatenate([self.counts, other.counts]))
        return merged.sealed(weighted=self.weighted or other.weighted)

    def __radd__(self, other: int) -> "Table":
        return self if other == 0 else NotImplemented  # sum() starts from 0

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Table):
            return NotImplemented
        return self.__getstate__() | {"weighted": other.weighted} == other.__getstate__()

    def __repr__(self) -> str:
        return (
            f"<Table: {self.n:,} items, {self.classes.count:,} classes, "
            f"{self.clusters.count:,} clusters, {len(self.counts):,} cells>"
        )

    def __getstate__(self) -> dict[str, Any]:
        """Built-in types only, so that a pickle outlives changes to NumPy and to this class."""
        copies = self.clusters.copies
        cells = np.stack([self.classes.of_cell, self.clusters.of_cell, self.counts])
        return {
            "format": FORMAT,
            "classes": self.classes.labels.tolist(),
            "clusters": self.clusters.labels.tolist(),
            "cells": cells.astype("<i8").tobytes(),
            "copies": None if copies is None else copies.tolist(),
            "weighted": self.weighted,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["format"] > FORMAT:
            raise InputError("This table was saved by a newer clusterscore. Upgrade to open it.")
        i, j, counts = np.frombuffer(state["cells"], "<i8").astype(np.int64).reshape(3, -1)
        truth, pred = Coded(i, objects(state["classes"])), Coded(j, objects(state["clusters"]))
        table = Table.from_cells(truth, pred, counts)
        if state["copies"] is not None:
            table = table.with_copies(np.array(state["copies"]))
        vars(self).update(vars(table.sealed(weighted=state["weighted"])))

    def with_copies(self, copies: Ints) -> "Table":
        """The table in which each cluster stands `copies` times."""
        items = self.counts * copies[self.clusters.of_cell]
        sizes = sum_by(self.classes.of_cell, items, len(self.classes.sizes))
        classes = replace(self.classes, sizes=sizes)
        clusters = replace(self.clusters, copies=copies)
        return replace(self, classes=classes, clusters=clusters, n=int(sizes.sum()))


Table.__module__ = "clusterscore"  # pickles name the public path, so that this file may move


def once(compute: Callable[[Table], T]) -> Callable[[Table], T]:
    """Compute a function of a table on first use, and keep the result with the table."""

    @wraps(compute)
    def remembered(table: Table) -> T:
        if compute not in table.memo:
            table.memo[compute] = compute(table)
        result: T = table.memo[compute]
        return result

    return remembered


def stable_sum(terms: Array) -> float:
    """A sum that does not depend on the order of its terms, down to the last bit."""
    return float(np.sort(terms).sum())


def _ends_in_totals(crosstab: Any) -> bool:
    counts = np.asarray(crosstab)
    if min(counts.shape) < 2 or str(crosstab.index[-1]).lower() not in ("all", "total", "sum"):
        return False
    return all((x[:-1].sum(axis=0) == x[-1]).all() for x in (counts, counts.T))


def _groups(cells: Coded, counts: Ints) -> Groups:
    sizes = sum_by(cells.codes, counts, len(cells.labels))
    if np.count_nonzero(sizes) == len(sizes):
        return Groups(cells.labels, cells.codes, sizes)
    used, place = np.flatnonzero(sizes > 0), np.empty(len(sizes), np.int64)
    place[used] = np.arange(len(used))
    return Groups(cells.labels.take(used), place.take(cells.codes), sizes.take(used))


def _relabelled(groups: Groups, ordered: bool) -> Coded:
    """A side's cells under tidy labels. Integer arrays come from the coders in order already."""
    if groups.labels.dtype.kind == "i":
        return Coded(groups.of_cell, groups.labels)
    labels, place = tidy(groups.labels)
    if ordered and np.any(np.diff(order := label_order(labels)) < 0):
        rank = np.empty_like(order)
        rank[order] = np.arange(len(order))
        labels, place = labels[order], rank if place is None else rank[place]
    return Coded(groups.of_cell if place is None else place[groups.of_cell], labels)


def _union(first: Groups, second: Groups) -> Coded:
    if first.labels.dtype.kind == second.labels.dtype.kind == "i":
        labels, place = np.unique(np.append(first.labels, second.labels), return_inverse=True)
    else:
        both = Coded.of(first.labels.tolist() + second.labels.tolist())
        labels, place = both.labels, both.codes
    return Coded(place[np.append(first.of_cell, second.of_cell + len(first.labels))], labels)
