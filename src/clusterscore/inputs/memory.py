"""Pairing labels that are in memory: by position, or by id where they carry ids."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from clusterscore.errors import InputError, option, quoted
from clusterscore.inputs.coding import code, library
from clusterscore.inputs.rows import Rows, check_lengths, missing_ids, no_match, repeated_ids
from clusterscore.table.counted import Table
from clusterscore.table.labels import Array, Coded, Ints, is_missing, objects
from clusterscore.table.tally import SAMPLE, WrongGuess
from clusterscore.table.threads import BLOCK, side_by_side
from clusterscore.table.weights import bad_counts, whole_counts


@dataclass(frozen=True, slots=True)
class Part:
    """Columns that share their rows. The first part's first column is the truth."""

    title: str
    columns: Sequence[Any]
    ids: Any = None
    weights: Any = None


def from_groups(
    groups: Iterable[Iterable[Hashable]] | Mapping[Any, Iterable[Hashable]],
) -> dict[Any, Any]:
    """Turn lists of members into {id: group}. Groups are numbered, or keep a dict's keys.

    >>> from_groups([["a", "b"], ["c"]])
    {'a': 0, 'b': 0, 'c': 1}
    """
    labels: dict[Any, Any] = {}
    repeated = {}
    for label, members in groups.items() if isinstance(groups, Mapping) else enumerate(groups):
        if isinstance(members, str | bytes) or not isinstance(members, Iterable):
            raise InputError(f"Each group must be a collection of ids, not {quoted(members)}.")
        for member in members:
            if member in labels:
                repeated[member] = True
            labels[member] = label
    if repeated:
        raise repeated_ids("the groups", len(repeated), repeated)
    return labels


def pair(truth: Any, preds: Mapping[str, Any], weights: Any, by_order: bool = False) -> Rows:
    """Pair containers, by the ids of dicts and pandas objects if they have any."""
    parts = as_parts(truth, preds, weights)
    if by_order or all(part.ids is None for part in parts):
        return by_position(parts)
    return by_own_ids(parts)


def as_parts(truth: Any, preds: Mapping[str, Any], weights: Any) -> list[Part]:
    parts = [_part("truth", truth), *(_part(name, pred) for name, pred in preds.items())]
    if weights is not None:
        keyed = _part("weights", weights)
        parts.append(Part("weights", [], keyed.ids, keyed.columns[0]))
    return parts


def _part(title: str, values: Any) -> Part:
    if isinstance(values, np.ndarray | list):
        return Part(title, [values])
    if isinstance(values, Mapping):
        return Part(title, [list(values.values())], list(values))
    index = getattr(values, "index", None) if library(values) == "pandas" else None
    return Part(title, [values], index)


def is_default(ids: Any) -> bool:
    """Whether a pandas index is only the row numbers."""
    return not isinstance(ids, list) and bool(
        ids.dtype.kind in "iu" and (ids == np.arange(len(ids))).all()
    )


def by_own_ids(parts: list[Part]) -> Rows:
    first, *others = keyed = [part for part in parts if part.ids is not None]
    bare = [part for part in parts if part.ids is None and part.columns]
    if all(library(part.ids) == "pandas" for part in keyed):
        identical = all(part.ids.equals(first.ids) for part in others)
        if identical or all(is_default(part.ids) for part in keyed):
            return by_position(parts)
    elif not bare and all(list(part.ids) == list(first.ids) for part in others):
        return by_position(parts)
    if positional := bare + [part for part in keyed if is_default(part.ids)]:
        own = next(part for part in keyed if not is_default(part.ids))
        otherwise = f"Or pair by position, with plain arrays or {option('by_order', True)}."
        if isinstance(own.ids, list):  # a dict's order seldom means anything
            otherwise = "If its positions are the ids, pass dict(enumerate(labels))."
        raise InputError(
            f"The indexes differ: {own.title} has its own ids, but {positional[0].title} has only "
            f"positions, so rows could be paired either way. Give both their ids. {otherwise}"
        )
    if parts[-1].ids is None:  # plain weights follow the truth's order
        weights = parts.pop().weights
        check_lengths(["truth", "weights"], [len(first.ids), len(weights)])
        parts[0] = Part(first.title, first.columns, first.ids, weights)
    return by_id(parts)


def by_position(parts: Sequence[Part]) -> Rows:
    titles = [part.title for part in parts for _ in part.columns]
    given = [column for part in parts for column in part.columns]
    releases_gil = library(given[0]) in ("pandas", "polars", "pyarrow") and _is_long(given[0])
    truth, *preds = columns = side_by_side(code, given, releases_gil)
    lengths, weights = [len(column) for column in columns], None
    for part in parts:
        if part.weights is not None:
            weights = _weights(part.weights)
            titles, lengths = [*titles, "weights"], [*lengths, len(weights)]
    check_lengths(titles, lengths)
    ids = next((part.ids for part in parts if part.columns and part.ids is not None), None)
    return Rows(truth, preds, weights, ids)


