"""For each pair of items, how many classes (t) and clusters (c) hold both, without listing pairs.

Items in the same groups are one kind. Pairs are first counted by their patterns of membership in a
few large groups. A sparse product over the small groups then finds the pairs to correct.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from clusterscore import progress
from clusterscore.table.labels import Array, Floats, Ints
from clusterscore.table.overlaps import Overlaps, Sparse

MOST_PATTERNS = 3_000
BLOCK = 1 << 18  # pairs at a time, so that they stay in cache


def _alike(members: Sparse) -> tuple[Ints, Ints]:
    """Each row's kind, and a row of each kind. Rows are told apart by one more entry each round."""
    lengths = np.diff(members.indptr)
    kind = np.zeros(members.shape[0], np.int64)
    rows = np.flatnonzero(lengths)
    step = 0
    kinds = 1
    while len(rows):
        keys = kind[rows] * members.shape[1] + members.indices[members.indptr[rows] + step]
        distinct, codes = np.unique(keys, return_inverse=True)
        kind[rows] = kinds + codes
        kinds = kinds + len(distinct)
        step = step + 1
        rows = rows[(lengths[rows] > step) & (np.bincount(codes)[codes] > 1)]
    _, first, kind = np.unique(kind, return_index=True, return_inverse=True)
    return kind, first


def _factors(members: Sparse, worth: Array) -> tuple[Sparse, Sparse]:
    """Two matrices whose product is the code of each two rows."""
    return members.multiply(worth).tocsr(), members.T.tocsr()


@dataclass(frozen=True)
class SharedGroups:
    """A pair's code is t * base + c."""

    base: int
    codes: int  # how many there could be
    items: Floats  # of each kind
    own: Ints  # each kind's code with itself
    pattern: Ints  # of each kind
    by_pattern: tuple[Sparse, Sparse]  # the factors for the large groups
    small: tuple[Sparse, Sparse]  # and, by kind, for the small ones
    work: float  # about how many pairs are visited

    @classmethod
    def of(cls, cover: Overlaps) -> "SharedGroups":
        from scipy.sparse import hstack

        base = int(cover.pred.memberships.max()) + 1
        codes = base * (int(cover.truth.memberships.max()) + 1)
        both = hstack([cover.truth.members, cover.pred.members], format="csr")
        kind, first = _alike(both)
        both = both[first]
        worth = np.repeat([base, 1], [len(cover.truth.labels), len(cover.pred.labels)]).astype(
            np.int32
        )
        large, work = _large_groups(both)
        pattern, example = _alike(both[:, large])
        small = np.setdiff1d(np.arange(both.shape[1]), large)
        by_pattern = _factors(both[example][:, large], worth[large])
        by_kind = _factors(both[:, small], worth[small])
        items = np.bincount(kind).astype(float)
        return cls(base, codes, items, both @ worth, pattern, by_pattern, by_kind, work + codes)

    @property
    def t_and_c(self) -> tuple[Ints, Ints]:
        """For each code, the numbers of shared classes and of shared clusters."""
        return np.divmod(np.arange(self.codes), self.base)

    def histogram(self) -> Array:
        """How many ordered pairs of two items have each code."""
        by_large, sizes = self._by_large_groups()
        total = np.bincount(by_large.ravel(), np.outer(sizes, sizes).ravel(), self.codes)
        for rows, found, before in self._corrections(by_large):
            pairs = self.items[rows].repeat(np.diff(found.indptr)) * self.items.take(found.indices)
            total += np.bincount(found.data, pairs, self.codes)
            if before is None:
                total[0] -= pairs.sum()
            else:
                total -= np.bincount(before, pairs, self.codes)
        return total - np.bincount(self.own, self.items, self.codes)

    def sums(self, values: list[Floats]) -> Floats:
        """For each kind, the sum of a value of the code over all items, itself included."""
        by_large, sizes = self._by_large_groups()
        sums = np.array([(value[by_large] @ sizes)[self.pattern] for value in values])
        for rows, found, before in self._corrections(by_large):
            codes = found.data.astype(np.int64)
            for total, value in zip(sums, values, strict=True):
                found.data = value.take(codes) - (
                    value[0] if before is None else value.take(before)
                )
                total[rows] += found @ self.items
        return sums

    def _by_large_groups(self) -> tuple[Array, Array]:
        """The code of each two patterns, and each pattern's items."""
        weighted, plain = self.by_pattern
        return (weighted @ plain).toarray(), np.bincount(self.pattern, self.items)

    def _corrections(self, by_large: Array) -> Iterator[tuple[slice, Sparse, Array | None]]:
        """The pairs that share a small group: their true codes, and those first counted."""
        weighted, plain = self.small
        work = (weighted.sign() @ np.diff(plain.indptr).astype(float)).cumsum()
        # The product's own set-up takes time in proportion to the kinds.
        starts = np.flatnonzero(
            np.diff(work // max(BLOCK, 4 * len(work), self.codes), prepend=-1)
        ).tolist()
        for start, stop in progress.track(
            [*zip(starts, [*starts[1:], len(work)], strict=True)], "Pairing"
        ):
            found = weighted[start:stop] @ plain
            before = None
            if by_large.any():
                own = self.pattern[start:stop].repeat(np.diff(found.indptr)) * len(by_large)
                before = by_large.ravel().take(own + self.pattern.take(found.indices))
                found.data += before
            yield slice(start, stop), found, before


def _large_groups(members: Sparse) -> tuple[Ints, float]:
    """The largest groups, as many as makes the least work; and that work."""
    sizes = np.bincount(members.indices, minlength=members.shape[1]).astype(float)
    order = np.argsort(-sizes, kind="stable")
    left = np.append((sizes[order] ** 2)[::-1].cumsum()[::-1], 0)
    best = 0
    least = left[0]
    count = 1
    while count <= len(order) and sizes[order[count - 1]] > 300:
        patterns = len(_alike(members[:, order[:count]])[1])
        if patterns > MOST_PATTERNS:
            break
        if (work := patterns**2 + 2 * left[count]) < least:  # a correction costs twice a count
            best = count
            least = work
        count += max(count // 4, 1)
    return np.sort(order[:best]), float(least)
