"""Which rows to label, so that a few of them say the most about a clustering's purity."""

import numpy as np

from clusterscore.table.labels import Ints

PART = 10  # rows of a cluster that are drawn together, at most


def rows_to_label(clusters: Ints, sizes: Ints, n: int, rng: "np.random.Generator") -> Ints:
    """About n rows, in a random order. A cluster whose entry in `sizes` is under 2 gives none."""
    wanted = _rows_of_each(np.where(sizes > 1, sizes, 0), n, rng)
    # A few random rows are enough for the large clusters. That saves sorting every row.
    few = rng.choice(len(clusters), min(100 * n, len(clusters)), replace=False)
    needs_all = np.bincount(clusters[few], minlength=len(sizes)) < wanted
    rows = few[~needs_all[clusters[few]]]
    if needs_all.any():
        rows = np.append(rows, rng.permutation(np.flatnonzero(needs_all[clusters])))
    rows = rows[np.argsort(clusters[rows], kind="stable")]
    own = clusters[rows]
    return rng.permutation(rows[np.arange(len(rows)) - np.searchsorted(own, own) < wanted[own]])


def _rows_of_each(sizes: Ints, n: int, rng: "np.random.Generator") -> Ints:
    """Cut the clusters into parts, order those by their cluster's size, and take every so many."""
    if n >= sizes.sum():
        return sizes
    order = rng.permutation(np.flatnonzero(sizes))
    order = order[np.argsort(sizes[order], kind="stable")]
    parts = -(-sizes[order] // PART)
    step = min(sizes.sum() / n, parts.sum())
    points = np.arange(rng.uniform(0, step), parts.sum(), step)
    taken = np.bincount(np.searchsorted(parts.cumsum(), points, "right"), minlength=len(parts))
    wanted = np.zeros_like(sizes)
    wanted[order] = np.round(taken * sizes[order] / parts)
    return wanted
