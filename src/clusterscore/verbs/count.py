"""Counting a contingency table, to be stored, added to others or scored later."""

from __future__ import annotations

from clusterscore.inputs.dataset import open_dataset, plain_table
from clusterscore.inputs.options import Columns, Data, Labels, Options, described
from clusterscore.inputs.plan.planning import Request
from clusterscore.table.counted import Table
from clusterscore.table.weights import WeightsAre


@described
def count(
    truth: Labels = None,
    pred: Labels = None,
    *,
    data: Data = None,
    id: Columns = None,
    by_order: bool = False,
    exact_ids: bool = False,
    weights: Labels = None,
    weights_are: WeightsAre | None = None,
) -> Table:
    """Count the items of each class in each cluster.

    Missing and noise labels are kept as cells, so that tables can be added before `Report`
    decides which rows count.

    >>> count(["a", "a", None], [1, 1, -1]).to_rows()
    [(None, -1, 1), ('a', 1, 2)]
    """
    options = Options(
        data=data,
        id=id,
        by_order=by_order,
        exact_ids=exact_ids,
        weights=weights,
        weights_are=weights_are,
    )
    if table := plain_table(truth, pred, options):
        return table.sealed()
    with open_dataset(Request(truth, pred, options)) as dataset:
        return dataset.table()
