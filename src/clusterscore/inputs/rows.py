"""Paired, coded rows, as either executor yields them, and what their weights mean."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from clusterscore.inputs.options import Given
from clusterscore.table.counted import Table
from clusterscore.table.labels import Array, Coded, Floats, Ints, Mask, is_missing, plain
from clusterscore.table.tally import tally
from clusterscore.table.weights import WeightsAre, as_counts, counts_or_sizes, numbers


@dataclass(frozen=True, slots=True)
class Rows:
    """Columns of equal length."""

    truth: Coded
    preds: Sequence[Coded]
    per: Sequence[Coded] = ()
    times: Ints | None = None  # how many items each row stands for
    weights: Array | None = None  # as they were given, until `weighed`
    sizes: Floats | None = None
    weights_are: WeightsAre | None = None
    ids: Given = None  # None stands for row numbers
    linked: Ints | None = None  # the row of each linked id, where the clustering is links

    def __getitem__(self, rows: Array) -> "Rows":
        times = None if self.times is None else self.times[rows]
        sizes = None if self.sizes is None else self.sizes[rows]
        preds, per = ([column[rows] for column in x] for x in (self.preds, self.per))
        return Rows(self.truth[rows], preds, per, times, None, sizes, self.weights_are)

    @property
    def has_weight(self) -> Mask:
        """Which rows have a weight above 0."""
        amounts = self.times if self.sizes is None else self.sizes
        return np.ones(len(self.truth), bool) if amounts is None else amounts > 0

    def table(self, pred: int = 0, *, ordered: bool = True) -> Table:
        if self.sizes is not None:
            return Table.from_sized_rows(self.truth, self.preds[pred], self.sizes, self.times)
        table = Table.from_rows(self.truth, self.preds[pred], self.times, ordered=ordered)
        return replace(table, weights_are="counts") if self.weights_are else table

    def grouped(self) -> "Rows":
        """Each distinct row of labels once, with how many items it stands for."""
        rows = self if self.sizes is None else self[self.has_weight]
        columns = [*rows.per, *rows.preds, rows.truth]
        if math.prod(len(column.labels) for column in columns) >= 2**63:
            return rows
        *places, times = tally(*columns, weights=rows.times)
        *others, truth = map(Coded, places, (column.labels for column in columns))
        return Rows(truth, others[len(rows.per) :], others[: len(rows.per)], times)

    def weighed(self, weights_are: WeightsAre | None) -> "Rows":
        """The rows with their weights checked, and read as counts or as sizes."""
        if self.weights is None:
            return self
        amounts = numbers(self._one_where_no_truth(self.weights), "weight", self.times)
        if weights_are == "sizes" or (weights_are is None and amounts.dtype.kind == "f"):
            return replace(self, weights=None, sizes=amounts.astype(float), weights_are="sizes")
        times = as_counts(amounts, "weight", self.times)
        if weights_are is None and amounts[_present(self.truth)].max(initial=0) > 1:
            self[(amounts > 0) & _present(self.truth)]._refuse_repeated_pairs()
        return replace(self, weights=None, times=times, weights_are="counts")

    def _one_where_no_truth(self, weights: Array) -> Array:
        """A row that only a clustering has need not have a weight. It is counted, not scored."""
        unscored = np.flatnonzero(~_present(self.truth))
        lacking = unscored[[is_missing(weight) for weight in weights[unscored].tolist()]]
        if len(lacking):
            weights = weights.copy()
            weights[lacking] = 1
        return weights

    def _refuse_repeated_pairs(self) -> None:
        for pred in self.preds:
            *_, j, i, rows = tally(*self.per, pred, self.truth, weights=self.times)
            if (repeated := rows > 1).any():
                classes = self.truth.labels[i[repeated]]
                clusters = pred.labels[j[repeated]]
                named = (map(plain, labels.tolist()) for labels in (classes, clusters))
                pairs = sorted(zip(*named, strict=True), key=str)
                raise counts_or_sizes(pairs[:3])


def _present(column: Coded) -> Mask:
    if column.labels.dtype != object:
        return np.ones(len(column), bool)
    missing = np.fromiter(map(is_missing, column.labels.tolist()), bool, len(column.labels))
    return ~missing[column.index]
