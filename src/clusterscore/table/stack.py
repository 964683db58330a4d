"""Many tables as one, with no class or cluster in common, so that they are scored together."""

from dataclasses import dataclass, replace

import numpy as np

from clusterscore.table.labels import Array, Coded, Floats, Ints
from clusterscore.table.scored import Items, Scored
from clusterscore.table.summary import Histogram, Summary
from clusterscore.table.tally import run_starts, sum_by


def apart(table: Ints, groups: Coded) -> tuple[Coded, Ints]:
    """Groups made distinct between tables, though their labels may repeat; and each one's table."""
    width = len(groups.labels)
    keys = table * width + groups.index
    size = int(keys.max(initial=0)) + 1
    if size <= 4 * len(keys):
        used = np.zeros(size, bool)
        used[keys] = True
        distinct = np.flatnonzero(used)
        codes = (used.cumsum() - 1)[keys]
    else:
        distinct, codes = np.unique(keys, return_inverse=True)
    table_of_group, place = np.divmod(distinct, max(width, 1))
    return Coded(codes, groups.labels[place]), table_of_group


def of_sized_items(classes: Ints, clusters: Ints, sizes: Floats) -> Scored:
    """A table for each row of `clusters`, all over the same items."""
    tables = len(clusters)
    k = int(clusters.max()) + 1
    width = int(classes.max()) + 1
    keys = ((np.arange(tables)[:, None] * k + clusters) * width + classes).ravel()
    sizes = np.tile(sizes, tables)
    if tables * k * width <= 4 * len(keys):
        dense = np.bincount(keys, sizes)
        cells = np.flatnonzero(dense)
        amounts = dense[cells]
        cell = (np.cumsum(dense > 0) - 1)[keys]
    else:
        cells, cell = np.unique(keys, return_inverse=True)
        amounts = sum_by(cell, sizes, len(cells))
    cluster, own_class = np.divmod(cells, width)
    truth = Coded(cluster // k * width + own_class, np.arange(tables * width))
    scored = Scored.from_cells(truth, Coded(cluster, np.arange(tables * k)), amounts)
    return replace(scored, items=Items(cell, sizes), table_of_class=scored.classes.labels // width)


def split(stack: Scored) -> list[Scored]:
    """Each table of a stack of counts by itself. Its groups are numbered, not named."""
    assert stack.table_of_class is not None
    table_of_cell = stack.table_of_class[stack.classes.of_cell]
    order = np.argsort(table_of_cell, kind="stable")
    copies = stack.cell_copies
    tables = []
    for cells in np.split(order, run_starts(table_of_cell[order])[1:]):
        sides = [
            np.unique(x.of_cell[cells], return_inverse=True)
            for x in (stack.classes, stack.clusters)
        ]
        truth, pred = (Coded(codes, labels) for labels, codes in sides)
        table = Scored.from_cells(truth, pred, stack.amounts[cells])
        if stack.copies is not None:
            table = table.with_copies(table.clusters.per_group(copies[cells]))
        tables.append(table)
    return tables


@dataclass(frozen=True)
class _OneCluster:
    """The details of a table whose every class is a cell of its only cluster."""

    classes: Histogram

    @property
    def margins(self) -> tuple[Array, Array]:
        sizes = self.classes.sizes
        return np.broadcast_to(self.classes.spread(self.classes.weight), sizes.shape), sizes

    @property
    def majorities(self) -> Array:
        return self.whole().majorities

    @property
    def main_parts(self) -> Array:
        return self.classes.sizes

    @property
    def best_f1(self) -> tuple[Histogram, Floats]:
        a, b = self.margins
        return self.classes, 2 * b / (a + b)

    def total_luck(self, of_clusters: bool) -> float:
        return self.whole().total_luck(of_clusters)

    def whole(self) -> Scored:
        """Classes of one size stand once, which is all that a single cluster's matching needs."""
        sizes = self.classes.sizes
        table = self.classes.table
        entries = np.arange(len(sizes))
        clusters = Coded(np.zeros_like(entries) if table is None else table, entries)
        return Scored.from_cells(Coded(entries, entries), clusters, sizes)


def in_one_cluster(table: Summary) -> Summary:
    """The same classes with a single cluster; of a stack, one for each table."""
    classes = table.classes
    weights = np.atleast_1d(classes.weight)
    clusters = Histogram(weights, None, None if classes.table is None else np.arange(len(weights)))
    return Summary(classes, clusters, classes, _OneCluster(classes), table.items)


def all_apart(table: Summary) -> Summary:
    """The same classes with a cluster for each item."""
    if table.items:
        whole = table.details.whole()
        assert whole.items
        items = np.arange(table.n)
        truth = Coded(whole.classes.of_cell[whole.items.cell], whole.classes.labels)
        scored = Scored.from_cells(truth, Coded(items, items), whole.items.size)
        return replace(scored, items=Items(items, whole.items.size)).summarise()
    classes = table.classes
    sizes = classes.sizes if classes.times is None else classes.sizes.repeat(classes.times)
    each = Coded(np.arange(len(sizes)), np.arange(len(sizes)))
    scored = Scored.from_cells(each, each, np.ones_like(sizes)).with_copies(sizes)
    return replace(scored, table_of_class=classes.table).summarise()
