"""The row rules, applied to a counted table's cells."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from clusterscore.errors import InputError, option
from clusterscore.rules.rows import Census, Policy, Rules
from clusterscore.rules.sampling import Labelling
from clusterscore.table import worst
from clusterscore.table.counted import Table
from clusterscore.table.labels import Array, Coded, Ints, Label, Mask, is_none
from clusterscore.table.scored import Items, Scored
from clusterscore.table.summary import Profile, Summary
from clusterscore.table.tally import run_starts, sum_by
from clusterscore.table.weights import MAX_SIZED, WeightsAre

GLIMPSE = 200  # labels


@dataclass(frozen=True)
class Merged:
    """The cells that are left once entries have been dropped, or moved to other clusters."""

    truth: Coded
    pred: Coded
    totals: Array
    # For each entry that was kept:
    old_cell: Ints
    new_cell: Ints
    amounts: Array


@dataclass(frozen=True, eq=False)
class Selection:
    """A counted table, with the rules' verdict on each of its groups."""

    counted: Table
    rules: Rules
    unknown: Mask  # of the classes: missing or ignored
    no_cluster: Mask  # of the clusters: missing or noise
    table_of_class: Ints | None = None  # in a stack of tables
    # The sizes of clusters with no labelled row that an engine left out of the table.
    untouched: Profile | None = None

    @classmethod
    def of(cls, table: Table, rules: Rules) -> "Selection":
        if table.sizes and rules.estimates:
            raise InputError(
                f"{option('sample', rules.sample)} cannot take weights that are sizes.",
                f"Leave out the weights, or use {option('sample', 'rows')}.",
            )
        unknown = rules.unknown(table.classes.labels)
        return cls(table, rules, unknown, rules.no_cluster(table.clusters.labels))

    def under(self, policy: Policy) -> "Selection":
        return replace(self, rules=replace(self.rules, unassigned=policy))

    def worst(self, fault: worst.Fault, top: int, parts: int) -> list[worst.Holding]:
        which = worst.order(self.scored, fault, top)
        return worst.holdings(self.scored, which, fault == "mixed", parts)

    @property
    def has_all_cells(self) -> bool:
        return True

    @property
    def weights_are(self) -> WeightsAre | None:
        return self.counted.weights_are

    @property
    def noise_labels(self) -> list[Label]:
        return [x for x in self.counted.clusters.labels[self.no_cluster].tolist() if x is not None]

    @property
    def unmatched(self) -> list[tuple[str, object]]:
        return self.rules.unmatched(self.counted.classes.labels, self.counted.clusters.labels)

    @property
    def vanished(self) -> tuple[int, list[Label]]:
        """How many classes have no item with a cluster, and the first few of them."""
        classes = self.counted.classes
        is_gone = ~self.unknown & ~classes.largest(~self._unassigned)
        return int(is_gone.sum()), classes.labels[is_gone][:4].tolist()

    @cached_property
    def _known(self) -> Mask:
        return ~self.unknown[self.counted.classes.of_cell]

    @cached_property
    def _unassigned(self) -> Mask:
        return self._known & self.no_cluster[self.counted.clusters.of_cell]

    @cached_property
    def census(self) -> Census:
        table = self.counted
        empty = table.sizes.empty if table.sizes else 0
        elsewhere = int(self.untouched[0] @ self.untouched[1]) if self.untouched else 0
        no_truth = int(table.classes.sizes @ self.unknown) + elsewhere
        unit = "item" if table.weights_are == "counts" else "row"
        labelling = self._labelling if no_truth else None
        census = Census(
            table.n + empty + elsewhere, no_truth, 0, empty, labelling=labelling, unit=unit
        )
        if not self.no_cluster.any():
            return census
        lacking = self._known & is_none(table.clusters.labels)[table.clusters.of_cell]
        classes = table.classes.labels[table.classes.of_cell[lacking][:4]]
        return replace(
            census,
            unassigned=int(table.counts @ self._unassigned),
            no_cluster=int(table.counts @ lacking),
            no_cluster_classes=tuple(classes.tolist()),
        )

    @cached_property
    def _labelling(self) -> Labelling:
        clusters = self.counted.clusters
        labelled = sum_by(clusters.of_cell, self.counted.counts * self._known, len(clusters))
        sizes = clusters.sizes[~self.no_cluster]
        more_sizes, more_times = self.untouched or np.zeros((2, 0), np.int64)
        return Labelling(
            np.append(sizes, more_sizes),
            np.append(labelled[~self.no_cluster], np.zeros_like(more_sizes)),
            np.append(np.ones_like(sizes), more_times),
        )

    def texts(self, of_clusters: bool) -> list[str]:
        """One side's labels, if they are text."""
        labels = (self.counted.clusters if of_clusters else self.counted.classes).labels
        if labels.dtype != object or not isinstance(labels[0], str):
            return []
        return list(filter(None, labels.tolist()))

    def first_texts(self, of_clusters: bool) -> list[str]:
        """A few of one side's labels, in order, to show what they are like."""
        labels = (self.counted.clusters if of_clusters else self.counted.classes).labels
        return [label for label in labels[:GLIMPSE].tolist() if isinstance(label, str)]

    @cached_property
    def summary(self) -> Summary:
        return self.scored.summarise()

    @property
    def scored(self) -> Scored:
        return self._resolved[0]

    def cells_of(self, truth: Coded, pred: Coded) -> Ints:
        """The scored cell of each coded row; -1 if it was not scored."""
        return np.append(self._resolved[1], -1).take(self.counted.locate(truth, pred))

    @cached_property
    def _resolved(self) -> tuple[Scored, Ints]:
        """The table to score, and the cell of it that each counted cell went to (-1 for none)."""
        table = self.counted
        regroups = self.rules.unassigned is not None and self.no_cluster.any()
        if not (regroups or table.sizes or self.unknown.any()):
            scored = Scored(table.classes, table.clusters, table.counts)
            return replace(scored, table_of_class=self.table_of_class), np.arange(len(table.counts))
        merged = self._merged()
        scored = self._with_sizes(merged) if table.sizes else self._with_counts(merged)
        if self.rules.unassigned == "drop" and self._unassigned.any():
            scored = replace(
                scored, dropped=scored.classes.per_group(self._lost[merged.truth.codes])
            )
        if self.rules.samples_classes:
            scored = self._with_unlabelled_rows(scored, merged.pred)
        if self.table_of_class is not None:
            tables = scored.classes.per_group(self.table_of_class[merged.truth.codes])
            scored = replace(scored, table_of_class=tables)
        cell_of = np.full(len(table.counts), -1)
        cell_of[merged.old_cell] = merged.new_cell
        return scored, cell_of

    def _merged(self) -> Merged:
        table = self.counted
        cells, amounts = entries(table)
        kept = self._known[cells]
        if self.rules.unassigned == "drop":
            kept &= ~self._unassigned[cells]
        cells = cells[kept]
        amounts = amounts[kept]
        classes = table.classes.of_cell[cells]
        clusters = self._clusters_of(cells)
        keys = clusters.codes * len(table.classes) + classes
        order = np.argsort(keys, kind="stable")  # quick, as only the unassigned entries moved
        starts = run_starts(keys[order])
        first = order[starts]
        return Merged(
            truth=Coded(classes[first], table.classes.labels),
            pred=clusters[first],
            totals=np.add.reduceat(amounts[order], starts),
            old_cell=cells[order],
            new_cell=np.arange(len(starts)).repeat(np.diff(starts, append=len(order))),
            amounts=amounts[order],
        )

    def _with_sizes(self, merged: Merged) -> Scored:
        scored = Scored.from_cells(merged.truth, merged.pred, merged.totals)
        return replace(scored, items=Items(merged.new_cell, merged.amounts))

    def _with_counts(self, merged: Merged) -> Scored:
        """A class's singletons are one cell of one item, with a copy for each of them."""
        is_copied = merged.pred.codes >= len(self.counted.clusters)
        scored = Scored.from_cells(merged.truth, merged.pred, np.where(is_copied, 1, merged.totals))
        if not is_copied.any():
            return scored
        return scored.with_copies(scored.clusters.per_group(np.where(is_copied, merged.totals, 1)))

    @cached_property
    def _lost(self) -> Array:
        """For each counted class, the amount that has no cluster."""
        cells, amounts = entries(self.counted)
        classes = self.counted.classes
        return sum_by(classes.of_cell[cells], amounts * self._unassigned[cells], len(classes))

    def _with_unlabelled_rows(self, scored: Scored, pred: Coded) -> Scored:
        """Under a sample of classes, a cluster's size includes its unlabelled rows."""
        clusters = self._merged_into[self.counted.clusters.of_cell]
        unlabelled = sum_by(clusters, self.counted.counts * ~self._known, len(pred.labels))
        sizes = scored.clusters.sizes + scored.clusters.per_group(unlabelled[pred.codes])
        return replace(scored, clusters=replace(scored.clusters, sizes=sizes))

    @cached_property
    def _merged_into(self) -> Ints:
        """Each cluster's own place; or, where the unassigned are one cluster, their first."""
        places = np.arange(len(self.no_cluster))
        if self.rules.unassigned == "cluster" and self._unassigned.any():
            clusters = self.counted.clusters
            table_of = np.zeros(len(places), np.int64)
            if self.table_of_class is not None:
                table_of = clusters.per_group(self.table_of_class[self.counted.classes.of_cell])
            used = clusters.of_cell[self._unassigned]
            first = np.full(table_of.max() + 1, len(places) - 1)
            np.minimum.at(first, table_of[used], used)
            places[self.no_cluster] = first[table_of[self.no_cluster]]
        return places

    def _clusters_of(self, cells: Ints) -> Coded:
        """The cluster that each entry is scored in."""
        table = self.counted
        codes = self._merged_into[table.clusters.of_cell[cells]]
        labels = table.clusters.labels
        alone = self._unassigned[cells]
        if self.rules.unassigned == "singletons" and alone.any():
            # Counted items are alike, so a class's share one nameless cluster, which is copied.
            own = np.arange(alone.sum()) if table.sizes else table.classes.of_cell[cells[alone]]
            codes[alone] = len(labels) + own
            labels = np.append(labels, np.full(own.max() + 1, None))
        return Coded(codes, labels)


def entries(table: Table) -> tuple[Ints, Array]:
    """What the rules keep or move as one: a cell with its count, or an item with its size."""
    if not table.sizes:
        return np.arange(len(table.counts)), table.counts
    if table.n > MAX_SIZED:
        raise InputError(
            f"There are {table.n:,} items with sizes, which is above the limit of {MAX_SIZED:,}.",
            "Score a random sample of the rows.",
        )
    return table.sizes.cell.repeat(table.sizes.times), table.sizes.size.repeat(table.sizes.times)
