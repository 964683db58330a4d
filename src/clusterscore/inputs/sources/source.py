"""Containers, frames and files as one kind of thing: named columns whose cells can be loaded."""

import os
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from clusterscore.errors import InputError, option
from clusterscore.files.columns import find
from clusterscore.files.file import ColumnName, File
from clusterscore.files.opened import Cells
from clusterscore.inputs.options import Given
from clusterscore.inputs.sources.coding import as_values, code, library
from clusterscore.inputs.sources.ids import id_values
from clusterscore.rules.cells import as_texts
from clusterscore.table.labels import Array, Coded

if TYPE_CHECKING:
    from clusterscore.inputs.sources.frames import Frame


HEAD = 500  # rows that are looked at to tell what a column holds


class Source:
    title: str
    names: list[Hashable]
    name: str | None = None  # what a container calls itself
    own_ids: tuple[int, ...] = ()  # the columns that its form makes ids
    index: Cells = None  # a pandas index, or a list of a dict's keys
    how: str | None = None  # how it was read, in a few words
    guessed_encoding: str | None = None
    is_file = False  # then its cells are read as text
    has_order = True
    lacking_are_alone = False  # whether an id that it lacks is in a group of its own

    @property
    def width(self) -> int:
        """How many of the names, from the first, are columns that could hold labels."""
        return len(self.names)

    def find(self, wanted: ColumnName) -> int:
        return find(self.names, wanted, self.title)[0]

    def load(self, places: Sequence[int]) -> list[Cells]:
        raise NotImplementedError

    def head(self, places: Sequence[int]) -> list[list[str]]:
        """The first cells of some columns, as text."""
        columns = self._first_rows(places) if places else []
        return [as_texts(as_values(cells)) for cells in columns]

    def _first_rows(self, places: Sequence[int]) -> list[Cells]:
        columns = (x.values if isinstance(x, Coded) else x for x in self.load(places))
        return [getattr(cells, "iloc", cells)[:HEAD] for cells in columns]

    def lazy(self, places: Mapping[str, int], ids: Sequence[str] = ()) -> "Frame | None":
        """Some columns under new names, if they can stay inside an engine."""
        return None

    def labels(self, cells: Cells) -> Coded:
        return code(cells)

    def ids(self, cells: Cells) -> Array:
        return id_values(cells)

    def weights(self, cells: Cells) -> Array:
        """Cells as an array, which is still to be checked."""
        if np.ma.isMaskedArray(cells):
            cells = np.ma.filled(cells.astype(object), np.nan) if np.any(cells.mask) else cells.data
        array = np.asarray(cells)
        may_be_rounded = array.dtype.kind == "f" and array.size and np.any(array >= 2**53)
        if array.dtype.kind in "US" or may_be_rounded:
            array = np.asarray(cells, object)  # as they were typed
        if array.shape[1:] not in ((), (1,)) or not array.ndim:
            raise InputError(
                f"{option('weights')} must hold one number for each row, or name a column of "
                f"{option('data')}."
            )
        return array.ravel()


class Container(Source):
    """One column that the user passed as it is: an array, a list, a Series or a dict."""

    def __init__(self, title: str, cells: Given) -> None:
        self.title = title
        self.names = [title]
        if isinstance(cells, Mapping):
            self.index = list(cells)
            cells = list(cells.values())
        elif not isinstance(cells, np.ndarray | list):
            self.index = getattr(cells, "index", None) if library(cells) == "pandas" else None
            own = getattr(cells, "name", None)
            self.name = own if isinstance(own, str) and own else None
        self._cells = cells

    def load(self, places: Sequence[int]) -> list[Cells]:
        return [self._cells] * len(places)


class PandasFrame(Source):
    """Its named index levels count as columns, after the others."""

    def __init__(self, title: str, frame: Given) -> None:
        self.title = title
        self.index = frame.index
        self._frame = frame
        levels = (
            "" if name is None or name in frame.columns else name for name in frame.index.names
        )
        self.names = [*frame.columns, *(levels if any(frame.index.names) else ())]

    @property
    def width(self) -> int:
        return len(self._frame.columns)

    def load(self, places: Sequence[int]) -> list[Cells]:
        return [
            self._frame.iloc[:, i]
            if i < self.width
            else self.index.get_level_values(i - self.width)
            for i in places
        ]


class EagerFrame(Source):
    """A Polars frame or an Arrow table."""

    def __init__(self, title: str, frame: Given) -> None:
        self.title = title
        self._frame = frame
        self.names = list(getattr(frame, "column_names", None) or frame.columns)

    def load(self, places: Sequence[int]) -> list[Cells]:
        if library(self._frame) == "pyarrow":
            return [self._frame.column(i) for i in places]
        return [self._frame[self.names[i]] for i in places]


class LazyFrame(Source):
    """A frame of Polars, DuckDB, Dask or Spark that is still a query."""

    has_order = False

    def __init__(self, title: str, native: Given) -> None:
        self.title = title
        self._native = native

    @cached_property
    def names(self) -> list[Hashable]:  # type: ignore[override]
        from clusterscore.inputs.sources import frames

        return list(frames.names_of(self._native))

    def lazy(self, places: Mapping[str, int], ids: Sequence[str] = ()) -> "Frame":
        from clusterscore.inputs.sources import frames

        return frames.by_position(self._native, places)

    def load(self, places: Sequence[int]) -> list[Cells]:
        from clusterscore.inputs.sources import frames

        return frames.fetch(self.lazy(_numbered(places)), f"rows in {self.title}")

    def _first_rows(self, places: Sequence[int]) -> list[Cells]:
        from clusterscore.inputs.sources import frames

        return frames.collect(self.lazy(_numbered(places)).head(HEAD))


def _numbered(places: Sequence[int]) -> dict[str, int]:
    return {f"x{n}": place for n, place in enumerate(places)}


def names_file(data: object) -> bool:
    return isinstance(data, str | os.PathLike | File)


def of_frame(title: str, data: Given) -> Source:
    if library(data) == "narwhals":
        data = data.to_native()
    if hasattr(data, "obs_names"):  # AnnData or MuData
        data = data.obs
    if library(data) == "pandas" and hasattr(data, "columns"):
        return PandasFrame(title, data)
    import narwhals as nw

    frame = nw.from_native(data, pass_through=True) if not _is_arrow_table(data) else None
    if isinstance(frame, nw.LazyFrame):
        return LazyFrame(title, data)
    if frame is None or isinstance(frame, nw.DataFrame):
        return EagerFrame(title, data)
    kind = type(data).__name__
    raise InputError(
        f"{option('data')} takes a dataframe, a path or the result of read(), but was given a "
        f"value of type {kind}."
    )


def _is_arrow_table(data: object) -> bool:
    return library(data) == "pyarrow" and hasattr(data, "column_names")
