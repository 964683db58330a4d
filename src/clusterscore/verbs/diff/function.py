"""The function `diff`: from its arguments to its result."""

from __future__ import annotations

from clusterscore.inputs.dataset import open_dataset
from clusterscore.inputs.options import Columns, Data, Labels, Marks, Options, described
from clusterscore.inputs.plan.planning import Request
from clusterscore.rules.rows import UNSET, Policy
from clusterscore.table.weights import WeightsAre
from clusterscore.verbs.diff.change import Change


@described
def diff(
    old: Labels = None,
    new: Labels = None,
    *,
    data: Data = None,
    id: Columns = None,
    by_order: bool = False,
    exact_ids: bool = False,
    weights: Labels = None,
    weights_are: WeightsAre | None = None,
    ignore: Marks = UNSET,
    noise: Marks = UNSET,
    unassigned: Policy | None = None,
) -> Change:
    """Say what changed from one clustering of some items to another.

    `ignore`, `noise` and `unassigned` apply to both sides alike.

    >>> diff(list("aaaabb"), [1, 1, 2, 2, 3, 3]).summary()
    'Of 2 old clusters, 1 split (into 2 new clusters) and 1 stayed the same.'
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
    with open_dataset(Request(old, new, options, roles=("old", "new"))) as dataset:
        return Change(dataset.table(), dataset.rules, dataset.origin())
