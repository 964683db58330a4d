"""A sequence of merges, from a tree or from scored links, and the cuts that it offers."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from clusterscore.errors import InputError, counted
from clusterscore.table.labels import Array, Floats, Ints, Mask
from clusterscore.table.spans import Spans

ROUNDING = 1e-12  # of the largest height: a height that far below 0 is 0


@dataclass(frozen=True)
class Forest:
    """Merge m joins the two nodes `children[m]` into node n + m. Nodes below n are the items."""

    n: int
    children: Ints
    k: Ints  # of each cut, upwards
    threshold: Floats  # each cut's height or least score; NaN if a tree has no heights
    tied: Mask  # whether no threshold gives that cut

    @classmethod
    def of_tree(cls, tree: object, n: int) -> "Forest":
        children, heights, sizes = _parts(tree)
        if len(children) != n - 1:
            raise InputError(
                f"You gave {counted(n, 'label')}, so a full tree would have "
                f"{counted(n - 1, 'merge')}, but this one has {len(children):,}.",
                "Check that there is one label for each row that the tree was built on.",
                "If there is, the tree may be incomplete. In scikit-learn, fit it again with "
                "compute_full_tree=True."
                if len(children) < n - 1
                else "",
            )
        exists = (children >= 0) & (children < n + np.arange(n - 1)[:, None]) & (children % 1 == 0)
        if not exists.all():
            row = int(np.argmin(exists.all(axis=1)))
            raise _malformed(f"merge {row} joins a node that does not exist by then")
        children = children.astype(np.int64)
        if len(twice := np.flatnonzero(np.bincount(children.ravel()) > 1)):
            raise _malformed(f"node {twice[0]} is merged more than once")
        if sizes is not None and (np.append(np.ones(n), sizes)[children].sum(1) != sizes).any():
            raise _malformed("its fourth column is not the merged clusters' sizes")
        k = np.arange(1, n + 1)
        tied = np.zeros(n, bool)
        if heights is None:
            return cls(n, children, k, np.full(n, np.nan), tied)
        if not (heights >= -ROUNDING * max(heights.max(initial=0), 1)).all():
            raise _malformed("a height is negative or missing")
        heights = heights.clip(0)
        below = np.maximum.accumulate(heights)
        above = np.minimum.accumulate(heights[::-1])[::-1]
        tied[1:-1] = (below[:-1] >= above[1:])[::-1]
        tied[-1] = (heights == 0).any()  # equal points are together at any height
        return cls(n, children, k, np.append(below[::-1], 0), tied)

    @classmethod
    def of_links(cls, left: Ints, right: Ints, scores: Floats, n: int) -> "Forest":
        """Links of one score join together, so each score that joins anything gives one cut."""
        used = _spanning(left, right, scores, n)
        if not len(used):
            raise InputError("No link joins two different ids, so there is no threshold to choose.")
        scores = scores[used]
        last = np.flatnonzero(np.diff(scores, append=-np.inf))[::-1]
        children = _joined_nodes(np.stack([left[used], right[used]], axis=1), n)
        return cls(n, children, n - 1 - last, scores[last], np.zeros(len(last), bool))

    @cached_property
    def spans(self) -> Spans:
        return Spans.of(self.children, self.n)

    @property
    def merges(self) -> Ints:
        """How many merges each cut has had."""
        return self.n - self.k

    def place(self, k: int) -> int:
        """Where the cut with k clusters stands."""
        place = int(np.searchsorted(self.k[:-1], k)) if isinstance(k, int | np.integer) else None
        if place is None or self.k[place] != k:
            span = f"from {self.k[0]:,} to {self.k[-1]:,}"
            raise InputError(
                f"This sweep has no cut with k = {k!r}.",
                f"Its cuts have k {span}. Choose one of the values in curve.k, or give a "
                "threshold.",
            )
        return place

    def cut(self, done: int) -> Ints:
        """Each item's cluster after so many merges."""
        n = self.n
        root = np.arange(n + done)
        root[self.children[:done]] = np.arange(n, n + done)[:, None]
        while not np.array_equal(higher := root[root], root):
            root = higher
        _, first, cluster = np.unique(root[:n], return_index=True, return_inverse=True)
        numbered: Ints = first.argsort().argsort()[cluster]
        return numbered

    def nodes(self, k: int) -> Mask:
        """Which nodes are the clusters of a cut."""
        done = int(self.merges[self.place(k)])
        standing = np.arange(self.n + len(self.children)) < self.n + done
        standing[self.children[:done]] = False
        return standing

    def running(self, start: float, changes: Array) -> Floats:
        """For each cut, a sum that each merge changes."""
        return np.append(start, start + np.cumsum(changes, dtype=float))[self.merges]

    def over_clusters(self, per_node: Array) -> Floats:
        """For each cut, the sum of a value over its clusters."""
        changes = per_node[self.n :] - per_node[self.children[:, 0]] - per_node[self.children[:, 1]]
        return self.running(per_node[: self.n].sum(), changes)


def _spanning(left: Ints, right: Ints, scores: Floats, n: int) -> Ints:
    """The links of a maximum spanning forest, best first. No other joins anything new."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import minimum_spanning_tree

    order = np.argsort(-scores)
    pairs = pair_keys(left, right, n)[order]
    by_pair = np.argsort(pairs)
    starts = np.flatnonzero(np.diff(pairs[by_pair], prepend=-1))
    best = np.minimum.reduceat(by_pair, starts) if len(starts) else starts  # of a repeated link
    low, high = (x.astype(np.int32) for x in np.divmod(pairs[best], max(n, 1)))
    ranks = minimum_spanning_tree(csr_array((best + 1.0, (low, high)), (n, n)), overwrite=True).data
    used: Ints = order[np.sort(ranks).astype(np.int64) - 1]
    return used


def pair_keys(left: Ints, right: Ints, n: int) -> Ints:
    """One number for each pair of the n items, whichever way round it is given."""
    keys: Ints = np.minimum(left, right) * n + np.maximum(left, right)
    return keys


def _joined_nodes(links: Ints, n: int) -> Ints:
    """The two nodes that each link joins, by union and find."""
    parent = np.arange(n + len(links), dtype=np.int32).data
    children = links.flatten()
    found = children.data
    for i, end in enumerate(found):
        node = n + (i >> 1)
        while (above := parent[end]) != end:
            parent[end] = node  # this whole path is under the new node
            end = above
        parent[end] = node
        found[i] = end
    return children.reshape(-1, 2)


def _malformed(fault: str) -> InputError:
    return InputError(f"The tree is malformed: {fault}.")


def _parts(tree: Any) -> tuple[Array, Floats | None, Floats | None]:
    if hasattr(tree, "children_"):
        return np.asarray(tree.children_).reshape(-1, 2), getattr(tree, "distances_", None), None
    try:
        matrix = np.asarray(tree, float)
    except (TypeError, ValueError):
        matrix = np.empty(0)
    if matrix.ndim != 2 or matrix.shape[1] != 4:
        raise InputError(
            "A sweep takes links(...) with scores, a SciPy linkage matrix of shape (n - 1, 4), or "
            "a fitted AgglomerativeClustering."
        )
    return np.nan_to_num(matrix[:, :2], nan=-1), matrix[:, 2], matrix[:, 3]
