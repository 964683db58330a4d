"""A table with too many cells to fetch. The engine applies the rules and yields its summary."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeAlias

import narwhals as nw
import numpy as np

from clusterscore.inputs.engine.executor import CELLS, NEEDS_CELLS, Engine
from clusterscore.inputs.engine.label_column import LabelColumn, prepared
from clusterscore.inputs.sources import frames
from clusterscore.inputs.sources.coding import as_values
from clusterscore.inputs.sources.frames import Frame
from clusterscore.rules.rows import Census, Policy, Rules
from clusterscore.rules.sampling import Labelling
from clusterscore.rules.selection import Selection
from clusterscore.table import luck
from clusterscore.table.labels import Array, Coded, Floats, Ints, Label, label_order
from clusterscore.table.scored import Scored
from clusterscore.table.summary import Histogram, Summary, Value
from clusterscore.table.worst import Fault, Holding, Part

MOST_CELLS = 1 << 20  # that are fetched rather than reduced
MOST_PARTS = 20_000  # cells of one group that are fetched to find its largest

# A cell has a class t, a cluster p, and n items. Its cluster has a items, and its class b.
# `alike` is how many such cells it stands for, and `apart` marks the unassigned items' cells.
t, p, n, a, b, alike, apart = map(nw.col, ("t", "p", "n", "a", "b", "alike", "apart"))
CLUSTER = ["p", "apart"]
Row: TypeAlias = dict[str, Value]


def select_in(engine: Engine, pred: int, rules: Rules) -> "Selection | Reduced":
    cells = engine.grouped([pred])
    is_held = engine.plan.truth.source.is_file
    if not (is_held and frames.length(cells) > MOST_CELLS):
        fetched = frames.fetch_if_few(cells, MOST_CELLS)
        if fetched is not None:
            return Selection.of(engine.as_rows([pred], fetched).table(), rules)
    cells = cells if is_held else frames.kept(cells, engine.space)
    cells = cells.select(t=nw.col("x0"), p=nw.col(f"x{pred + 1}"), n=n.cast(nw.Int64))
    truth = engine.plan.truth.source
    clustering = engine.plan.columns[pred + 1].source
    for name, source in ("t", truth), ("p", clustering):
        cells, may_have_met = prepared(cells, name, source)
        if may_have_met:
            cells = frames.kept(cells.group_by("t", "p").agg(n.sum()), engine.space)
    columns = (
        LabelColumn(cells, "t", truth, rules.ignore),
        LabelColumn(cells, "p", clustering, rules.noise),
    )
    reduced = Reduced(engine, pred, rules, *columns)
    if any([column.has_labels_to_merge() for column in columns]):  # noqa: C419 - either may refuse
        return reduced.selection
    if reduced.census.no_truth and frames.totals(cells, p.is_null())[0]:
        engine.check_join()
    if rules.estimates:
        return reduced.labelled_part()
    engine.space.outlive(engine)
    return reduced


@dataclass(frozen=True, eq=False)
class Reduced:
    """It answers as a `Selection` does, and fetches every cell only for what needs them."""

    engine: Engine
    pred: int
    rules: Rules
    truth: LabelColumn
    clustering: LabelColumn
    weights_are: None = field(default=None, init=False)

    def under(self, policy: Policy) -> "Reduced":
        return replace(self, rules=replace(self.rules, unassigned=policy))

    @cached_property
    def noise_labels(self) -> list[Label]:
        labels = self.clustering.labels
        noise = labels[self.rules.noisy(labels)]
        return list(noise[label_order(noise)])

    @property
    def unmatched(self) -> list[tuple[str, object]]:
        return self.rules.unmatched(self.truth.labels, self.clustering.labels)

    @property
    def vanished(self) -> tuple[int, list[Label]]:
        cells = self.truth.cells.filter(self._known).with_columns(kept=_where(~self._no_cluster, n))
        gone = cells.group_by("t").agg(nw.col("kept").sum()).filter(nw.col("kept") == 0)
        first = frames.first(gone.select("t", key=self.truth.in_order).sort("key"), 4)
        return frames.length(gone), self.truth.decoded(first)

    @cached_property
    def _known(self) -> nw.Expr:
        return ~self.truth.among(self.rules.unknown(self.truth.labels))

    @cached_property
    def _no_cluster(self) -> nw.Expr:
        return self.clustering.among(self.rules.noisy(self.clustering.labels))

    @cached_property
    def census(self) -> Census:
        cells = self.truth.cells
        known = self._known
        lacking = self._known & p.is_null()
        terms = (_where(x, n) for x in (~known, known & self._no_cluster, lacking))
        read, no_truth, unassigned, no_cluster = frames.totals(cells, n, *terms)
        census = Census(read, no_truth, unassigned, no_cluster=no_cluster)
        if no_cluster:
            some = cells.filter(lacking).select("t", key=self.truth.in_order).sort("key").head(4)
            classes = self.truth.decoded(as_values(frames.collect(some)[0]))
            census = replace(census, no_cluster_classes=tuple(classes))
        if no_truth:
            assigned = cells.filter(~self._no_cluster).with_columns(labelled=_where(known, n))
            clusters = assigned.group_by("p").agg(nw.col("n", "labelled").sum())
            clusters = clusters.select(nw.col("n", "labelled").cast(nw.Int64))
            labelling = Labelling(*_histogram(clusters, ["n", "labelled"], nw.lit(1)))
            census = replace(census, labelling=labelling)
        return census

    @cached_property
    def has_all_cells(self) -> bool:
        return frames.length(self.truth.cells) <= frames.MAX_FETCHED

    def texts(self, of_clusters: bool) -> list[str]:
        return (self.clustering if of_clusters else self.truth).texts()

    def first_texts(self, of_clusters: bool) -> list[str]:
        return (self.clustering if of_clusters else self.truth).first_texts()

    @cached_property
    def selection(self) -> Selection:
        """The same table in memory."""
        return self._fetched(self.truth.cells)

    def labelled_part(self) -> Selection:
        """The clusters that have a labelled row, in memory, with only the sizes of the others."""
        cells = self.truth.cells
        labelling = self.census.labelling
        if labelling is None:
            return self.selection
        touched = cells.filter(self._known & ~self._no_cluster).select("p").unique()
        assigned = cells.join(touched, on="p").select("t", "p", "n")
        selection = self._fetched(nw.concat([assigned, cells.filter(self._no_cluster)]))
        is_untouched = labelling.labelled == 0
        untouched = labelling.sizes[is_untouched], labelling.times[is_untouched]
        return replace(selection, untouched=untouched)

    def _fetched(self, cells: Frame) -> Selection:
        fetched = frames.fetch(cells, CELLS, NEEDS_CELLS)
        return Selection.of(self.engine.as_rows([self.pred], fetched).table(), self.rules)

    def __reduce__(self) -> tuple[Callable[[Selection], Selection], tuple[Selection]]:
        """A query cannot be pickled, so its cells are."""
        return copy.copy, (self.selection,)

    @property
    def scored(self) -> Scored:
        return self.selection.scored

    def whole(self) -> Scored:
        return self.scored

    def cells_of(self, truth: Coded, pred: Coded) -> Ints:
        return self.selection.cells_of(truth, pred)

    # The frames that the summary is read from.

    @cached_property
    def _cells(self) -> Frame:
        """The scored cells."""
        policy = self.rules.unassigned if self.census.unassigned else None
        cells = self.truth.cells.filter(self._known) if self.census.no_truth else self.truth.cells
        if policy == "drop":
            cells = cells.filter(~self._no_cluster)
        if policy in (None, "drop"):
            return cells.with_columns(apart=nw.lit(0), alike=nw.lit(1, nw.Int64))
        # A null would not join, so the unassigned borrow a label, and `apart` tells them from it.
        kind = cells.collect_schema()["p"]
        label = next(iter(self.noise_labels), 0)
        any_label = nw.lit(str(label) if kind == nw.String else int(label or 0)).cast(kind)
        cells = cells.with_columns(apart=self._no_cluster.cast(nw.Int32))
        cells = cells.with_columns(p=nw.when(apart == 1).then(any_label).otherwise(p))
        cells = cells.group_by("t", *CLUSTER).agg(n.sum())
        is_alone = (apart == 1) & nw.lit(policy == "singletons")
        return self._kept(
            cells.with_columns(n=_one_where(is_alone, n), alike=_one_where(~is_alone, n))
        )

    @cached_property
    def _clusters(self) -> Frame:
        cells = self._cells.with_columns(a=n * alike, spans=nw.lit(1, nw.Int64))
        clusters = cells.group_by(CLUSTER).agg(a.sum(), nw.col("spans").sum(), top=n.max())
        is_alone = (apart == 1) & nw.lit(self.rules.unassigned == "singletons")
        return self._kept(
            clusters.with_columns(a=_one_where(is_alone, a), copies=_one_where(~is_alone, a))
        )

    @cached_property
    def _in_clusters(self) -> Frame:
        return self._kept(self._cells.join(self._clusters.select(*CLUSTER, "a"), on=CLUSTER))

    @cached_property
    def _classes(self) -> Frame:
        cells = self._cells.with_columns(b=n * alike, spans=alike)
        return self._kept(cells.group_by("t").agg(b.sum(), nw.col("spans").sum(), top=n.max()))

    @property
    def _with_margins(self) -> Frame:
        return self._in_clusters.join(self._classes.select("t", "b"), on="t")

    @cached_property
    def _classes_with_f1(self) -> Frame:
        cells = self._with_margins.with_columns(f1=2 * n / (a + b))
        best = cells.group_by("t").agg(nw.col("f1").max())
        return self._kept(self._classes.join(best, on="t"))

    def _kept(self, frame: Frame) -> Frame:
        """DuckDB sums to 128 bits, which is slow to join and to group by."""
        sums = [
            x
            for x, kind in frame.collect_schema().items()
            if kind == nw.Int128 and x not in ("t", "p")
        ]
        narrowed = frame.with_columns(nw.col(sums).cast(nw.Int64)) if sums else frame
        return frames.kept(narrowed, self.engine.space)

    # The summary.

    @cached_property
    def _kinds_of_cell(self) -> list[Array]:
        return _histogram(self._with_margins, ["n", "a", "b"], alike)

    @cached_property
    def _kinds_of_cluster(self) -> list[Array]:
        return _histogram(self._clusters, ["a", "top"], nw.col("copies"))

    @cached_property
    def _kinds_of_class(self) -> list[Array]:
        return _histogram(self._classes, ["b", "top"], nw.lit(1))

    @cached_property
    def summary(self) -> Summary:
        kinds = self._kinds_of_cell, self._kinds_of_cluster, self._kinds_of_class
        cells, clusters, classes = (Histogram(x[0], x[-1]) for x in kinds)
        return Summary(cells, clusters, classes, self)

    @property
    def margins(self) -> tuple[Array, Array]:
        return self._kinds_of_cell[1], self._kinds_of_cell[2]

    @property
    def majorities(self) -> Array:
        return self._kinds_of_cluster[1]

    @property
    def main_parts(self) -> Array:
        return self._kinds_of_class[1]

    @cached_property
    def best_f1(self) -> tuple[Histogram, Floats]:
        sizes, f1, times = _histogram(self._classes_with_f1, ["b", "f1"], nw.lit(1))
        return Histogram(sizes, times), f1

    def total_luck(self, of_clusters: bool) -> float:
        top = nw.col("top")
        groups, keys = (self._clusters, CLUSTER) if of_clusters else (self._classes, ["t"])
        copies = nw.col("copies") if of_clusters else nw.lit(1)
        is_whole = (nw.col("spans") == 1) | (top == 1)  # then its luck needs no cells
        whole = groups.filter(is_whole).select(luck=copies / top)
        cells = self._cells.join(groups.filter(~is_whole).select(*keys, "top"), on=keys)
        cells = cells.with_columns(terms=luck.against(top, n) * alike)
        mixed = cells.group_by(keys).agg(top.max(), nw.col("terms").sum())
        mixed = mixed.select(
            luck=nw.min_horizontal(top.cast(nw.Float64), luck.uncapped(top, nw.col("terms")))
        )
        sums = (frames.first(part.select(nw.col("luck").sum()), 1)[0] for part in (whole, mixed))
        return float(sum(total or 0 for total in sums))

    def worst(self, fault: Fault, top: int, parts: int) -> list[Holding]:
        of_clusters = fault == "mixed"
        groups = self._worst_groups(fault, top) if top else []
        own = CLUSTER if of_clusters else ["t"]
        cells: dict[tuple[Value, ...], list[Row]] = {
            tuple(x[key] for key in own): [] for x in groups
        }
        for cell in self._cells_of(groups, of_clusters, parts):
            cells.get(tuple(cell[key] for key in own), []).append(cell)
        found = []
        for group, held in zip(groups, cells.values(), strict=True):
            largest = [
                Part(
                    self._label(x, not of_clusters),
                    int(x["held"]),
                    int(x["b" if of_clusters else "a"]),
                    int(x["held"] // x["n"]),
                )
                for x in held[:parts]
            ]
            best = min(held, key=lambda x: (-x["f1"], x["last"], x["key"]))
            match = (
                None
                if of_clusters
                else Part(self._label(best, True), int(best["n"]), int(best["a"]))
            )
            found.append(
                Holding(
                    self._label(group, of_clusters),
                    int(group["size"]),
                    int(group["spans"]),
                    largest,
                    match,
                )
            )
        return found

    def _worst_groups(self, fault: Fault, top: int) -> list[Row]:
        if fault == "mixed":
            groups = self._clusters.with_columns(size=a, bad=a - nw.col("top"))
        elif fault == "split":
            groups = self._classes.with_columns(size=b, bad=b - nw.col("top"))
        else:
            groups = self._classes_with_f1.with_columns(size=b, bad=nw.col("f1") * -1)
        groups = self._with_order(groups, of_clusters=fault == "mixed")
        rows = _rows(groups.sort("bad", "last", "key", descending=[True, False, False]).head(top))
        return sorted(rows, key=lambda row: (-row["bad"], row["last"], row["key"]))

    def _cells_of(self, groups: list[Row], of_clusters: bool, parts: int) -> list[Row]:
        """At least each group's largest `parts` cells and its best match, largest first."""
        if not groups:
            return []
        key = nw.col(side := "p" if of_clusters else "t")
        cells = self._kept(self._in_clusters.filter(key.is_in([x[side] for x in groups])))
        cells = self._with_order(
            cells.join(self._classes.select("t", "b"), on="t"), not of_clusters
        )
        cells = cells.with_columns(held=n if of_clusters else n * alike, f1=2 * n / (a + b))
        rows = []
        for group in groups:
            if group["spans"] > MOST_PARTS:  # too many to fetch whole
                is_own = key == group[side]
                if of_clusters:
                    is_own &= apart == group["apart"]
                for by, most in ("held", parts), ("f1", 1):
                    own = cells.filter(is_own).sort(
                        by, "last", "key", descending=[True, False, False]
                    )
                    rows += [row for row in _rows(own.head(most)) if row not in rows]
                cells = cells.filter(~is_own)
        return sorted(rows + _rows(cells), key=lambda row: (-row["held"], row["last"], row["key"]))

    def _with_order(self, frame: Frame, of_clusters: bool) -> Frame:
        """With the columns that put labels in order. A nameless cluster comes `last`."""
        if not of_clusters:
            return frame.with_columns(key=self.truth.in_order, last=nw.lit(0))
        last = apart if self._unassigned_label is None else nw.lit(0)
        return frame.with_columns(key=self.clustering.in_order, last=last)

    @property
    def _unassigned_label(self) -> Label:
        is_named = self.rules.unassigned == "cluster" and self.noise_labels
        return self.noise_labels[0] if is_named else None

    def _label(self, row: Row, of_cluster: bool) -> Label:
        if not of_cluster:
            return self.truth.decoded([row["t"]])[0]
        return self._unassigned_label if row["apart"] else self.clustering.decoded([row["p"]])[0]


def _where(condition: nw.Expr, value: nw.Expr) -> nw.Expr:
    return nw.when(condition).then(value).otherwise(0)


def _one_where(condition: nw.Expr, otherwise: nw.Expr) -> nw.Expr:
    return nw.when(condition).then(1).otherwise(otherwise).cast(nw.Int64)


def _histogram(frame: Frame, keys: list[str], times: nw.Expr) -> list[Array]:
    """The distinct values of some columns, in order, and last how often each occurs."""
    counted = (
        frame.with_columns(times=times.cast(nw.Int64)).group_by(keys).agg(nw.col("times").sum())
    )
    counted = counted.select(*keys, nw.col("times").cast(nw.Int64))
    columns = [
        np.asarray(x, float if name == "f1" else np.int64)
        for name, x in zip([*keys, ""], frames.fetch(counted, "kinds of cell"), strict=True)
    ]
    order = np.lexsort(columns[::-1])
    return [column[order] for column in columns]


def _rows(frame: Frame) -> list[Row]:
    names = frame.collect_schema().names()
    columns = map(as_values, frames.collect(frame))
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]
