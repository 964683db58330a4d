"""The executor that loads a plan's columns, and pairs them with NumPy."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TypeVar

import numpy as np

from clusterscore.errors import InputError, examples
from clusterscore.files.opened import Cells
from clusterscore.inputs.options import Given
from clusterscore.inputs.plan.plan import INDEX, Column, Plan
from clusterscore.inputs.rows import Rows
from clusterscore.inputs.sources.coding import code, code_objects, library
from clusterscore.inputs.sources.file_source import ROW_NUMBER, FileSource
from clusterscore.inputs.sources.ids import (
    IdFaults,
    as_saved,
    check_lengths,
    composite,
    id_order,
    id_values,
    is_absent,
)
from clusterscore.inputs.sources.source import Container, Source
from clusterscore.rules import lookalikes, marks
from clusterscore.rules.lookalikes import Unmatched
from clusterscore.table.labels import Array, Coded, Ints, ranks
from clusterscore.table.tally import SAMPLE, WrongGuess
from clusterscore.table.threads import BLOCK, side_by_side

T = TypeVar("T")


def rows_of(plan: Plan) -> Rows:
    loaded = Loaded.of(plan)
    labels = plan.label_columns
    coded = side_by_side(loaded.labels, labels, _releases_gil(loaded.cells[plan.truth]))
    weights = plan.weight.source.weights(loaded.cells[plan.weight]) if plan.weight else None
    lengths = {column.source: len(x) for column, x in zip(labels, coded, strict=True)}
    if plan.weight and weights is not None:
        lengths[plan.weight.source] = len(weights)

    linked = None
    if plan.joined:
        ids, rows = _join(plan, loaded, lengths)
        linked = rows[labels[1].source] if labels[1].source.lacking_are_alone else None
        coded = [
            _spread(x, rows[c.source], ids, c.source) for c, x in zip(labels, coded, strict=True)
        ]
        if plan.weight and weights is not None:
            spread = np.full(len(ids), np.nan, float if weights.dtype.kind == "f" else object)
            spread[rows[plan.weight.source]] = weights
            weights = spread
    else:
        check_lengths([*map(title_with_reading, lengths)], list(lengths.values()))
        for source in plan.ids.keys() & lengths.keys():
            if plan.ids[source][0].source is source:
                checked_places([loaded.ids(plan.ids[source])], [source.title])
        ids = loaded.row_names(plan.row_names)
    truth, *others = coded
    return Rows(
        truth,
        others[: len(plan.preds)],
        others[len(plan.preds) :],
        None,
        weights,
        ids=ids,
        linked=linked,
    )


def title_with_reading(source: Source) -> str:
    """A title that shows how a file's first line was taken, which may explain its length."""
    return f"{source.title} ({source.how})" if source.is_file else source.title


@dataclass(frozen=True)
class Loaded:
    cells: dict[Column, Cells]
    as_text: bool  # whether ids are compared as a file would hold them

    @classmethod
    def of(cls, plan: Plan) -> "Loaded":
        """One query for each source, as a lazy frame's rows may come in another order each time."""
        wanted = dict.fromkeys([*plan.columns, *chain(*plan.ids.values()), *plan.row_names])
        cells: dict[Column, Cells] = {}
        for source in plan.sources:
            own = [column for column in wanted if column.source is source and column.place >= 0]
            cells.update(zip(own, source.load([column.place for column in own]), strict=True))
        return cls(cells, plan.joined and any(source.is_file for source in plan.sources))

    def labels(self, column: Column) -> Coded:
        return column.source.labels(self.cells[column])

    def ids(self, keys: Sequence[Column]) -> Array:
        source = keys[0].source
        place = keys[0].place
        if place == ROW_NUMBER:
            n = next(len(cells) for column, cells in self.cells.items() if column.source is source)
            start = source.file.number_from if isinstance(source, FileSource) else 0
            ids = np.arange(n) + (start or 0)
        elif place == INDEX:
            ids = id_values(source.index)
        else:
            ids = composite([source.ids(self.cells[key]) for key in keys])
        return as_saved(ids) if self.as_text and not (source.is_file and place >= 0) else ids

    def row_names(self, keys: Sequence[Column]) -> Given:
        if not keys:
            return None
        return keys[0].source.index if keys[0].place == INDEX else self.ids(keys)


def coded_together(ids: Sequence[Array]) -> tuple[Array, list[Ints]]:
    """All the ids, which may include unused ones, and each source's places among them."""
    if all(own.dtype == np.int64 for own in ids):
        every = code(np.concatenate(ids))
    else:
        every = code_objects([*chain(*(own.tolist() for own in ids))])
    return every.labels, np.split(every.index, np.cumsum([len(own) for own in ids])[:-1])


