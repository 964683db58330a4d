"""The forms in which `benchmark` takes its datasets, methods and runs."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import PurePath

import numpy as np

from clusterscore.errors import InputError, examples, option
from clusterscore.files.columns import named
from clusterscore.inputs.options import Given, Options
from clusterscore.inputs.plan.plan import short_paths
from clusterscore.inputs.plan.planning import is_name
from clusterscore.inputs.sources.source import names_file
from clusterscore.rules.rows import as_list


def each_input(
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
                "The ground truth and the methods must be given for the same datasets.",
                f"These datasets are in only one of the two: {examples(sorted(odd, key=str))}.",
                "Give the methods as {dataset: {method: runs}}.",
            )
        weights = options.get("weights")
        if isinstance(weights, Mapping) and set(weights) != set(truth):
            raise InputError(f"Give {option('weights')} as a dict, with an entry for each dataset.")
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


def runs_asked_for(methods: Given, has_data: bool) -> tuple[Given, list[tuple[str | None, Given]]]:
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


def columns_by_method(
    entries: list[tuple[str | None, Given]], columns: list[str]
) -> dict[str, list[int]]:
    methods: dict[str, list[int]] = {}
    for name, globs in entries:
        matches = [named(columns, glob, glob=True) for glob in globs]
        places = list(dict.fromkeys(chain(*matches)))
        found = {columns[i]: [i] for i in places}
        if name is not None and places:
            found = {name: places}
        if twice := [x for x, own in found.items() if methods.get(x, own) != own]:
            raise InputError(
                f"Two methods are called {examples(twice)}. Give each method a different name."
            )
        methods |= found
    return methods
