"""The function `benchmark`: from its arguments to its result."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import cast

from clusterscore.errors import InputError, option
from clusterscore.inputs.dataset import open_dataset, rules_in
from clusterscore.inputs.options import Columns, Data, Input, Labels, Marks, Options, described
from clusterscore.inputs.plan.planning import Request
from clusterscore.measures.catalogue import measure
from clusterscore.rules.rows import UNSET, Policy, Sample
from clusterscore.table.weights import WeightsAre
from clusterscore.verbs.benchmark.batches import batch_of, batches_of
from clusterscore.verbs.benchmark.study import Average, Parts, Study
from clusterscore.verbs.sheets import Show, names_to_show


@described
def benchmark(
    truth: Labels = None,
    methods: Labels = None,
    *,
    per: Labels = None,
    average: Average = "datasets",
    by: str | None = None,
    show: Show = None,
    data: Data | Mapping[Hashable, Input] = None,
    id: Columns = None,
    by_order: bool = False,
    exact_ids: bool = False,
    weights: Labels = None,
    weights_are: WeightsAre | None = None,
    ignore: Marks = UNSET,
    noise: Marks = UNSET,
    unassigned: Policy | None = None,
    sample: Sample | None = None,
) -> Study:
    """Rank methods by their mean score over datasets.

    Args:
        truth: A column of `data`, or labels; or a dict of dataset to labels.
        methods: Names and globs of columns, each a method; or a dict of method to its runs, as a
            glob, as labels or as a list of them; or such a dict for each dataset.
        data: One input, or a list or dict with one for each dataset.
        per: A column, or several, that names each row's dataset.
        by: The measure to rank by; ARI by default.
        show: More measures to print.

    >>> runs = {"steady": [[0, 0, 1, 1], [1, 1, 0, 0]], "erratic": [[0, 0, 1, 1], [0, 1, 0, 1]]}
    >>> study = benchmark({"toy": [5, 5, 7, 7]}, {"toy": runs})
    >>> [(x.name, x.mean, x.stability) for x in study.methods]
    [('steady', 1.0, 1.0), ('erratic', 0.25, -0.5)]
    """
    options = Options(
        data=cast(Data, data),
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
    _refuse_estimates(options)
    by = measure(by or "ari").name
    shown = names_to_show(show, [])
    return Study(batches_of(truth, methods, per, measure(by), options), by, shown, average)


def parts_of(request: Request, show: Show, average: Average) -> Study:
    """One clustering, scored separately for each value of the request's `per` columns."""
    _refuse_estimates(request.options)
    with open_dataset(request) as dataset:
        batch = batch_of("", dataset, {dataset.origin().pred or "the clustering": [0]}, None)
    return Parts([batch], "ari", names_to_show(show, ["nmi", "bcubed_f1"]), average)


def _refuse_estimates(options: Options) -> None:
    if rules_in(options).estimates:
        raise InputError(
            f"{option('sample', options['sample'])} cannot be used across several datasets or "
            "parts.",
            f"To score only the labelled rows, use {option('sample', 'rows')}.",
            "To get estimates, score one dataset at a time.",
        )
