"""The rows that purity counts as wrong."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from clusterscore.inputs.dataset import Ids, open_dataset
from clusterscore.inputs.rows import Dataset, Rows
from clusterscore.results.records import majority_cells
from clusterscore.results.report import Report
from clusterscore.table.labels import Ints, Label, objects
from clusterscore.table.rules import NOISE, Policy


@dataclass(frozen=True, slots=True)
class Misplaced:
    id: Any  # the row's id if it has one; else its number, from 1
    truth: Label
    pred: Label
    majority: Label


def scored_cells(report: Report, rows: Rows, pred: int = 0) -> Ints:
    """The cell of the report's table that each row went to; -1 if it was not scored."""
    counted_cells = report.selection.counted.locate(rows.truth, rows.preds[pred])
    return np.append(report.cell_of, -1).take(counted_cells)


def misplaced_rows(report: Report, dataset: Dataset, pred: int = 0) -> list[Misplaced]:
    rows, table = dataset.each_row(pred), report.table
    cells = scored_cells(report, rows)
    leading = majority_cells(table)[table.clusters.of_cell[cells]]
    counts = True if rows.weights is None else rows.weights > 0
    wrong = np.flatnonzero((cells >= 0) & (cells != leading) & counts)
    ids = wrong + 1 if rows.ids is None else objects(rows.ids)[wrong]
    classes = table.classes.labels[table.classes.of_cell]
    clusters = table.clusters.labels[table.clusters.of_cell]
    columns = ids, classes[cells[wrong]], clusters[cells[wrong]], classes[leading[wrong]]
    return list(map(Misplaced, *(column.tolist() for column in columns)))


def misplaced(
    truth: Any = None,
    pred: Any = None,
    *,
    data: Any = None,
    id: Ids = None,
    by_order: bool = False,
    weights: Any = None,
    ignore: Any = (),
    noise: Any = NOISE,
    unassigned: Policy | None = None,
) -> list[Misplaced]:
    """The scored rows outside their cluster's majority. The arguments are those of `evaluate`.

    >>> misplaced({"x": "cat", "y": "cat", "z": "dog"}, {"x": 1, "y": 1, "z": 1})
    [Misplaced(id='z', truth='dog', pred=1, majority='cat')]
    """
    with open_dataset(truth, pred, data, id, by_order, weights, numbered=True) as dataset:
        return misplaced_rows(Report(dataset.table(), ignore, noise, unassigned), dataset)
