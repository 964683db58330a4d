"""Frames and files as one kind of thing: named columns, whose cells can be loaded."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import numpy as np

from clusterscore.errors import InputError, option, quoted
from clusterscore.files.columns import find
from clusterscore.files.file import Column, File, as_text, read
from clusterscore.files.opened import Opened
from clusterscore.files.workspace import Workspace
from clusterscore.inputs.coding import code, library, listed
from clusterscore.inputs.memory import composite, id_values
from clusterscore.table.labels import Array, Coded, as_number, is_missing, objects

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
        if self.file:
            return self.file.relation is not None
        return hasattr(self.frame, "collect_schema") and not hasattr(self.frame, "shape")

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
        from clusterscore.inputs.engine import collect, selected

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
        labels = objects([*map(self.file.source.label, raw.labels.tolist())])
        return Coded(raw.codes, labels, raw.offset)

    def numbers(self, cells: Any) -> Any:
        """Cells as weights. A file's are text until here."""
        if not self.file:
            return cells
        coded = self.coded(cells)
        values = [x if (number := as_number(x)) is None else number for x in coded.labels.tolist()]
        return objects(values)[coded.index]

    def load_ids(self, beside_file: bool) -> Array:
        ids = composite([id_values(self.coded(cells)) for cells in self.load(self.ids)])
        return as_saved(ids) if beside_file and not self.file else ids

    def samples(self, columns: list[int]) -> list[list[Any]]:
        """The first few hundred values of each column."""
        loaded = self.load(columns, 500) if columns else []
        cells = (x.labels if isinstance(x, Coded) else getattr(x, "iloc", x) for x in loaded)
        return [listed(x[:500]) for x in cells]


def as_saved(ids: Any) -> Array:
    """Beside a file's ids, those in memory are compared as the text that they would be saved as."""

    def text(x: Any) -> Any:
        if isinstance(x, tuple):
            return tuple(map(text, x))
        return None if is_missing(x) else as_text(x).strip()

    return objects([*map(text, listed(ids))])


def is_file(data: object) -> bool:
    return isinstance(data, str | os.PathLike | File)


def open_side(
    data: Any, title: str, wanted: Sequence[Column], ids: Sequence[Column], space: Workspace
) -> Side:
    if is_file(data):
        from clusterscore.files.formats import open_file

        source = data if isinstance(data, File) else read(data)
        file = open_file(source, [*wanted, *(source.id or ids)], space)
        side, ids = Side(source.title, file.names, file=file), file.source.id or ids
    elif library(data) == "pandas" and hasattr(data, "columns"):
        levels = [name for name in data.index.names if name is not None]
        names = [*data.columns, *("" if name in data.columns else name for name in levels)]
        side = Side(title, names, data)
    else:
        import narwhals as nw

        frame = nw.from_native(data, pass_through=True)
        if not isinstance(frame, nw.DataFrame | nw.LazyFrame):
            kind = type(data).__name__
            raise InputError(f"{option('data')} takes frames, paths or read(...), not a {kind}.")
        side = Side(title, frame.collect_schema().names(), frame)
    side.ids = [side.find(column) for column in ids]
    return side


def _short_titles(sides: list[Side]) -> list[str]:
    """File names with only the folders that tell them apart: a shared page should name no more."""
    from pathlib import PurePath

    paths = [PurePath(side.title).parts for side in sides]
    depth = next(d for d in count(1) if len({path[-d:] for path in paths}) == len(set(paths)))
    return [str(PurePath(*path[-depth:])) for path in paths]


def candidate_names(sides: list[Side]) -> list[str]:
    """Each clustering is named after its column, or after its file where that tells more."""
    files = ["", *_short_titles(sides[1:])]
    columns = [
        (side, file, i) for side, file in zip(sides, files, strict=True) for i in side.labels
    ]
    uses = Counter(side.names[i] for side, _, i in columns[1:])

    def name(side: Side, file: str, i: int) -> str:
        own = str(side.names[i])
        if not file or (uses[side.names[i]] == 1 and not (len(sides) > 2 and own.isdigit())):
            return own
        return file if len(side.labels) == 1 else f"{file}:{own}"

    names = [name(*column) for column in columns[1:]]
    repeats = Counter(names)
    return [x if repeats[x] == 1 else f"{x} #{n}" for n, x in enumerate(names, 1)]


def reading(sides: list[Side]) -> str | None:
    """How the inputs were read and paired, in a line."""
    if not any(side.file for side in sides) and not (len(sides) > 1 and sides[0].ids):
        return None
    titled = zip(_short_titles(sides), sides, strict=True)
    parts = [f"{title} ({side.file.how})" if side.file else side.title for title, side in titled]
    ids = dict.fromkeys(" + ".join(quoted(side.names[i]) for i in side.ids) for side in sides)
    pairing = f", joined on {' = '.join(ids)}" if sides[0].ids else ", paired by row order"
    return f"Read {' and '.join(parts)}{pairing * (len(sides) > 1)}."