def _is_long(column: Any) -> bool:
    return hasattr(column, "__len__") and len(column) > 2 * BLOCK


def count_unchecked(truth: Any, pred: Any) -> Table | None:
    """Count two long integer arrays on a sample's ranges. None if they do not suit, or stray."""
    columns = []
    for values in (truth, pred):
        if type(values) is not np.ndarray or values.shape != (truth.size,) or not _is_long(values):
            return None
        if values.dtype.kind != "i" or not values.dtype.isnative:
            return None
        sample = np.append(values[:: len(values) // SAMPLE | 1], values[-1])
        low, high = int(sample.min()), int(sample.max())
        if high - low > len(sample) or high == 2**63 - 1:
            return None
        columns.append(Coded(values, np.arange(low, high + 1), low, guessed=True))
    try:
        return Table.from_rows(columns[0], columns[1])
    except WrongGuess:
        return None


def _weights(values: Any) -> Ints:
    if hasattr(values, "mask") and np.ma.isMaskedArray(values):
        values = np.ma.filled(values.astype(object), np.nan) if values.mask.any() else values.data
    array = np.asarray(values)
    if array.dtype.kind in "US" or (array.dtype.kind == "f" and isinstance(values, list | tuple)):
        array = np.asarray(values, object)  # as they were typed, with no rounding
    if array.shape[1:] not in ((), (1,)) or not array.ndim:
        raise InputError(
            f"{option('weights')} must hold one number for each row, or name a column of "
            f"{option('data')}."
        )
    return whole_counts(array.ravel(), "weight")


def by_id(parts: Sequence[Part]) -> Rows:
    """A full join. The truth's rows come first, in their order."""
    ids = [id_values(part.ids) for part in parts]
    numeric = all(x.dtype == np.int64 for x in ids)
    every = code(np.concatenate(ids)) if numeric else Coded.of([*chain(*(x.tolist() for x in ids))])
    places = np.split(every.index, np.cumsum([len(x) for x in ids])[:-1])
    absent = np.zeros(len(every.labels), bool)
    if not numeric:
        absent[:] = [type(x) is not str and _lacks_id(x) for x in every.labels.tolist()]

    row_of, n = np.full(len(every.labels), -1), 0
    for part, own, place in zip(parts, ids, places, strict=True):
        if absent[place].any():
            raise missing_ids(part.title, int(absent[place].sum()))
        if len(twice := np.flatnonzero(np.bincount(place) > 1)):
            raise repeated_ids(part.title, len(twice), every.labels[twice[:4]].tolist())
        known = row_of[place]
        if n and not ((known >= 0) & (known < len(ids[0]))).any():
            raise no_match([parts[0].title, part.title], [ids[0][:4], own[:4]])
        new = place[known < 0]
        row_of[new], n = np.arange(n, n + len(new)), n + len(new)

    columns, weights = [], None
    for part, place in zip(parts, places, strict=True):
        columns += [_spread(code(column), row_of[place], n) for column in part.columns]
        if part.weights is not None:
            weights = np.full(n, -1)
            weights[row_of[place]] = _weights(part.weights)
            if unweighted := int((weights[: len(ids[0])] < 0).sum()):
                raise bad_counts("weight", unweighted, [None])
            weights = whole_counts(np.abs(weights), "weight")  # a row with no truth counts once
    return Rows(columns[0], columns[1:], weights, ids[0])


def id_values(ids: Any) -> Array:
    """Ids as int64 or as Python objects. Composite ids are tuples."""
    if getattr(ids, "nlevels", 1) > 1 or getattr(getattr(ids, "dtype", None), "kind", "") == "f":
        ids = ids.tolist()
    if isinstance(ids, list) and not all(type(x) is int for x in ids):
        return objects(ids)
    if isinstance(ids, np.ndarray) and ids.dtype == object:
        return ids
    coded = code(ids)
    return coded.labels[coded.index]


def composite(columns: Sequence[Array]) -> Array:
    """One id for each row, from the id columns."""
    if len(columns) == 1:
        return columns[0]
    return objects([*zip(*(column.tolist() for column in columns), strict=True)])


def _lacks_id(value: Any) -> bool:
    return any(map(is_missing, value)) if isinstance(value, tuple) else is_missing(value)


def _spread(column: Coded, rows: Ints, n: int) -> Coded:
    codes = np.full(n, -1)
    codes[rows] = column.index
    if len(rows) == n:
        return Coded(codes, column.labels)
    return Coded.nullable(codes, column.labels.tolist())
