"""Estimates from rows labelled at random within clusters. See docs/reference/methods.md."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from clusterscore.chance import permuted
from clusterscore.measures.pairs import Pairs
from clusterscore.rules.selection import Selection
from clusterscore.stats import binomial
from clusterscore.stats.interval import Interval
from clusterscore.table import luck
from clusterscore.table.labels import Array, Coded, Floats, Ints
from clusterscore.table.scored import Scored
from clusterscore.table.summary import Histogram, Value
from clusterscore.table.tally import run_starts, sum_by, tally
from clusterscore.table.threads import BLOCK

MOST_SHUFFLED = 50_000_000  # labelled rows
COVERS = "It allows for the choice of the rows that were labelled, but not for wrong labels."


@dataclass(frozen=True, eq=False)
class ClusterSample:
    """Cluster i has a_i rows, of which m_i are labelled. Singletons are pure, and are set aside."""

    labelled: Scored  # the labelled rows of the clusters that have two or more rows
    a: Ints  # for each of those clusters
    every: Histogram  # the sizes of all clusters
    labelled_singletons: Ints  # for each class, by the numbers that `labelled` has for labels

    @classmethod
    def of(cls, selection: Selection) -> "ClusterSample":
        # With "unknown" as one more class, the rules settle the clusters of all the rows.
        all_rows = replace(selection, unknown=np.zeros_like(selection.unknown))
        replace(selection.rules, sample="rows").check(all_rows.census)
        table = all_rows.scored
        is_known = ~selection.rules.unknown(table.classes.labels)[table.classes.of_cell]
        is_alone = table.margins[0] == 1
        kept = is_known & ~is_alone
        classes = Coded(table.classes.of_cell[kept], np.arange(len(table.classes)))
        clusters = Coded(table.clusters.of_cell[kept], np.arange(len(table.clusters)))
        labelled = Scored.from_cells(classes, clusters, table.amounts[kept])
        singletons = sum_by(
            table.classes.of_cell, table.cell_copies * (is_known & is_alone), len(table.classes)
        )
        sizes, times = selection.untouched or np.zeros((2, 0), np.int64)
        every = Histogram(
            np.append(table.clusters.sizes, sizes), np.append(table.cluster_copies, times)
        )
        return cls(labelled, table.clusters.sizes[labelled.clusters.labels], every, singletons)

    @property
    def m(self) -> Ints:
        return self.labelled.clusters.sizes

    @cached_property
    def singletons(self) -> float:
        """The share of all rows that are alone."""
        return float(self.every.total(self.every.sizes == 1) / self.every.weight)

    @cached_property
    def _rows_by_size(self) -> tuple[Array, Array]:
        """For each power of two in size: the rows of all clusters, and of those with a label."""
        sizes, times = self.every.profile
        rows = np.bincount(_size_group(sizes), sizes * times)
        return rows, np.bincount(_size_group(self.a), self.a, len(rows))

    @cached_property
    def unseen(self) -> float:
        """The share of all rows in clusters of a size that no labelled row represents."""
        rows, reached = self._rows_by_size
        return float(rows[1:][reached[1:] == 0].sum() / self.every.weight)

    @cached_property
    def _reach(self) -> Floats:
        """For each cluster, the share of its size group's rows in clusters with a label."""
        rows, reached = self._rows_by_size
        groups = _size_group(self.a)
        return reached[groups] / rows[groups]

    @cached_property
    def weights(self) -> Floats:
        weights = self.a / self._reach
        return np.asarray(weights / weights.sum())

    def _of_whole(self, share: Value) -> Value:
        return self.singletons + (1 - self.singletons) * share

    @property
    def purity(self) -> float:
        return min(float(self._of_whole(self.weights @ (self.labelled.majorities / self.m))), 1.0)

    def interval(self, level: float) -> Interval:
        table = self.labelled
        w = self.weights
        c = self._reach
        y = table.majorities / self.m
        unlabelled = 1 - self.m / self.a
        p = min(float(w @ y), 1.0)
        lucky = w @ (
            unlabelled * luck.of_groups(table.clusters, table.majorities, table.amounts) / self.m
        )
        worst = w**2 @ ((1 - c) + c * unlabelled / self.m)
        variance = w**2 @ ((1 - c) * (y - p) ** 2 + c * unlabelled * y * (1 - y) / self.m)
        low = high = p
        if worst > 0:
            n = binomial.effective_trials(p, float(variance), float(worst))
            low = binomial.low(p - float(lucky), n, level)
            high = binomial.high(p, n, level)
        seen = 1 - self.singletons - self.unseen
        return Interval(
            self.singletons + seen * low,
            min(self.singletons + seen * high + self.unseen, 1.0),
            level,
            COVERS,
        )

    @property
    def floor(self) -> float:
        """The largest class's share of all rows. Singletons with no label add to no class."""
        table = self.labelled
        shares = table.amounts * (self.weights / self.m)[table.clusters.of_cell]
        classes = table.classes.labels[table.classes.of_cell]
        alone = self.labelled_singletons / max(self.labelled_singletons.sum(), 1)
        others = np.bincount(classes, shares, len(alone))
        return float((self.singletons * alone + (1 - self.singletons) * others).max(initial=0))

    def chance(self) -> float | None:
        """The same estimate of purity, averaged over permutations of the labelled rows' classes."""
        table = self.labelled
        if not 0 < self.m.sum() <= MOST_SHUFFLED:
            return None
        classes = table.classes.of_cell.repeat(table.amounts)
        clusters = table.clusters.of_cell.repeat(table.amounts)
        at_a_time = min(max(BLOCK // len(classes), 1), 200)
        k = len(table.clusters)
        groups = Coded(
            (np.arange(at_a_time)[:, None] * k + clusters).ravel(), np.arange(at_a_time * k)
        )

        def deal(rng: "np.random.Generator") -> dict[str, Floats]:
            dealt = rng.permuted(np.tile(classes, (at_a_time, 1)), axis=1).ravel()
            group, _, counts = tally(groups, Coded(dealt, np.arange(len(table.classes))))
            tops = np.maximum.reduceat(counts, run_starts(group)).reshape(at_a_time, k)
            return {"purity": self._of_whole(tops @ (self.weights / self.m))}

        return float(permuted.until_precise(deal, len(classes), ["purity"])[0]["purity"].mean())

    @cached_property
    def pairs(self) -> Pairs | None:
        """Unbiased counts of pairs, if every cluster has two labelled rows or is labelled whole."""
        if (self.m >= 2).sum() + self.labelled_singletons.sum() < self.every.count:
            return None
        table = self.labelled
        n = table.amounts.astype(float)
        a = self.a[table.clusters.of_cell].astype(float)
        m = self.m[table.clusters.of_cell].astype(float)
        in_both = (a * (a - 1) / 2 * n * (n - 1) / (m * (m - 1))).sum()
        cells = n * a / m
        alone = self.labelled_singletons
        classes = np.bincount(table.classes.cell_labels, cells, len(alone)) + alone
        across_clusters = ((classes**2).sum() - (cells**2).sum() - alone.sum()) / 2
        rows = float(self.every.weight)
        in_cluster = (self.a * (self.a - 1.0) / 2).sum()
        return Pairs(in_both, in_cluster, in_both + across_clusters, rows * (rows - 1) / 2)


def _size_group(sizes: Ints) -> Ints:
    return np.asarray(np.frexp(sizes)[1] - 1, np.int64)
