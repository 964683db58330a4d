"""Rows that belong to several data sets, counted together as one stack of tables."""

from dataclasses import dataclass, replace

import numpy as np

from clusterscore.errors import InputError, counted, examples, option
from clusterscore.inputs.rows import Rows
from clusterscore.rules.rows import Rules
from clusterscore.rules.selection import Selection
from clusterscore.table.counted import Table
from clusterscore.table.groups import Groups, tidied
from clusterscore.table.labels import Coded, Ints, Mask, is_none, objects
from clusterscore.table.stack import apart
from clusterscore.table.tally import run_starts, tally


@dataclass(frozen=True)
class Stack:
    table: Table  # no two data sets share a group, though their labels may be equal
    dataset_of_class: Ints
    names: Coded  # each cell's data set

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
        (classes, dataset_of_class, i), (clusters, _, j) = (
            apart(names.codes, x) for x in (truth, pred)
        )
        truth, pred = Coded(classes.codes, truth.labels[i]), Coded(clusters.codes, pred.labels[j])
        table = replace(Table.from_cells(truth, pred, counts), weights_are=rows.weights_are)
        return cls(table, dataset_of_class, names)

    def with_any(self, cells: Mask) -> Mask:
        """Which data sets have one of these cells."""
        return np.bincount(self.names.codes, cells, len(self.names.labels)) > 0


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
class Run:
    """One clustering of each of some data sets."""

    selections: list[Selection]  # a stack of them all, or one for each
    names: list[str]
    has_truth: Mask  # of every data set, also those that are left out for having none
    left_out: list[str]


def run_of(rows: Rows, rules: Rules) -> Run:
    weightless: list[str] = []
    if rows.weights_are and not rows.has_weight.all():
        every = Stack.of(replace(rows, times=None), rows.truth, rows.truth).names.labels.tolist()
        rows = rows[rows.has_weight]
        weighted = set(Stack.of(rows, rows.truth, rows.truth).names.labels.tolist())
        weightless = [str(name) for name in every if name not in weighted]
    stack = Stack.of(rows, rows.truth, rows.preds[0])
    table, labels = stack.table, stack.names.labels
    selection = Selection.of(table, rules)
    known = ~selection.unknown[table.classes.of_cell]
    if nameless := int(table.counts @ (known & is_none(labels)[stack.names.codes])):
        raise InputError(
            f"{counted(nameless, 'row')} with a truth label have no data set in {option('per')}."
        )
    has_truth = stack.with_any(known)
    lacking = is_none(table.clusters.labels) | (selection.no_cluster & (rules.unassigned == "drop"))
    if (absent := has_truth & ~stack.with_any(known & ~lacking[table.clusters.of_cell])).any():
        raise InputError(
            f"There is no cluster to score in the data set {examples(labels[absent].tolist())}."
        )
    # The rows of a data set with no truth are only counted, so any table can have them.
    selection = replace(
        selection, table_of_class=(has_truth.cumsum() - 1).clip(0)[stack.dataset_of_class]
    )
    selections = [selection] if rows.sizes is None else _one_by_one(rows, has_truth, rules)
    names, left_out = (
        [str(x) for x in labels[which].tolist() if x is not None]
        for which in (has_truth, ~has_truth)
    )
    return Run(selections, names, has_truth, left_out + weightless)


def _one_by_one(rows: Rows, has_truth: Mask, rules: Rules) -> list[Selection]:
    """With sizes, each data set has shuffles of its own."""
    tidy = [tidied(x).codes for x in rows.per]
    order = np.lexsort(tidy[::-1])
    starts = np.unique(np.concatenate([run_starts(codes[order]) for codes in tidy]))
    parts = zip(np.split(order, starts[1:]), has_truth, strict=True)
    return [Selection.of(rows[part].table(), rules) for part, is_scored in parts if is_scored]
