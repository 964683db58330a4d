"""From the arguments of `benchmark` to batches: the datasets of one input, with every run."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, combinations
from pathlib import PurePath

import numpy as np

from clusterscore import progress
from clusterscore.errors import InputError, examples, option, quoted, within
from clusterscore.files.columns import named
from clusterscore.inputs.dataset import Dataset, Selected, open_dataset
from clusterscore.inputs.options import Given, Options
from clusterscore.inputs.per import Stack, run_of
from clusterscore.inputs.plan.plan import Origin, short_paths
from clusterscore.inputs.plan.planning import Request, is_name
from clusterscore.inputs.sources.source import names_file
from clusterscore.measures.catalogue import MEASURES
from clusterscore.rules.rows import as_list
from clusterscore.stats import fairness
from clusterscore.table.counted import Table
from clusterscore.table.labels import Floats
from clusterscore.table.scored import Scored


@dataclass(frozen=True)
class Batch:
    datasets: list[str]
    left_out: list[str]  # datasets with no truth label
    runs: dict[str, dict[str, Sequence[Selected]]]  # by method and run: a stack, or a table each
    stability: dict[str, Floats]  # for each method with several runs, on each dataset
    origin: Origin

    @property
    def tables(self) -> list[Selected]:
        return [x for runs in self.runs.values() for run in runs.values() for x in run]

    @property
    def has_sizes(self) -> bool:
        return self.tables[0].weights_are == "sizes"


def batches_of(truth: Given, methods: Given, per: Given, options: Options) -> list[Batch]:
    are_names = _is_list_of(is_name, per) and options.get("data") is not None
    columns = list(per) if are_names and len(set(per)) == len(per) else [per]
    found = []
    for name, own_truth, own_methods, own in progress.track(
        [*_inputs(truth, methods, options)], "Counting"
    ):
        preds, runs = _runs(own_methods, has_data=own.get("data") is not None)
        request = Request(own_truth, preds, own, many=True, per=[] if per is None else columns)
        with (
            within(f"the dataset {quoted(name)}" if name else None),
            open_dataset(request) as dataset,
        ):
            found.append(_batch(name, dataset, _columns_by_method(runs, dataset.names)))
    scored = [batch for batch in found if batch.datasets]
    if not scored:
        raise InputError("No dataset has a truth label, so there is nothing to score.")
    if len({batch.has_sizes for batch in scored}) > 1:
        raise InputError(
            "Some datasets' weights read as sizes, and others' as counts. "
            f"Say which they are with {option('weights_are')}."
        )
    every = dict.fromkeys(method for batch in scored for method in batch.runs)
    for batch in scored:
        if lacking := [method for method in every if method not in batch.runs]:
            raise InputError(
                f"The dataset {quoted(batch.datasets[0])} has no run of {examples(lacking)}. "
                "Means over different datasets cannot be compared: leave out the method or the "
                "dataset."
            )
    return found


def _inputs(
    truth: Given, methods: Given, options: Options
) -> Iterator[tuple[str, Given, Given, Options]]:
    """Each input's name, truth, methods and options."""
    data: Given = options.get("data")
    is_one_of_a_list = isinstance(data, list | tuple) and len(data) == 1
    if isinstance(data, list | tuple):
        data = dict(zip(_names_of(data), data, strict=True))
    if isinstance(data, Mapping):
        for name, own in data.items():
            yield "" if is_one_of_a_list else str(name), truth, methods, options | {"data": own}
    elif data is None and isinstance(truth, Mapping) and not any(map(np.isscalar, truth.values())):
        if not isinstance(methods, Mapping) or set(methods) != set(truth):
            odd = set(methods) ^ set(truth) if isinstance(methods, Mapping) else set(truth)
            raise InputError(
                "Give the methods as {dataset: {method: runs}}, with the truth's datasets. "
                f"Only one side has {examples(sorted(odd, key=str))}."
            )
        weights = options.get("weights")
        if isinstance(weights, Mapping) and set(weights) != set(truth):
            raise InputError(f"Give {option('weights')} for each of the truth's datasets.")
        for name in truth:
            own_weights = weights[name] if isinstance(weights, Mapping) else weights
            yield str(name), truth[name], methods[name], options | {"weights": own_weights}
    else:
        yield "", truth, methods, options


def _names_of(inputs: Sequence[Given]) -> list[str]:
    """Files by their names, without the endings that they share, and frames by their places."""
    titles = [str(getattr(x, "path", x)) if names_file(x) else str(i) for i, x in enumerate(inputs)]
    if len(set(titles)) < len(titles):
        raise InputError(f"An input is given twice in {option('data')}, and would count twice.")
    names = short_paths(titles)
    while len(suffixes := {PurePath(name).suffix for name in names}) == 1 and (
        suffix := suffixes.pop()
    ):
        names = [name.removesuffix(suffix) for name in names]
    return names


