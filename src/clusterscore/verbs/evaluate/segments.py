"""A clustering's scores for each value of a column, such as a country. The clusters stay whole."""

from dataclasses import dataclass

import numpy as np

from clusterscore.inputs.per import datasets_of
from clusterscore.inputs.rows import Rows
from clusterscore.measures import bcubed
from clusterscore.measures.ratio import ratio
from clusterscore.rules.selection import Selection
from clusterscore.table.labels import Floats, Label
from clusterscore.table.summary import Value


@dataclass(frozen=True, slots=True)
class Segment:
    """The scores of one segment's items. A wrong merge across two segments counts against both."""

    label: Label
    n: int
    purity: float
    pair_precision: float
    pair_recall: float
    bcubed_precision: float
    bcubed_recall: float


def segments_of(rows: Rows, selection: Selection) -> list[Segment]:
    """The segments are the values of `rows.per`. The lowest B-cubed F1 comes first."""
    rows = rows[rows.has_weight] if rows.sizes is not None else rows.grouped()
    table = selection.scored
    cell = selection.cells_of(rows.truth, rows.preds[0])
    rows = rows[cell >= 0]
    cell = cell[cell >= 0]
    segment = datasets_of(rows)
    items = np.ones(len(cell)) if rows.times is None else rows.times
    own = 1.0 if rows.sizes is None else rows.sizes  # an item makes no pair with itself

    def total(per_item: Value) -> Floats:
        return np.asarray(np.bincount(segment.codes, items * own * per_item), float)

    n = table.amounts[cell]
    a, b = (sizes[cell] for sizes in table.margins)
    is_majority = cell == table.majority_cells[table.clusters.of_cell[cell]]
    means = bcubed.Means(total(n / a) / total(1), total(n / b) / total(1))
    columns = [
        segment.labels,
        np.bincount(segment.codes, items).astype(np.int64),
        total(is_majority) / total(1),
        ratio(total(n - own), total(a - own), 1.0),
        ratio(total(n - own), total(b - own), 1.0),
        means.precision,
        means.recall,
    ]
    order = np.argsort(bcubed.f1(means), kind="stable")
    return list(map(Segment, *(column[order].tolist() for column in columns)))
