"""The function `evaluate`: from its arguments to its result."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, overload

from clusterscore.errors import InputError, option
from clusterscore.files.file import ColumnName
from clusterscore.inputs.dataset import open_dataset, plain_table, rules_in
from clusterscore.inputs.options import ArrayLike, Columns, Data, Labels, Marks, Options, described
from clusterscore.inputs.plan.plan import Origin
from clusterscore.inputs.plan.planning import Request, as_columns
from clusterscore.rules.rows import UNSET, Policy, Sample
from clusterscore.rules.selection import Selection
from clusterscore.table.weights import WeightsAre
from clusterscore.verbs.evaluate.report import Report, report_of
from clusterscore.verbs.evaluate.reports import as_truth, report_on, report_with_segments
from clusterscore.verbs.sheets import Show

if TYPE_CHECKING:
    from clusterscore.verbs.benchmark.study import Average, Study


@overload
def evaluate(
    truth: Labels = ...,
    pred: Labels = ...,
    *,
    segments: Labels = ...,
    per: None = ...,
    average: Average = ...,
    show: Show = ...,
    data: Data = ...,
    id: Columns = ...,
    by_order: bool = ...,
    exact_ids: bool = ...,
    weights: Labels = ...,
    weights_are: WeightsAre | None = ...,
    ignore: Marks = ...,
    noise: Marks = ...,
    unassigned: Policy | None = ...,
    sample: Sample | None = ...,
) -> Report: ...


@overload
def evaluate(
    truth: Labels = ...,
    pred: Labels = ...,
    *,
    segments: Labels = ...,
    per: ColumnName | Iterable[object] | ArrayLike,
    average: Average = ...,
    show: Show = ...,
    data: Data = ...,
    id: Columns = ...,
    by_order: bool = ...,
    exact_ids: bool = ...,
    weights: Labels = ...,
    weights_are: WeightsAre | None = ...,
    ignore: Marks = ...,
    noise: Marks = ...,
    unassigned: Policy | None = ...,
    sample: Sample | None = ...,
) -> Study: ...


@described
def evaluate(
    truth: Labels = None,
    pred: Labels = None,
    *,
    segments: Labels = None,
    per: Labels = None,
    average: Average = "datasets",
    show: Show = None,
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
) -> Report | Study:
    """Score a clustering against known labels.

    Args:
        segments: A column, such as a country, by which to break the scores down. The clusters stay
            whole.
        per: A column, or several, in each of whose values the labels start again, as the senses of
            different words do. Each part is scored separately, and the result is a `Study` of one
            method.
        show: With `per`, the measures to print beside purity and ARI.

    >>> report = evaluate(list("AAAAAABBBB"), [1, 1, 1, 1, 2, 2, 1, 2, 2, 2])
    >>> report.purity, report.k, report.floor, round(report.chance("purity"), 4)
    (0.7, 2, 0.6, 0.6619)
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
    if per is not None:
        from clusterscore.verbs.benchmark.function import parts_of

        if segments is not None:
            raise InputError(
                f"{option('per')} and {option('segments')} cannot be used together.",
                f"Use {option('per')} if each part is a separate dataset, and "
                f"{option('segments')} to break down the scores of one clustering.",
            )
        return parts_of(Request(truth, pred, options, per=as_columns(per, options)), show, average)
    if average != "datasets" or show is not None:
        raise InputError(
            f"{option('average')} and {option('show')} would be ignored without {option('per')}.",
            "Leave them out.",
        )
    if segments is not None:
        request = Request(
            as_truth(truth, options), pred, options, per=as_columns(segments, options)
        )
        with open_dataset(request) as dataset:
            return report_with_segments(dataset)
    if table := plain_table(truth, pred, options):
        return report_of(Selection.of(table, rules_in(options)), Origin())
    with open_dataset(Request(as_truth(truth, options), pred, options)) as dataset:
        return report_on(dataset)
