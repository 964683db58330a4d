"""Labels of which some are columns of a frame or file, and others are given as they are."""

from dataclasses import replace
from typing import Any

from clusterscore.errors import InputError
from clusterscore.inputs.coding import library
from clusterscore.inputs.memory import Part, as_parts, by_id, is_default, pair
from clusterscore.inputs.rows import Dataset, check_lengths
from clusterscore.inputs.sources import Side, as_saved, reading
from clusterscore.table.labels import Array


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
    ids: Any = side.load_ids(bool(side.file)) if side.ids else None
    parts = [] if ids is None else as_parts(truth, preds, weights)
    keyed = [_has_own_ids(part, side, ids) for part in parts]
    if not any(keyed):
        rows = pair(truth, preds, weights, by_order)
        rows = rows if ids is None else replace(rows, ids=ids)
        return Dataset.in_memory(list(preds), rows, reading([side]))

    for n, part in enumerate(parts):
        if not keyed[n]:  # then it follows the frame's rows
            [values] = part.columns or [part.weights]
            check_lengths([side.title, part.title], [len(ids), len(values)])
            parts[n] = replace(part, title=side.title if part.columns else part.title, ids=ids)
        elif side.file:
            parts[n] = replace(part, ids=as_saved(part.ids))
    return Dataset.in_memory(list(preds), by_id(parts), reading([side]))


def _has_own_ids(part: Part, side: Side, ids: Array) -> bool:
    """Whether labels carry the frame's ids, or else follow its rows."""
    if library(index := part.ids) != "pandas":
        return index is not None  # a dict's keys
    rows = getattr(side.frame, "index", None)
    if rows is not None and index.equals(rows) and index.names == rows.names:
        return False
    if None not in index.names or not index.isin(range(len(ids)) if rows is None else rows).all():
        return True
    if is_default(index) and (rows is None or is_default(rows)):
        own, numbers = as_saved(ids).tolist(), as_saved(index).tolist()
        if own == numbers or set(own) != set(numbers):
            return False
    raise InputError(
        f"The index of {part.title} could be the rows of {side.title} or its ids. To join by id, "
        "name the index with rename_axis. To pair by position, pass a plain array."
    )
