"""Frames and files as one kind of thing, and the choice of their label, id and weight columns."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from clusterscore.counting.coding import code, library
from clusterscore.errors import InputError, examples, option, quoted
from clusterscore.files.columns import find, listing, named
from clusterscore.files.opened import Opened
from clusterscore.files.source import Column, Source, as_text, read
from clusterscore.files.workspace import Workspace
from clusterscore.table.labels import Coded, mostly_fractions, objects

UNNAMED = ("", "Unnamed: 0", "_index", "...1")  # what libraries call a column of row names


@dataclass
class Side:
    """A frame or a file, and the places of the columns that are taken from it."""

    title: str
    names: list[Any]
    frame: Any = None  # pandas as it is; any other through narwhals
    file: Opened | None = None
    labels: list[int] = field(default_factory=list)
    ids: list[int] = field(default_factory=list)
    weight: int | None = None

    @property
    def lazy(self) -> bool:
        return (
            self.file.relation is not None
            if self.file
            else hasattr(self.frame, "collect_schema") and not hasattr(self.frame, "shape")
        )

    @property
    def free(self) -> list[int]:
        """The columns that could hold labels, and have no other job yet."""
        taken = (*self.labels, *self.ids, self.weight)
        width = len(self.frame.columns) if library(self.frame) == "pandas" else len(self.names)
        return [i for i in range(width) if i not in taken and self.names[i] not in UNNAMED]

    def find(self, wanted: Column) -> int:
        return find(self.names, wanted, self.title)[0]

    def load(self, columns: Sequence[int], limit: int | None = None) -> list[Any]:
        """Some columns' cells, in memory."""
        if self.file and self.file.load:
            return [self.file.load(i) for i in columns]
        if library(self.frame) == "pandas":
            width = len(self.frame.columns)
            return [
                self.frame.iloc[:, i] if i < width else self.frame.index.get_level_values(i - width)
                for i in columns
            ]
        if not self.lazy:
            return [self.frame.get_column(self.names[i]).to_native() for i in columns]
        from clusterscore.counting.engine import collect, selected

        frame = selected(self, {f"x{n}": i for n, i in enumerate(columns)})
        return collect(frame if limit is None else frame.head(limit))

    def coded(self, cells: Any) -> Coded:
        """Cells as labels. In a file they are text, so a fraction is a label like any other."""
        if not self.file:
            return code(cells)
        if isinstance(cells, np.ndarray) and cells.dtype.kind == "f":
            distinct, codes = np.unique(np.ma.filled(cells, np.nan), return_inverse=True)
            cells = Coded(codes, distinct)
        elif isinstance(cells, np.ndarray) and cells.dtype == object:
            cells = code(cells.tolist())
        raw = code(cells)
        return Coded(
            raw.codes, objects([*map(self.file.source.label, raw.labels.tolist())]), raw.offset
        )

    def without_fractions(self, columns: list[int]) -> list[int]:
        def is_fractions(cells: Any) -> bool:
            first = cells.labels if isinstance(cells, Coded) else cells
            first = getattr(first, "iloc", first)[:500]
            values = next(
                (
                    getattr(first, m)()
                    for m in ("to_pylist", "to_list", "tolist")
                    if hasattr(first, m)
                ),
                first,
            )
            return mostly_fractions(
                {as_text(x) for x in values if isinstance(x, str | float)} - {""}
            )

        return (
            [
                i
                for i, cells in zip(columns, self.load(columns, 500), strict=True)
                if not is_fractions(cells)
            ]
            if columns
            else []
        )


def is_file(data: object) -> bool:
    return isinstance(data, str | os.PathLike | Source)


def open_side(
    data: Any, title: str, wanted: Sequence[Column], ids: Sequence[Column], space: Workspace
) -> Side:
    if is_file(data):
        from clusterscore.files.formats import open_file

        source = data if isinstance(data, Source) else read(data)
        file = open_file(source, [*wanted, *(source.id or ids)], space)
        side, ids = Side(source.title, file.names, file=file), file.source.id or ids
    elif library(data) == "pandas" and hasattr(data, "columns"):
        levels = [name for name in data.index.names if name is not None]
        side = Side(
            title, [*data.columns, *(n if n not in data.columns else "" for n in levels)], data
        )
    else:
        import narwhals as nw

        frame = nw.from_native(data, pass_through=True)
        if not isinstance(frame, nw.DataFrame | nw.LazyFrame):
            raise InputError(
                f"{option('data')} takes dataframes, paths or read(...), not a {type(data).__name__}."
            )
        side = Side(title, frame.collect_schema().names(), frame)
    side.ids = [side.find(column) for column in ids]
    return side


