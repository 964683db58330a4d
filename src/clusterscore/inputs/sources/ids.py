"""Ids: their plain values, and the checks that both executors report to."""

import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from clusterscore.errors import InputError, counted, examples, option
from clusterscore.inputs.options import Given
from clusterscore.inputs.sources.coding import as_values, code, packed
from clusterscore.rules.cells import are_spelt, spelt
from clusterscore.table.labels import Array, Ints, is_missing, label_order, objects


@dataclass(frozen=True)
class IdFaults:
    missing: int = 0  # rows
    repeated: int = 0  # ids
    examples: Sequence[object] = ()  # the lowest that are repeated

    def check(self, title: str) -> None:
        if self.missing:
            raise InputError(
                f"The id is missing in {counted(self.missing, 'row')} of {title}, so the rows "
                "cannot be paired.",
                "Give each row an id, or delete the rows that have none.",
                f"If a text such as NA is a real id in a file, use {option('na', '')}.",
            )
        if self.repeated:
            raise InputError(
                f"Each item needs exactly one label, but {counted(self.repeated, 'id')} in "
                f"{title} {'is' if self.repeated == 1 else 'are'} repeated: "
                f"{examples(_plain(self.examples))}.",
                "If items can be in several groups, use overlap, which scores overlapping groups.",
                "If it takes several columns to identify an item, give them all to "
                f"{option('id')}.",
                "If a program truncated the ids, export them again at full length.",
            )


def _plain(ids: Iterable[object]) -> Iterable[object]:
    return (x.item() if isinstance(x, np.generic) else x for x in ids)


def check_lengths(titles: Sequence[str], lengths: Sequence[int]) -> None:
    for title, length in zip(titles, lengths, strict=True):
        if length != lengths[0]:
            raise InputError(
                "The lengths differ, so the rows cannot be paired by their order.",
                f"{titles[0]} has {counted(lengths[0], 'row')} and {title} has {length:,}.",
                "Give both inputs the same items in the same order, or give both of them ids.",
            )


def id_values(ids: Given) -> Array:
    """Ids as int64 or as Python objects. Composite ids are tuples."""
    if isinstance(ids, np.ndarray) and ids.dtype in (object, np.int64) and not np.ma.isMA(ids):
        return ids
    kind = str(getattr(ids, "dtype", None) or getattr(ids, "type", "")).lower()
    if getattr(ids, "nlevels", 1) > 1 or kind.startswith(("float", "double", "decimal")):
        ids = as_values(ids)  # a fraction is no label, but it can be an id
    if isinstance(ids, list):
        try:
            return packed(ids, "q")
        except (struct.error, TypeError):  # they are not all whole numbers
            return objects(ids)
    return code(ids).values


def composite(columns: Sequence[Array]) -> Array:
    """One id for each row, from the id columns."""
    if len(columns) == 1:
        return columns[0]
    return objects([*zip(*(column.tolist() for column in columns), strict=True)])


def is_absent(id: object) -> bool:
    return any(map(is_missing, id)) if isinstance(id, tuple) else is_missing(id)


def as_saved(ids: Given) -> Array:
    """Beside a file's ids, those in memory are compared as the text that they would be saved as."""

    def text(id: object) -> object:
        if isinstance(id, tuple):
            return tuple(map(text, id))
        return None if is_missing(id) else spelt(id)

    values = as_values(ids)
    return objects(values if are_spelt(values) else [*map(text, values)])


def id_order(ids: Array) -> Ints:
    """The order in which rows are listed, whichever route they came by."""
    values = ids.tolist()
    if values and all(isinstance(id, tuple) for id in values):
        parts = (code(as_saved(part)) for part in zip(*values, strict=True))
        return np.lexsort([label_order(x.labels).argsort()[x.index] for x in parts][::-1])
    return label_order(ids if ids.dtype != object else as_saved(ids))