def _runs(methods: Given, has_data: bool) -> tuple[Given, list[tuple[str | None, Given]]]:
    """What to ask the plan for; and each method with its globs, or None for a method a column."""
    if methods is None:
        return None, [(None, ["*"])]
    entries: list[tuple[str | None, Given]] = []
    for entry in [methods] if isinstance(methods, Mapping) else as_list(methods):
        entries += (
            [(str(x), y) for x, y in entry.items()]
            if isinstance(entry, Mapping)
            else [(None, entry)]
        )
    if has_data and all(is_name(runs) or _is_list_of(is_name, runs) for _, runs in entries):
        globs = [(name, as_list(runs)) for name, runs in entries]
        return [glob for _, own in globs for glob in own], globs
    preds: dict[str, Given] = {}
    columns: list[tuple[str | None, Given]] = []
    for name, runs in entries:
        if name is None:
            raise InputError(
                f"Give the methods as a dict of name to runs, or as columns of {option('data')}."
            )
        is_matrix = isinstance(runs, np.ndarray) and runs.ndim == 2 and runs.shape[1] > 1
        own = {name: runs}
        if is_matrix or _is_list_of(_is_column, runs):
            own = {f"{name}[{i}]": run for i, run in enumerate(runs)}
        preds |= own
        columns.append((name, list(own)))
    return preds, columns


def _is_column(value: object) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str | bytes)


def _is_list_of(test: Callable[[object], bool], value: object) -> bool:
    return isinstance(value, list | tuple) and len(value) > 0 and test(value[0])


def _columns_by_method(
    entries: list[tuple[str | None, Given]], columns: list[str]
) -> dict[str, list[int]]:
    methods: dict[str, list[int]] = {}
    for name, globs in entries:
        matches = [named(columns, glob, glob=True) for glob in globs]
        if unmatched := [glob for glob, found in zip(globs, matches, strict=True) if not found]:
            raise InputError(f"No column of a clustering has the name {examples(unmatched)}.")
        places = list(dict.fromkeys(chain(*matches)))
        found = {columns[i]: [i] for i in places} if name is None else {name: places}
        if twice := [x for x, own in found.items() if methods.get(x, own) != own]:
            raise InputError(f"Two methods are called {examples(twice)}.")
        methods |= found
    return methods


def _batch(name: str, dataset: Dataset, methods: dict[str, list[int]]) -> Batch:
    selections: list[Sequence[Selected]] = []
    datasets = [name or "the data"]
    left_out = []
    has_truth = np.ones(1, bool)
    for i in progress.track(range(len(dataset.names)), "Counting"):
        with within(quoted(dataset.names[i])):
            if dataset.plan.per:
                run = run_of(dataset.rows([i]), dataset.rules)
                datasets, left_out = (
                    [f"{name}/{x}" for x in own] if name else own
                    for own in (run.names, run.left_out)
                )
                selections.append(run.selections)
                has_truth = run.has_truth
            else:
                selections.append([dataset.selection(i)])
            census = [selection.census for selection in selections[-1]]
            if all(x.no_truth == x.read for x in census):
                return Batch([], datasets + left_out, {}, {}, dataset.origin())
            for own in census:
                if not dataset.plan.per:  # or each dataset was checked by itself
                    dataset.rules.check(own)
                if own.no_cluster == own.read - own.no_truth:
                    raise InputError("There is no cluster to score.")
    fairness.check_same_rows(dataset)
    runs = {
        method: {dataset.names[i]: selections[i] for i in own} for method, own in methods.items()
    }
    stability = {
        x: _stability(dataset, own)[has_truth] for x, own in methods.items() if len(own) > 1
    }
    return Batch(datasets, left_out, runs, stability, dataset.origin())


def _stability(dataset: Dataset, runs: list[int]) -> Floats:
    """On each dataset, the mean ARI between two runs, over all its items and as they stand."""
    scores = []
    for pair in progress.track([*combinations(runs, 2)], "Comparing runs"):
        rows = dataset.rows(pair)
        rows = rows if rows.sizes is None else rows[rows.has_weight]
        if rows.per:
            stack = Stack.of(rows, *rows.preds)
            table = stack.table
            owners = stack.dataset_of_class
        else:
            table = Table.from_rows(rows.preds[0], rows.preds[1], rows.times, ordered=False)
            owners = np.zeros(len(table.classes), np.int64)
        between = Scored(table.classes, table.clusters, table.counts, table_of_class=owners)
        scores.append(MEASURES["ari"].scores(between.summarise()))
    return np.asarray(np.mean(scores, axis=0))
