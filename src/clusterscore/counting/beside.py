"""Labels of which some are columns of a frame or file, and others are given as they are."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from clusterscore.counting.coding import library
from clusterscore.counting.memory import Part, as_part, by_id, is_default, pair
from clusterscore.counting.rows import Dataset, check_lengths
from clusterscore.counting.sides import Side, as_saved, reading
from clusterscore.errors import InputError


def beside_arrays(
    side: Side, truth: Any, preds: dict[str, Any], weights: Any, by_order: bool
) -> Dataset:
    if side.lazy and not side.file:
        raise InputError("A lazy frame's rows have no order, so all labels must be its columns.")

    def cells(value: Any, as_labels: bool = True) -> Any:
        if not isinstance(value, str | int):
            return value
        [column] = side.load([side.find(value)])
        if not as_labels:
            return side.numbers(column)
        return side.coded(column) if side.file else column

    truth, weights = cells(truth), cells(weights, as_labels=False)
    preds = {name: cells(labels) for name, labels in preds.items()}
    given = [("truth", truth), *preds.items(), *[("weights", weights)] * (weights is not None)]
    ids: Any = side.load_ids(bool(side.file)) if side.ids else None
    if ids is None or not any(_has_own_ids(values, side) for _, values in given):
        rows = pair(truth, preds, weights, by_order)
        rows = rows if ids is None else replace(rows, ids=ids)
        return Dataset.in_memory(list(preds), rows, reading([side]))

    parts = []
    for title, values in given:
        part = as_part(title, values)
        if not _has_own_ids(values, side):  # then it follows the frame's rows
            check_lengths([side.title, title], [len(ids), len(values)])
            part = replace(part, title=side.title, ids=ids)
        elif side.file:
            part = replace(part, ids=as_saved(part.ids))
        parts.append(part)
    if weights is not None:
        parts[-1] = Part("weights", [], parts[-1].ids, parts[-1].columns[0])
    return Dataset.in_memory(list(preds), by_id(parts), reading([side]))


def _has_own_ids(values: Any, side: Side) -> bool:
    index = getattr(values, "index", None) if library(values) == "pandas" else None
    if index is None or is_default(index):
        return isinstance(values, Mapping)
    return not index.equals(getattr(side.frame, "index", None))
