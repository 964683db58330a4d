"""Lists of single rows: those that purity counts as wrong, and those that changed cluster."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from clusterscore.display.paper import as_csv
from clusterscore.errors import InputError, examples, option
from clusterscore.inputs.dataset import open_dataset
from clusterscore.inputs.options import Columns, Data, Labels, Marks, Options, described
from clusterscore.inputs.plan.plan import id_titles
from clusterscore.inputs.plan.planning import Request
from clusterscore.inputs.rows import Rows
from clusterscore.inputs.sources.ids import id_order
from clusterscore.rules.rows import UNSET, Policy, Sample
from clusterscore.rules.selection import Selection
from clusterscore.table.labels import Array, Ints, Label, is_none, objects
from clusterscore.table.scored import Scored
from clusterscore.table.weights import WeightsAre
from clusterscore.verbs.diff.change import Change
from clusterscore.verbs.evaluate.report import report_of


@dataclass(frozen=True, slots=True)
class Misplaced:
    """A row that is not of its cluster's most common class.

    Attributes:
        id: The row's id if it has one, and otherwise its number from 1.
        truth: Its class.
        pred: Its cluster.
        majority: That cluster's most common class.
    """

    id: Any
    truth: Label
    pred: Label
    majority: Label


@dataclass(frozen=True, slots=True)
class Moved:
    """A row that did not go where most of its old cluster went.

    Attributes:
        id: The row's id if it has one, and otherwise its number from 1.
        old: Its old cluster.
        new: Its new cluster.
        successor: The new cluster to which most of its old cluster went.
    """

    id: Any
    old: Label
    new: Label
    successor: Label


Row = TypeVar("Row", bound=Misplaced | Moved)


class Listing(list[Row]):
    """A list of records, in the order of their ids."""

    def __init__(self, rows: Iterable[Row], header: Sequence[str]) -> None:
        super().__init__(rows)
        self.header = header

    def to_csv(self) -> str:
        """The rows as CSV. Text that a spreadsheet would run as a formula gets an apostrophe."""
        lines: list[Sequence[object]] = [self.header]
        for row in self:
            id, *labels = (getattr(row, field) for field in row.__slots__)
            lines.append([*id, *labels] if isinstance(id, tuple) else [id, *labels])
        return as_csv(lines)


def _columns(rows: Rows, chosen: Ints, cells: Ints, table: Scored, last: Array) -> list[list[Any]]:
    """The id, class and cluster of the chosen rows, and a `last` label that each cell has."""
    ids = chosen + 1
    if rows.ids is not None:
        ids = (rows.ids if isinstance(rows.ids, np.ndarray) else objects(rows.ids))[chosen]
        order = id_order(ids)
        ids = ids[order]
        chosen = chosen[order]
    labels = table.classes.cell_labels, table.clusters.cell_labels, last
    return [ids.tolist(), *(column[cells[chosen]].tolist() for column in labels)]


@described
def misplaced(
    truth: Labels = None,
    pred: Labels = None,
    *,
    candidate: str | None = None,
    data: Data = None,
    id: Columns = None,
    by_order: bool = False,
    exact_ids: bool = False,
    weights: Labels = None,
    weights_are: WeightsAre | None = None,
    ignore: Marks = UNSET,
    noise: Marks = UNSET,
    unassigned: Policy | None = None,
    sample: Sample | None = None,
) -> Listing[Misplaced]:
    """List the rows that are not of their cluster's most common class.

    Args:
        candidate: The name of the clustering to list, if `pred` holds several as in `compare`.

    >>> misplaced({"x": "cat", "y": "cat", "z": "dog"}, {"x": 1, "y": 1, "z": 1})
    [Misplaced(id='z', truth='dog', pred=1, majority='cat')]
    """
    options = Options(
        data=data,
        id=id,
        by_order=by_order,
        exact_ids=exact_ids,
        weights=weights,
        weights_are=weights_are,
        ignore=ignore,
        noise=noise,
        unassigned=unassigned,
        sample=sample,
    )
    with open_dataset(
        Request(truth, pred, options, many=candidate is not None), numbered=True
    ) as dataset:
        if candidate is not None and candidate not in dataset.names:
            raise InputError(
                f"{option('candidate', candidate)} is not one of {examples(dataset.names, 10)}."
            )
        which = 0 if candidate is None else dataset.names.index(candidate)
        rows = dataset.each_row(which)
    selection = Selection.of(rows.table(), dataset.rules)
    table = report_of(selection, dataset.origin(which))._selection.scored
    cells = selection.cells_of(rows.truth, rows.preds[0])
    leading = table.majority_cells[table.clusters.of_cell]
    wrong = np.flatnonzero((cells >= 0) & (cells != leading[cells]) & rows.has_weight)
    columns = _columns(rows, wrong, cells, table, table.classes.cell_labels[leading])
    return Listing(
        map(Misplaced, *columns),
        [*id_titles(dataset.plan.row_names), "class", "cluster", "majority"],
    )


@described
def moved(
    old: Labels = None,
    new: Labels = None,
    *,
    merges: bool = False,
    data: Data = None,
    id: Columns = None,
    by_order: bool = False,
    exact_ids: bool = False,
    weights: Labels = None,
    weights_are: WeightsAre | None = None,
    ignore: Marks = UNSET,
    noise: Marks = UNSET,
    unassigned: Policy | None = None,
) -> Listing[Moved]:
    """List the rows that did not follow most of their old cluster to its new one.

    Args:
        merges: Also list the rows of an old cluster that a larger one absorbed.

    >>> moved({"x": "a", "y": "a", "z": "a"}, {"x": 1, "y": 1, "z": 2})
    [Moved(id='z', old='a', new=2, successor=1)]
    """
    options = Options(
        data=data,
        id=id,
        by_order=by_order,
        exact_ids=exact_ids,
        weights=weights,
        weights_are=weights_are,
        ignore=ignore,
        noise=noise,
        unassigned=unassigned,
    )
    with open_dataset(Request(old, new, options, roles=("old", "new")), numbered=True) as dataset:
        rows = dataset.each_row(0)
    change = Change(rows.table(), dataset.rules, dataset.origin())
    table = change._table
    cells = change._cells_of(rows.truth, rows.preds[0])
    main = table.main_cells[table.classes.of_cell]
    # A singleton made from noise succeeds only a cluster that was that one item.
    is_stranded = is_none(table.clusters.cell_labels) & (table.amounts < table.margins[1])
    is_elsewhere = (np.arange(len(main)) != main) | is_stranded
    if merges:
        is_elsewhere |= np.arange(len(main)) != table.majority_cells[table.clusters.of_cell]
    has_left = np.flatnonzero((cells >= 0) & is_elsewhere[cells] & rows.has_weight)
    columns = _columns(rows, has_left, cells, table, table.clusters.cell_labels[main])
    return Listing(
        map(Moved, *columns), [*id_titles(dataset.plan.row_names), "old", "new", "successor"]
    )
