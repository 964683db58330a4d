"""A forest's items laid out in a row, so that each node is a run of them.

Then what holds for a node is a sum or a maximum over a range, which NumPy finds for all at once.
"""

from dataclasses import dataclass

import numpy as np

from clusterscore.table.labels import Array, Floats, Ints


@dataclass(frozen=True)
class Spans:
    n: int  # items, which are the first nodes
    start: Ints  # of each node
    end: Ints
    seam: Ints  # for each merge, where its second node starts

    @classmethod
    def of(cls, children: Ints, n: int) -> "Spans":
        sizes = _sizes(children, n)
        left, right = children.T
        top = len(sizes)  # a last node, which stands above every root and above itself
        above = np.full(top + 1, top)
        above[left] = above[right] = np.arange(n, top)
        roots = np.flatnonzero(above[:-1] == top)
        start = np.zeros(top + 1, np.int64)  # at first, from the start of the node above
        start[right] = sizes[left]
        start[roots] = sizes[roots].cumsum() - sizes[roots]
        climbing = np.flatnonzero(above < top)
        while len(climbing):  # each round doubles the reach
            higher = above[climbing]
            start[climbing] += start[higher]
            above[climbing] = higher = above[higher]
            climbing = climbing[higher < top]
        return cls(n, start[:-1], start[:-1] + sizes, start[right])

    @property
    def sizes(self) -> Ints:
        return self.end - self.start

    def totals(self, per_item: Array) -> Ints:
        """For each node, the sum of a value over its items."""
        running = np.zeros(self.n + 1, np.int64)
        running[self.end[: self.n]] = per_item
        running = running.cumsum()
        return running[self.end] - running[self.start]

    def sums_within(self, per_merge: Floats) -> Floats:
        """For each node, the sum of a value over the merges that made it."""
        running = self._at_seams(per_merge, 0).cumsum()
        sums: Floats = running[self.end - 1] - running[self.start]
        return sums

    def largest_within(self, per_merge: Ints) -> Ints:
        """For each node, the largest value over the merges that made it. An item has 0."""
        start = self.start[self.n :]
        end = self.end[self.n :]
        largest = _largest(self._at_seams(per_merge, 0), start + 1, end)
        return np.append(np.zeros(self.n, np.int64), largest)

    def joining(self, first: Ints, second: Ints) -> Ints:
        """The merge that joins the items at two places: the last between them. -1 if none does."""
        never = len(self.seam)
        merge = _largest(self._at_seams(np.arange(never), never), first + 1, second + 1)
        return np.where(merge < never, merge, -1)

    def _at_seams(self, per_merge: Array, elsewhere: int) -> Array:
        values = np.full(self.n, elsewhere, per_merge.dtype)
        values[self.seam] = per_merge
        return values


def _sizes(children: Ints, n: int) -> Ints:
    sizes = np.ones(n + len(children), np.int64)
    lefts, rights = children.T.copy()
    cells = sizes.data  # a list's own objects would be scattered in memory
    for node, (left, right) in enumerate(zip(lefts.data, rights.data, strict=True), n):
        cells[node] = cells[left] + cells[right]
    return sizes


def _largest(values: Ints, start: Ints, end: Ints) -> Ints:
    """The largest value in each range, from two runs that cover it, of a power of two each."""
    level = (np.frexp(end - start)[1] - 1).astype(np.int8)
    found = np.empty(len(start), np.int64)
    for power in range(level.max(initial=0) + 1):
        ranges = np.flatnonzero(level == power)
        length = 1 << power
        found[ranges] = np.maximum(values[start[ranges]], values[end[ranges] - length])
        values = np.maximum(values[:-length], values[length:])
    return found
