"""Overlapping groups: who is in which class and cluster, and how much each two of those share."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

import numpy as np

from clusterscore.table.groups import Groups
from clusterscore.table.labels import Array, Floats, Ints
from clusterscore.table.summary import Value

Sparse: TypeAlias = Value  # a SciPy CSR array


@dataclass(frozen=True, eq=False)
class Side:
    members: Sparse  # a row for each item, with a 1 for each of its groups
    labels: Array

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.members.indices, minlength=len(self.labels))

    @property
    def memberships(self) -> Ints:
        """How many groups each item is in."""
        return np.asarray(np.diff(self.members.indptr), np.int64)


@dataclass(frozen=True, eq=False)
class Overlaps:
    truth: Side
    pred: Side
    ids: Array
    memo: dict[object, Value] = field(default_factory=dict, init=False)

    @property
    def n(self) -> int:
        return len(self.ids)

    @cached_property
    def _cells(self) -> tuple[Groups, Groups, Ints]:
        shared = (self.pred.members.T.tocsr() @ self.truth.members).tocoo()
        classes = Groups(self.truth.labels, shared.col.astype(np.int64), self.truth.sizes)
        clusters = Groups(self.pred.labels, shared.row.astype(np.int64), self.pred.sizes)
        return classes, clusters, shared.data.astype(np.int64)

    @property
    def classes(self) -> Groups:
        return self._cells[0]

    @property
    def clusters(self) -> Groups:
        return self._cells[1]

    @property
    def counts(self) -> Ints:
        """The items in each class and cluster that meet."""
        return self._cells[2]

    @cached_property
    def margins(self) -> tuple[Ints, Ints]:
        return self.clusters.sizes[self.clusters.of_cell], self.classes.sizes[self.classes.of_cell]

    @cached_property
    def f1(self) -> Floats:
        return 2 * self.counts / np.add(*self.margins, dtype=float)

    @cached_property
    def identical(self) -> bool:
        """Whether the two sides have the same groups, each as many times."""
        if len(self.classes) != len(self.clusters):
            return False
        i = self.classes.of_cell[self.f1 == 1]
        j = self.clusters.of_cell[self.f1 == 1]
        twins_of_class, twins_of_cluster = (
            np.bincount(x, minlength=len(self.classes)) for x in (i, j)
        )
        return bool(twins_of_class.all() and (twins_of_class[i] == twins_of_cluster[j]).all())
