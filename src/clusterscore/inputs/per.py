"""Rows that belong to several datasets, counted together as one stack of tables."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import compress, pairwise
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from clusterscore.errors import InputError, counted, examples, option, quoted, within
from clusterscore.inputs.rows import Rows
from clusterscore.rules.rows import Rules
from clusterscore.rules.selection import Selection
from clusterscore.table.counted import Table
from clusterscore.table.groups import Groups, tidied
from clusterscore.table.labels import Array, Coded, Ints, Mask, is_none, objects, ranks
from clusterscore.table.stack import apart
from clusterscore.table.tally import run_starts, tally

if TYPE_CHECKING:
    from clusterscore.inputs.dataset import Selected

Rule: TypeAlias = Callable[[Array], Mask]  # a verdict on one dataset's distinct labels


@dataclass(frozen=True)
class Stack:
    table: Table  # no two datasets share a group, though their labels may be equal
    dataset_of_class: Ints
    dataset_of_cluster: Ints
    names: Coded  # each cell's dataset

    @classmethod
    def of(cls, rows: Rows, truth: Coded, pred: Coded) -> "Stack":
        given = [*rows.per, pred, truth]
        *places, counts = tally(*given, weights=rows.times)
        columns = [
            Groups.of(Coded(i, x.labels), counts).tidied()
            for i, x in zip(places, given, strict=True)
        ]
        if any(column.labels.dtype == object for column in columns):  # labels may have merged
            *places, counts = tally(*columns, weights=counts)
            columns = [Coded(i, x.labels) for i, x in zip(places, columns, strict=True)]
        *per, pred, truth = columns
        names = _combined(per)
        truth, dataset_of_class = apart(names.codes, truth)
        pred, dataset_of_cluster = apart(names.codes, pred)
        table = replace(Table.from_cells(truth, pred, counts), weights_are=rows.weights_are)
        return cls(table, dataset_of_class, dataset_of_cluster, names)

    def selection(self, rules: Rules) -> Selection:
        """The table under the rules, each of which judges one dataset at a time."""
        classes = self.table.classes
        clusters = self.table.clusters
        names = self.names.labels
        unknown = _in_each(rules, rules.unknown, classes.labels, self.dataset_of_class, names)
        no_cluster = _in_each(
            rules, rules.no_cluster, clusters.labels, self.dataset_of_cluster, names
        )
        return Selection(self.table, rules, unknown, no_cluster)

    def check_each(self, selection: Selection, has_truth: Mask) -> None:
        """Let the rules check each dataset that lacks a cluster label or many truth labels."""
        table = self.table
        rules = selection.rules
        known = ~selection.unknown[table.classes.of_cell]
        is_labelled = table.clusters.largest(known)[table.clusters.of_cell]
        lacking = is_none(table.clusters.labels)[table.clusters.of_cell]
        doubtful = self.with_any(lacking & (rules.unassigned is None))
        if rules.sample is None and not known.all():
            balance = np.bincount(self.names.codes, np.where(known, table.counts, -table.counts))
            doubtful |= self.with_any(~is_labelled) | (balance < 0)
        for dataset in np.flatnonzero(doubtful & has_truth).tolist():
            cells = slice(*np.searchsorted(self.names.codes, [dataset, dataset + 1]))
            truth, pred = (_part_of(side, cells) for side in (table.classes, table.clusters))
            own = Table.from_cells(truth, pred, table.counts[cells])
            with within(f"the dataset {quoted(str(self.names.labels[dataset]))}"):
                rules.check(Selection.of(replace(own, weights_are=table.weights_are), rules).census)

    def with_any(self, cells: Mask) -> Mask:
        """Which datasets have one of these cells."""
        return np.bincount(self.names.codes, cells, len(self.names.labels)) > 0


def _part_of(side: Groups, cells: slice) -> Coded:
    """The labels of one dataset's cells. Its groups stand together in the stack."""
    groups = side.of_cell[cells]
    return Coded(groups - groups.min(), side.labels[groups.min() : groups.max() + 1])


def _in_each(rules: Rules, rule: Rule, labels: Array, dataset_of: Ints, names: Array) -> Mask:
    """A rule's verdict on each dataset's labels. Datasets with the same suspects share one."""
    found = np.zeros(len(labels), bool)
    suspects = np.flatnonzero(rules.suspects(labels))
    if not len(suspects):
        return found
    bounds = np.searchsorted(dataset_of, np.arange(len(names) + 1)).tolist()
    starts = run_starts(dataset_of[suspects])
    values = labels[suspects].tolist()
    flags = []
    verdicts: dict[tuple[object, ...], list[bool]] = {}
    datasets = dataset_of[suspects[starts]].tolist()
    for dataset, (start, end) in zip(
        datasets, pairwise([*starts.tolist(), len(values)]), strict=True
    ):
        first = bounds[dataset]
        last = bounds[dataset + 1]
        key = (last - first, *values[start:end])
        if key not in verdicts:
            with within(f"the dataset {quoted(str(names[dataset]))}"):
                verdicts[key] = rule(labels[first:last])[suspects[start:end] - first].tolist()
        flags += verdicts[key]
    found[suspects] = flags
    return found


