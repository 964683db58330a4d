"""The function `compare`: from its arguments to its result."""

from __future__ import annotations

from dataclasses import replace

from clusterscore import progress
from clusterscore.errors import quoted, within
from clusterscore.inputs.dataset import Dataset, open_dataset, rules_in
from clusterscore.inputs.options import Columns, Data, Labels, Marks, Options, described
from clusterscore.inputs.plan.planning import Request
from clusterscore.inputs.sources.judged import Judged
from clusterscore.measures.catalogue import measure
from clusterscore.rules import sampling
from clusterscore.rules.rows import UNSET, Policy, Sample
from clusterscore.table.counted import Table
from clusterscore.table.weights import WeightsAre
from clusterscore.verbs.compare.comparison import RIVALS, Comparison
from clusterscore.verbs.compare.ranking import Ranking
from clusterscore.verbs.evaluate.report import Report
from clusterscore.verbs.evaluate.reports import as_truth, report_on
from clusterscore.verbs.sheets import Show, names_to_show


@described
def compare(
    truth: Labels = None,
    preds: Labels = None,
    *,
    by: str | None = None,
    ties: bool | None = None,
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
) -> Comparison:
    """Rank clusterings of the same items.

    Args:
        preds: A dict of name to labels; or names and globs of columns in `data`, which may then
            list any number of inputs after the truth's. None takes every other column.
        by: The measure to rank by. It is ARI, or pair F1 for a sample of classes or judged pairs.
            Where k differs, it must be a measure that can rank across k.
        ties: Use False to skip the tests of significance, which saves time.
        show: More measures to print.

    >>> compare([0, 0, 1, 1], {"right": [5, 5, 7, 7], "pure but split": [1, 2, 3, 4]}).best
    'right'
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
    sampling.refuse_within_clusters(sample, "compare")
    is_sample = rules_in(options).samples_classes or isinstance(truth, Judged)
    ranker = measure(by or ("pair_f1" if is_sample else "ari"))
    shown = names_to_show(show, [])
    with open_dataset(Request(as_truth(truth, options), preds, options, many=True)) as dataset:
        reports = [
            _report(dataset, i) for i in progress.track(range(len(dataset.names)), "Counting")
        ]
        rows, findings = Ranking(dataset, reports, ranker).result(ties is not False)
        places = {name: i for i, name in enumerate(dataset.names)}
        ordered = {row.name: reports[places[row.name]] for row in rows}
        rivals = [x.name for x in rows[1 : RIVALS + 1] if x.tied or x is rows[1]]
        tables = {}
        if dataset.in_memory or all(x.k < 1000 for x in rows):  # or it would take a large fetch
            best = places[rows[0].name]
            tables = {name: _between(dataset, best, places[name]) for name in rivals}
        return Comparison(ranker.name, rows, ordered, findings, tables, shown)


def _report(dataset: Dataset, pred: int) -> Report:
    with within(quoted(dataset.names[pred])):
        return report_on(dataset, pred)


def _between(dataset: Dataset, best: int, rival: int) -> Table:
    rows = dataset.rows([best, rival])
    return replace(rows, truth=rows.preds[0]).table(1)
