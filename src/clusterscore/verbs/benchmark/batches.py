"""The counted tables of a study. A batch is the datasets of one input, with every run."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from clusterscore import progress
from clusterscore.errors import InputError, examples, option, quoted, within
from clusterscore.files.columns import named
from clusterscore.inputs.dataset import Dataset, Selected, open_dataset
from clusterscore.inputs.options import Given, Options
from clusterscore.inputs.per import StackedRun, each_dataset, run_of
from clusterscore.inputs.plan.plan import Origin
from clusterscore.inputs.plan.planning import Request, as_columns
from clusterscore.measures.catalogue import Measure
from clusterscore.stats import fairness, stability, verdicts
from clusterscore.table.labels import Floats, Mask
from clusterscore.verbs.benchmark import arguments


@dataclass(frozen=True)
class Run:
    tables: Sequence[Selected]  # a stack, or a table for each dataset that it has
    has_dataset: Mask


@dataclass(frozen=True)
class Batch:
    datasets: list[str]
    left_out: list[str]  # datasets with no truth label
    origin: Origin
    runs: dict[str, dict[str, Run]] = field(default_factory=dict)  # by method and by name
    stability: dict[str, Floats] = field(default_factory=dict)  # for methods with several runs
    # For each dataset and each two methods, where the runs will be tested within datasets.
    item_variances: Floats | None = None

    @property
    def tables(self) -> list[Selected]:
        return [x for runs in self.runs.values() for run in runs.values() for x in run.tables]


def batches_of(
    truth: Given, methods: Given, per: Given, by: Measure, options: Options
) -> list[Batch]:
    inputs = list(arguments.each_input(truth, methods, options))
    tested_by = by if len(inputs) < verdicts.FEWEST_DATASETS else None
    found = []
    asked: dict[Given, None] = {}
    columns: dict[str, None] = {}
    for name, own_truth, own_methods, own in progress.track(inputs, "Counting"):
        preds, runs = arguments.runs_asked_for(own_methods, has_data=own.get("data") is not None)
        request = Request(
            own_truth,
            preds,
            own,
            many=True,
            per=as_columns(per, own),
            may_lack_preds=len(inputs) > 1,
        )
        with (
            within(f"the dataset {quoted(name)}" if name else None),
            open_dataset(request) as dataset,
        ):
            found.append(
                batch_of(name, dataset, arguments.columns_by_method(runs, dataset.names), tested_by)
            )
        asked |= dict.fromkeys(glob for _, globs in runs for glob in globs)
        columns |= dict.fromkeys(dataset.names)
    if unmatched := [glob for glob in asked if not named(list(columns), glob, glob=True)]:
        raise InputError(
            f"No column of clusters matches {examples(unmatched)}, which was given as a method.",
            f"Choose from {examples(columns, 10)}.",
        )
    if len({x.weights_are == "sizes" for batch in found for x in batch.tables}) > 1:
        raise InputError(
            "The weights of some datasets read as sizes, and those of others as counts.",
            f"Say which they are with {option('weights_are')}.",
        )
    return found


def batch_of(
    name: str, dataset: Dataset, methods: dict[str, list[int]], tested_by: Measure | None
) -> Batch:
    runs = []
    for i in progress.track(range(len(dataset.names)), "Counting"):
        with within(quoted(dataset.names[i]) if len(dataset.names) > 1 else None):
            run = (
                run_of(dataset.rows([i]), dataset.rules) if dataset.plan.per else _whole(dataset, i)
            )
        runs.append(Run(run.selections, run.has_run))
    prefix = f"{name}/" if name and dataset.plan.per else name
    datasets, left_out = (
        [prefix + x or "the data" for x in names] for names in (run.names, run.left_out)
    )
    if not datasets:
        return Batch([], left_out, dataset.origin())
    fairness.check_same_rows(dataset)
    by_method = {
        method: {dataset.names[i]: runs[i] for i in own} for method, own in methods.items()
    }
    agreement = {
        method: stability.mean_ari(dataset.rows(own), dataset.rules)[run.has_truth]
        for method, own in methods.items()
        if len(own) > 1
    }
    batch = Batch(datasets, left_out, dataset.origin(), by_method, agreement)
    if not tested_by or len(agreement) < 2 or len(datasets) >= verdicts.FEWEST_DATASETS:
        return batch
    rows = dataset.rows(range(len(runs)))
    variances = []
    for d, part in enumerate(compress(each_dataset(rows[rows.has_weight]), run.has_truth)):
        present = [[i for i in own if runs[i].has_dataset[d]] for own in methods.values()]
        variances.append(verdicts.item_variances(tested_by, part, dataset.rules, present))
    return replace(batch, item_variances=np.array(variances))


def _whole(dataset: Dataset, pred: int) -> StackedRun:
    """An input that is one dataset."""
    selection = dataset.selection(pred)
    census = selection.census
    labelled = census.read - census.no_truth
    if not labelled:
        return StackedRun([], [], np.zeros(1, bool), [""], np.zeros(0, bool))
    has_run = census.no_cluster < labelled
    if has_run:
        dataset.rules.check(census)
    return StackedRun(
        [selection] if has_run else [], [""], np.ones(1, bool), [], np.array([has_run])
    )
