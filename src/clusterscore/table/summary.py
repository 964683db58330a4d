"""All that most measures need of a table. It has no labels, and need not list every cell."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, wraps
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypeVar

import numpy as np

from clusterscore.table.labels import Array, Coded, Floats, Ints
from clusterscore.table.tally import run_starts, sum_by, tally

if TYPE_CHECKING:
    from clusterscore.table.scored import Scored

T = TypeVar("T")

# One number, or an array of them: a formula also scores a stack of tables, every cut of a tree
# and every leave-one-out table, in one call.
Value: TypeAlias = Any
Profile: TypeAlias = tuple[Ints, Ints]  # the distinct sizes, upwards, and how many groups have each

TINY = 10  # a group with fewer items is tiny


@dataclass(frozen=True, eq=False)
class Histogram:
    """The sizes of a table's cells, of its clusters or of its classes."""

    sizes: Array
    times: Ints | None = None  # how many groups each entry stands for; None for one each
    table: Ints | None = None  # in a stack, the table of each entry

    def total(self, terms: Array) -> Value:
        """The sum of a term over the groups: one sum for each table of a stack."""
        if self.times is not None:
            terms = terms * self.times
        if self.table is not None:
            return np.bincount(self.table, terms)
        if terms.dtype.kind == "f":
            return stable_sum(terms)
        return int(terms.sum())

    def spread(self, per_table: Value) -> Value:
        """A value of each table, for each of its entries."""
        return per_table if self.table is None else per_table[self.table]

    @cached_property
    def count(self) -> Value:
        if self.times is None and self.table is None:
            return len(self.sizes)
        return self.total(np.ones(len(self.sizes), np.int64))

    @cached_property
    def weight(self) -> Value:
        return self.total(self.sizes)

    @cached_property
    def profile(self) -> Profile:
        sizes, counts = np.unique(self.sizes, return_counts=True)
        if self.times is not None:
            counts = sum_by(np.searchsorted(sizes, self.sizes), self.times, len(sizes))
        return sizes, counts

    def profiles(self) -> list[Profile]:
        """Of each table of a stack."""
        assert self.table is not None
        sizes, codes = np.unique(self.sizes, return_inverse=True)
        tables = Coded(self.table, np.arange(self.table.max() + 1))
        table, size, counts = tally(tables, Coded(codes, sizes), weights=self.times)
        sizes = sizes[size]
        ends = [*run_starts(table).tolist(), len(table)]
        return [(sizes[start:end], counts[start:end]) for start, end in pairwise(ends)]

    def share_under(self, size: int) -> float:
        """The share of the items that are in groups smaller than this."""
        sizes, counts = self.profile
        return float((sizes * counts)[sizes < size].sum() / self.weight)


class Details(Protocol):
    """The dearer parts of a summary, found on first use."""

    @property
    def margins(self) -> tuple[Array, Array]:
        """For each entry of the cells, the size of its cluster and the size of its class."""

    @property
    def majorities(self) -> Array:
        """For each entry of the clusters, its largest cell."""

    @property
    def main_parts(self) -> Array:
        """For each entry of the classes, its largest cell."""

    @property
    def best_f1(self) -> tuple[Histogram, Floats]:
        """The classes, and for each entry its F1 with the cluster that fits it best."""

    def total_luck(self, of_clusters: bool) -> float:
        """How many of the items in the groups' largest cells may be there by chance."""

    def whole(self) -> "Scored":
        """Every cell, with its labels."""


@dataclass(frozen=True, eq=False)
class Summary:
    cells: Histogram
    clusters: Histogram
    classes: Histogram
    details: Details
    items: Histogram | None = None  # the items' own sizes, where weights are sizes
    memo: dict[object, Value] = field(default_factory=dict, init=False)

    @property
    def n(self) -> Value:
        return self.classes.weight if self.items is None else self.items.count

    @property
    def identical(self) -> Value:
        """Whether classes and clusters are the same partition."""
        return (self.cells.count == self.classes.count) & (self.cells.count == self.clusters.count)

    @property
    def trivial(self) -> bool:
        """Whether every shuffle scores the same, as a side is one group or all singletons."""
        if self.clusters.count in (1, self.n):
            return True
        return self.items is None and self.classes.count in (1, self.n)

    @property
    def has_tiny_classes(self) -> bool:
        """Whether most items are in many tiny classes, as when records are deduplicated."""
        if self.items is not None or self.classes.count < 20:
            return False
        return self.classes.share_under(TINY) > 0.5

    def mean(self, per_cell: Floats) -> Value:
        """The mean over the items of a value that each cell gives to its own."""
        return self.cells.total(per_cell * self.cells.sizes) / self.cells.weight


class Remembering(Protocol):
    @property
    def memo(self) -> dict[object, Value]: ...


R = TypeVar("R", bound=Remembering)


def once(compute: Callable[[R], T]) -> Callable[[R], T]:
    """Compute a function of a table on first use, and keep the result with the table."""

    @wraps(compute)
    def remembered(table: R) -> T:
        if remembered not in table.memo:
            table.memo[remembered] = compute(table)
        result: T = table.memo[remembered]
        return result

    return remembered


def stable_sum(terms: Array) -> float:
    """A sum that does not depend on the order of its terms, down to the last bit."""
    return float(np.sort(terms).sum())