def datasets_of(rows: Rows) -> Coded:
    """Each row's dataset, in the order in which a stack has them."""
    if not rows.per:
        return Coded(np.zeros(len(rows.truth), np.int64), objects([""]))
    columns = [tidied(column) for column in rows.per]
    if len(columns) == 1:
        return columns[0]
    order = np.lexsort([column.codes for column in reversed(columns)])
    return _combined([column[order] for column in columns])[ranks(order)]


def has_any_label(column: Coded, datasets: Coded) -> Mask:
    """Which datasets have a label in this column."""
    column = tidied(column)
    return np.bincount(datasets.codes, ~is_none(column.labels)[column.codes]) > 0


def marked_rows(rules: Rules, rule: Rule, column: Coded, datasets: Coded) -> Mask:
    """The rows whose label a rule picks out, within their own dataset."""
    if len(datasets.labels) == 1:
        groups = tidied(column)
        return rule(groups.labels)[groups.codes]
    groups, dataset_of = apart(datasets.codes, tidied(column))
    return _in_each(rules, rule, groups.labels, dataset_of, datasets.labels)[groups.codes]


def _combined(per: list[Coded]) -> Coded:
    """One name for each combination of the columns, whose cells are in order."""
    if len(per) == 1:
        return per[0]
    is_first = np.any([np.diff(column.codes, prepend=-1) != 0 for column in per], axis=0)
    parts = zip(*(column[is_first].values.tolist() for column in per), strict=True)
    return Coded(
        is_first.cumsum() - 1,
        objects([None if None in x else "/".join(map(str, x)) for x in parts]),
    )


@dataclass(frozen=True)
class StackedRun:
    """One clustering of each of some datasets."""

    selections: "Sequence[Selected]"  # a stack of them all, or one for each
    names: list[str]
    has_truth: Mask  # of every dataset, also those that are left out for having none
    left_out: list[str]
    has_run: Mask  # of the datasets in `names`


def run_of(rows: Rows, rules: Rules) -> StackedRun:
    weightless: list[str] = []
    if rows.weights_are and not rows.has_weight.all():
        every = Stack.of(replace(rows, times=None), rows.truth, rows.truth).names.labels.tolist()
        rows = rows[rows.has_weight]
        weighted = set(Stack.of(rows, rows.truth, rows.truth).names.labels.tolist())
        weightless = [str(name) for name in every if name not in weighted]
    stack = Stack.of(rows, rows.truth, rows.preds[0])
    table = stack.table
    labels = stack.names.labels
    selection = stack.selection(rules)
    known = ~selection.unknown[table.classes.of_cell]
    if nameless := int(table.counts @ (known & is_none(labels)[stack.names.codes])):
        raise InputError(
            f"The column in {option('per')} is empty for {counted(nameless, 'labelled row')}.",
            "Give those rows a value, or remove them from the input.",
            f"If a text such as NA is a real value in a file, use {option('na', '')}.",
        )
    has_truth = stack.with_any(known)
    has_run = stack.with_any(known & ~is_none(table.clusters.labels)[table.clusters.of_cell])
    names, left_out = (
        [str(x) for x in labels[which].tolist() if x is not None]
        for which in (has_truth, ~has_truth)
    )
    run = StackedRun([], names, has_truth, left_out + weightless, has_run[has_truth])
    if not has_run.any():
        return run
    if (has_run != has_truth).any():
        return replace(
            run, selections=run_of(rows[has_run[datasets_of(rows).codes]], rules).selections
        )
    is_kept = known & ~selection.no_cluster[table.clusters.of_cell]
    if rules.unassigned == "drop" and (emptied := has_truth & ~stack.with_any(is_kept)).any():
        raise InputError(
            f"Nothing is left to score in {examples(labels[emptied].tolist())}, because every "
            "item there is an outlier.",
            f"Use {option('unassigned', 'singletons')} or {option('unassigned', 'cluster')}.",
        )
    stack.check_each(selection, has_truth)
    # The rows of a dataset with no truth are only counted, so any table can have them.
    selection = replace(
        selection, table_of_class=(has_truth.cumsum() - 1).clip(0)[stack.dataset_of_class]
    )
    selections = [selection] if rows.sizes is None else _one_by_one(rows, has_truth, rules)
    return replace(run, selections=selections)


def each_dataset(rows: Rows) -> list[Rows]:
    """The rows of each dataset by themselves."""
    codes = datasets_of(rows).codes
    order = np.argsort(codes, kind="stable")
    return [rows[part] for part in np.split(order, run_starts(codes[order])[1:])]


def _one_by_one(rows: Rows, has_truth: Mask, rules: Rules) -> list[Selection]:
    """With sizes, each dataset has shuffles of its own."""
    parts = compress(each_dataset(rows), has_truth)
    return [Selection.of(part.table(), rules) for part in parts]
