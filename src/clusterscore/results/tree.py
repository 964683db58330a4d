"""A hierarchy of merges: checked once, and cut at any k."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from clusterscore.errors import InputError, counted
from clusterscore.table.labels import Ints, Mask


@dataclass(frozen=True)
class Tree:
    """Merge m joins the two nodes `children[m]` into node n + m. Nodes below n are the items."""

    children: Ints
    tied: Mask  # for k = 1..n: whether no height gives that cut

    @classmethod
    def of(cls, tree: Any, n: int) -> "Tree":
        children, heights, sizes = _parts(tree)
        if len(children) != n - 1:
            raise InputError(
                f"The tree has {counted(len(children), 'merge')}, but a full tree over "
                f"{counted(n, 'item')} has {n - 1:,}. Either it is partial (fit it with "
                "compute_full_tree=True), or it was built on other rows."
            )
        exists = (children >= 0) & (children < n + np.arange(n - 1)[:, None]) & (children % 1 == 0)
        if not exists.all():
            row = int(np.argmin(exists.all(axis=1)))
            raise _malformed(f"merge {row} joins a node that does not exist by then")
        children = children.astype(np.int64)
        if len(twice := np.flatnonzero(np.bincount(children.ravel()) > 1)):
            raise _malformed(f"node {twice[0]} is merged more than once")
        if not (heights >= 0).all():
            raise _malformed("a height is negative or missing")
        if sizes is not None and (np.append(np.ones(n), sizes)[children].sum(1) != sizes).any():
            raise _malformed("its fourth column is not the merged clusters' sizes")
        below, above = np.maximum.accumulate(heights), np.minimum.accumulate(heights[::-1])[::-1]
        tied = np.zeros(n, bool)
        tied[1:-1] = (below[:-1] >= above[1:])[::-1]
        return cls(children, tied)

    def cut(self, k: int) -> Ints:
        n = len(self.tied)
        if not isinstance(k, int | np.integer) or not 1 <= k <= n:
            raise InputError(f"k must be a whole number from 1 to {n:,}, not {k!r}.")
        root = np.arange(2 * n - k)
        root[self.children[: n - k]] = np.arange(n, 2 * n - k)[:, None]
        while not np.array_equal(higher := root[root], root):
            root = higher
        _, first, cluster = np.unique(root[:n], return_index=True, return_inverse=True)
        numbered: Ints = first.argsort().argsort()[cluster]
        return numbered

    def nodes(self, k: int) -> Mask:
        """Which nodes are the clusters of a cut."""
        n = len(self.tied)
        standing = np.arange(2 * n - 1) < 2 * n - k
        standing[self.children[: n - k]] = False
        return standing


def _malformed(fault: str) -> InputError:
    return InputError(f"The tree is malformed: {fault}.")


def _parts(tree: Any) -> tuple[Any, Any, Any]:
    if hasattr(tree, "children_"):
        children = np.asarray(tree.children_).reshape(-1, 2)
        return children, getattr(tree, "distances_", np.arange(len(children))), None
    try:
        matrix = np.asarray(tree, float)
    except (TypeError, ValueError):
        matrix = np.empty(0)
    if matrix.ndim != 2 or matrix.shape[1] != 4:
        raise InputError(
            "The tree must be a SciPy linkage matrix, of shape (n - 1, 4), or a fitted "
            "AgglomerativeClustering."
        )
    return np.nan_to_num(matrix[:, :2], nan=-1), matrix[:, 2], matrix[:, 3]