def choose_columns(
    sides: list[Side], truth: Column | None, preds: list[Column], weights: Column | None, many: bool
) -> None:
    """Fill in each side's labels and weight, and the id that two sides share if none was given."""
    first, *others = sides
    if weights is not None:
        holder = next((side for side in sides if named(side.names, weights)), first)
        holder.weight = holder.find(weights)
    if truth is not None:
        first.labels.append(first.find(truth))
    for wanted in preds:
        holders = [s for s in others if named(s.names, wanted, glob=True)] or others or sides
        for side in holders:
            found = find(side.names, wanted, side.title, glob=many)
            is_glob = (
                many
                and not named(side.names, wanted)
                and bool(named(side.names, wanted, glob=True))
            )
            chosen = side.labels[1:] if side is first else side.labels
            side.labels += [i for i in found if i not in chosen and (i in side.free or not is_glob)]
    return None


def fill_in_columns(
    sides: list[Side], truth: Column | None, preds: list[Column], many: bool
) -> None:
    """Take the only column there is, or for a comparison all that there are."""
    first, *others = sides
    if truth is None:
        first.labels.insert(0, _only(first, "truth"))
    for side in others or sides:
        if not preds:
            side.labels += side.without_fractions(side.free) if many else [_only(side, "pred")]
        if len(side.labels) <= (side is first):
            raise InputError(
                f"No column of {side.title} is a clustering to score. {listing(side.names)}"
            )


def _only(side: Side, role: str) -> int:
    free = side.free if len(side.names) > 1 else [0]
    if len(free) != 1 or free[0] in side.labels:
        raise InputError(
            f"Say which column of {side.title} to use, with {option(role)}. {listing(side.names)}"
        )
    return free[0]


def infer_ids(sides: list[Side]) -> None:
    """Leave sides to pair by order if either has one column; else join on the one name they share."""
    first, *others = sides
    if not any(side.ids for side in sides):
        if len(first.names) == 1 or all(len(side.names) == 1 for side in others):
            return
        wanted = _shared_name(sides)
    else:
        leader = next(side for side in sides if side.ids)
        wanted = [leader.names[i] for i in leader.ids]
    for side in sides:
        if not side.ids and not all(
            name != "" and not str(name).isdigit() and named(side.names, name) for name in wanted
        ):
            raise InputError(
                f"The other input has ids, so {side.title} needs them too: name its id column with "
                f"{option('truth_id' if side is first else 'pred_id') if option('id') != 'id=' else 'read(path, id=...)'}. {listing(side.names)}"
            )
        side.ids = side.ids or [side.find(name) for name in wanted]
    if len({len(side.ids) for side in sides}) > 1:
        raise InputError("Each input must have the same number of id columns.")


def _shared_name(sides: list[Side]) -> list[Any]:
    first, *others = sides
    shared = [
        name
        for name in (first.names[i] for i in first.free)
        if not str(name).isdigit()
        and all(set(named(side.names, name)) & set(side.free) for side in others)
    ]
    if len(shared) != 1:
        raise InputError(
            f"It is unclear how to pair the rows of {' and '.join(side.title for side in sides)}: "
            f"besides the labels they share {'the columns ' + examples(shared, 6) if shared else 'no named column'}. "
            f"Name the id with {option('id')}, or pair rows with {option('by_order', True)}."
        )
    return shared


def candidate_names(sides: list[Side]) -> list[str]:
    """Each clustering is named after its column, or after its file where that tells more."""
    columns = [(side, i) for side in sides for i in side.labels][1:]
    uses = Counter(side.names[i] for side, i in columns)
    files = Counter(os.path.basename(side.title) for side in sides[1:])

    def name(side: Side, i: int) -> str:
        own = str(side.names[i])
        if uses[side.names[i]] == 1 and not (len(sides) > 2 and own.isdigit()):
            return own
        file = base if files[base := os.path.basename(side.title)] == 1 else side.title
        return file if len(side.labels) == 1 else f"{file}:{own}"

    names = [name(side, i) for side, i in columns]
    repeats = Counter(names)
    return [x if repeats[x] == 1 else f"{x} #{n}" for n, x in enumerate(names, 1)]


def reading(sides: list[Side]) -> str | None:
    """How the files were read and paired, in a line."""
    if not any(side.file for side in sides):
        return None
    parts = [f"{side.title} ({side.file.how})" if side.file else side.title for side in sides]
    ids = (" + ".join(quoted(side.names[i]) for i in side.ids) for side in sides)
    pairing = (
        f", joined on {' = '.join(dict.fromkeys(ids))}" if sides[0].ids else ", paired by row order"
    )
    return f"Read {' and '.join(parts)}{pairing * (len(sides) > 1)}."