def checked_places(
    ids: Sequence[Array], titles: Sequence[str], *, may_repeat: bool = False
) -> tuple[Array, list[Ints]]:
    """Refuse missing or repeated ids. Returns all the ids, and each source's places in them."""
    every, found = coded_together(ids)
    absent = np.zeros(len(every), bool)
    if every.dtype == object and set(map(type, every)) != {str}:
        absent[:] = [type(id) is not str and is_absent(id) for id in every.tolist()]
    for title, own in zip(titles, found, strict=True):
        twice = every[:0] if may_repeat else every[np.flatnonzero(np.bincount(own) > 1)]
        missing = int(absent[own].sum())
        lowest = twice[:0] if missing else twice[id_order(twice)[:4]]
        IdFaults(missing, len(twice), lowest.tolist()).check(title)
    return every, found


def _join(
    plan: Plan, loaded: Loaded, lengths: dict[Source, int]
) -> tuple[Array, dict[Source, Ints]]:
    """A full join: its ids, and the rows that each source's go to. The truth's come first."""
    owners = list(dict.fromkeys(plan.ids[source][0].source for source in plan.sources))
    ids = [loaded.ids(plan.ids[owner]) for owner in owners]
    every, found = checked_places(ids, [owner.title for owner in owners])
    check_join(plan, owners, every, found)
    row_of = np.full(len(every), -1)
    n = 0
    for places in found:
        new = places[row_of[places] < 0]
        row_of[new] = np.arange(n, n + len(new))
        n += len(new)
    rows = {}
    for source in plan.sources:
        owner = plan.ids[source][0].source
        rows[source] = row_of[found[owners.index(owner)]]
        check_lengths([owner.title, source.title], [len(rows[source]), lengths[source]])
    joined = np.empty(n, every.dtype)
    joined[row_of[row_of >= 0]] = every[row_of >= 0]
    return joined, rows


def check_join(plan: Plan, owners: list[Source], every: Array, found: list[Ints]) -> None:
    """Hand the rules the ids that each source does not share with the first."""
    has = [np.bincount(places, minlength=len(every)) > 0 for places in found]
    for owner, own in zip(owners, has, strict=True):
        is_positional = isinstance(owner, Container) and plan.ids[owner][0].place == ROW_NUMBER
        if is_positional and (beyond := np.any(has, axis=0) & ~own).any():
            raise InputError(
                f"{owner.title} has no ids, so its items are numbered from 0 to {own.sum() - 1:,}.",
                "The other input has ids outside that range, such as "
                f"{examples(every[beyond][:4].tolist())}.",
                f"Pass {owner.title} as a dict of id to label.",
            )
    for other, theirs in zip(owners[1:], has[1:], strict=True):
        alone = has[0] & ~theirs, theirs & ~has[0]
        is_guessed = owners[0].guessed_encoding or other.guessed_encoding
        if is_guessed or (alone[0].any() and alone[1].any()):
            first = Unmatched(owners[0].title, every[alone[0]].tolist(), owners[0].guessed_encoding)
            second = Unmatched(other.title, every[alone[1]].tolist(), other.guessed_encoding)
            lookalikes.check(first, second, int((has[0] & theirs).sum()), plan.exact_ids)


def _spread(column: Coded, rows: Ints, ids: Array, source: Source) -> Coded:
    """A column over all the joined rows."""
    if source.lacking_are_alone:
        return _components(column, rows, ids)
    codes = np.full(len(ids), -1)
    codes[rows] = column.index
    if len(rows) == len(ids):
        return Coded(codes, column.labels)
    return Coded.nullable(codes, column.labels.tolist())


def _components(column: Coded, rows: Ints, ids: Array) -> Coded:
    """Linked ids over all the joined rows: an id in no link is alone, and names its own group."""
    codes = np.arange(len(ids))
    codes[rows] = rows[column.index]
    if ids.dtype != object and ids.min() >= 0:
        order = np.argsort(ids)
        return Coded(ranks(order)[codes], ids[order])
    # Numbers stand in for ids that are no labels, or that a rule would read as noise or unknown.
    are_names = set(map(type, ids.tolist())) == {str} and not marks.suspects(ids).any()
    return Coded(codes, ids if are_names else np.arange(len(ids)))


def _is_long(column: Cells) -> bool:
    return hasattr(column, "__len__") and len(column) > 2 * BLOCK


def _releases_gil(column: Cells) -> bool:
    return library(column) in ("pandas", "polars", "pyarrow") and _is_long(column)


def on_plain_arrays(work: Callable[[Coded, Coded], T], truth: Given, pred: Given) -> T | None:
    """`work` on two flat arrays of one length, which need no plan. None for any other input."""
    if type(truth) is not np.ndarray or type(pred) is not np.ndarray:
        return None
    if truth.ndim != 1 or truth.shape != pred.shape:
        return None
    if (first := _guessed(truth)) and (second := _guessed(pred)):
        try:
            return work(first, second)
        except WrongGuess:
            pass
    return work(code(truth), code(pred))


def _guessed(values: Array) -> Coded | None:
    """Long integers as their own codes, on the range of a sample."""
    if not _is_long(values) or values.dtype.kind != "i" or not values.dtype.isnative:
        return None
    sample = np.append(values[:: len(values) // SAMPLE | 1], values[-1])
    low = int(sample.min())
    high = int(sample.max())
    if high - low > len(sample) or high == 2**63 - 1:
        return None
    return Coded(values, np.arange(low, high + 1), low, guessed=True)
