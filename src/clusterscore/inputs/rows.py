"""Paired, coded rows from any source, and the refusals that every way of pairing shares."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from clusterscore.errors import InputError, counted, examples, option
from clusterscore.table.counted import Table
from clusterscore.table.labels import Coded, Ints
from clusterscore.table.tally import tally


@dataclass(frozen=True, slots=True)
class Rows:
    """Columns of equal length. An engine's rows come grouped, with their counts as weights."""

    truth: Coded
    preds: Sequence[Coded]
    weights: Ints | None = None
    ids: Any = None  # None stands for row numbers

    def table(self, pred: int = 0, *, ordered: bool = True) -> Table:
        return Table.from_rows(self.truth, self.preds[pred], self.weights, ordered=ordered)

    def grouped(self) -> "Rows":
        """Each distinct row once, with its count as its weight, if that is sure to be fewer."""
        columns = [self.truth, *self.preds]
        if math.prod(len(column.labels) for column in columns) > len(self.truth):
            return self
        *places, counts = tally(*columns, weights=self.weights)
        truth, *preds = map(Coded, places, (column.labels for column in columns))
        return Rows(truth, preds, counts)

    def only(self, preds: Sequence[int]) -> "Rows":
        return Rows(self.truth, [self.preds[i] for i in preds], self.weights, self.ids)


@dataclass(frozen=True, slots=True)
class Dataset:
    """One truth and some named clusterings, ready to be counted."""

    names: list[str]
    rows: Callable[[Sequence[int]], Rows]  # with these clusterings
    each_row: Callable[[int], Rows]  # ungrouped and with ids, for one clustering
    weighted: bool
    reading: str | None = None  # how the files were read and paired
    id_names: Sequence[str] = ("row",)

    @classmethod
    def in_memory(cls, names: list[str], rows: Rows, reading: str | None = None) -> "Dataset":
        return cls(names, rows.only, lambda i: rows.only([i]), rows.weights is not None, reading)

    def table(self, pred: int = 0) -> Table:
        return self.rows([pred]).table().sealed(weighted=self.weighted)


def check_lengths(titles: Sequence[str], lengths: Sequence[int]) -> None:
    for title, length in zip(titles, lengths, strict=True):
        if length != lengths[0]:
            raise InputError(
                f"The lengths differ, so rows cannot be paired by their order: {titles[0]} has "
                f"{counted(lengths[0], 'row')} and {title} has {length:,}."
            )


def _plain(ids: Iterable[Any]) -> Iterable[Any]:
    return (x.item() if isinstance(x, np.generic) else x for x in ids)


def repeated_ids(title: str, n: int, sample: Iterable[Any]) -> InputError:
    return InputError(
        f"{counted(n, 'id')} in {title} {'is' if n == 1 else 'are'} repeated: "
        f"{examples(_plain(sample))}. Each item needs exactly one label, and overlapping groups "
        f"are not scored. If it takes several columns to name an item, "
        f"give them all to {option('id')}."
    )


def missing_ids(title: str, n: int) -> InputError:
    return InputError(
        f"The id is missing in {counted(n, 'row')} of {title}, which therefore cannot be paired. "
        f"If a text such as NA is a real id in a file, set the missing markers with {option('na')}."
    )


def no_match(titles: Sequence[str], samples: Sequence[Iterable[Any]]) -> InputError:
    first, second = (examples(_plain(sample)) for sample in samples)
    return InputError(
        f"No id matches: {titles[0]} has {first}, and {titles[1]} has {second}. Ids must be equal "
        f"in type and spelling. Check {option('id')}, or pair rows with {option('by_order', True)}."
    )
