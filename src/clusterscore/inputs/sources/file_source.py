"""A file as a source. Its cells are text, so its labels, ids and weights are read here."""

import copy
import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from clusterscore.files.file import ColumnName, File, read
from clusterscore.files.opened import Cells, Opened
from clusterscore.files.workspace import Workspace
from clusterscore.inputs.options import Given
from clusterscore.inputs.sources.coding import code, library
from clusterscore.inputs.sources.source import HEAD, Source
from clusterscore.rules.spelling import settled
from clusterscore.table.labels import Array, Coded, as_number, objects

if TYPE_CHECKING:
    from clusterscore.inputs.sources.frames import Frame

ROW_NUMBER = -2  # a place that stands for the rows' own numbers
DECIMAL_COMMA = re.compile(r"(?m)^-?(0,\d|\d+,(\d{1,2}|\d{4,})([eE][-+]?\d+)?$)")


class FileSource(Source):
    is_file = True

    def __init__(self, opened: Opened, spellings: Sequence[object] = ()) -> None:
        """`spellings` are labels that the user typed, which survive a merge of similar ones."""
        self.opened = opened
        self.file = opened.file
        self.spellings = spellings
        self.title = self.file.title
        self.names = list(opened.names)
        self.own_ids = opened.ids
        self.how = opened.how
        self.guessed_encoding = opened.guessed_encoding

    @classmethod
    def open(
        cls,
        data: Given,
        wanted: Sequence[ColumnName],
        space: Workspace,
        spellings: Sequence[object] = (),
    ) -> "FileSource":
        from clusterscore.files.formats import open_file

        return cls(
            open_file(data if isinstance(data, File) else read(data), wanted, space), spellings
        )

    def reread_as(self, opened: Opened) -> "FileSource":
        other = copy.copy(self)
        other.opened = opened
        other.how = opened.how
        return other

    def load(self, places: Sequence[int]) -> list[Cells]:
        return self.opened.columns(places)

    def _first_rows(self, places: Sequence[int]) -> list[Cells]:
        columns = self.opened.columns(places, HEAD)
        return [
            cells.values[:HEAD] if isinstance(cells, Coded) else cells[:HEAD] for cells in columns
        ]

    def lazy(self, places: Mapping[str, int], ids: Sequence[str] = ()) -> "Frame | None":
        """`ids` are the columns to compare as text."""
        import narwhals as nw

        if self.opened.query is None:
            return None
        cells = []
        for name, i in places.items():
            cell = f"c{i}"
            if i == ROW_NUMBER:
                cell = f"row_number() OVER () + {(self.file.number_from or 0) - 1:d}"
                cell = f"({cell})::VARCHAR" if name in ids else cell
            elif name in ids:
                cell = self.file.id_sql(cell, self.opened.kind(i), self.opened.is_trimmed)
            cells.append(f"{cell} AS {name}")
        frame: Frame = nw.from_native(self.opened.relation.project(", ".join(cells)))
        return frame

    def texts(self, cells: Cells) -> Coded:
        """Each cell as the text that it would be in a CSV file, so a fraction is a label too."""
        if library(cells) == "pyarrow" and str(cells.type) in ("float", "double"):
            cells = cells.to_numpy()
        if isinstance(cells, np.ndarray) and cells.dtype.kind == "f":
            distinct, codes = np.unique(np.ma.filled(cells, np.nan), return_inverse=True)
            cells = Coded(codes, distinct)
        elif isinstance(cells, np.ndarray) and cells.dtype == object:
            cells = cells.tolist()
        raw = Coded.of(cells) if isinstance(cells, list) else code(cells)
        used = np.flatnonzero(raw.used)
        texts = self._written(raw.labels[used])
        place = np.zeros(len(raw.labels), np.int64)
        place[used] = texts.codes
        return Coded(place[raw.index], texts.labels)

    def _written(self, distinct: Array) -> Coded:
        may_be_missing = any(text.lstrip("-").isdigit() for text in self.file.na)
        if distinct.dtype.kind in "iu" and not may_be_missing:  # their texts are distinct too
            return Coded(np.arange(len(distinct)), objects([*map(str, distinct.tolist())]))
        if self.file.are_labels(cells := distinct.tolist()):
            return Coded(np.arange(len(distinct)), objects(cells))
        return Coded.of([*map(self.file.label, cells)])

    def labels(self, cells: Cells) -> Coded:
        texts = self.texts(cells)
        merged = settled(texts.labels.tolist(), self.title, self.file.similar, self.spellings)
        if merged is None:
            return texts
        distinct = Coded.of(merged)
        return Coded(distinct.codes[texts.codes], distinct.labels)

    def ids(self, cells: Cells) -> Array:
        if not self.file.strip_id and not self.file.has_guarded_ids:
            is_objects = isinstance(cells, np.ndarray) and cells.dtype == object
            if is_objects and self.file.are_labels(cells.tolist()):
                return np.asarray(cells)
            return self.texts(cells).values
        texts = self.texts(cells)
        return objects([*map(self.file.stripped, texts.labels.tolist())])[texts.index]

    def weights(self, cells: Cells) -> Array:
        if isinstance(cells, np.ndarray) and cells.dtype.kind in "iuf":
            return super().weights(cells)
        texts = self.texts(cells)
        return _numbers(texts.labels.tolist())[texts.index]


def _numbers(texts: list[str | None]) -> Array:
    """Floats where they are exact enough; else each text's exact number, or the text itself."""
    texts = _with_decimal_points(texts)
    try:
        floats = np.array(texts, float)
        if "_" not in "".join(filter(None, texts)) and not np.any(np.abs(floats) >= 2**53):
            return floats
    except ValueError:
        pass
    return objects([text if (number := as_number(text)) is None else number for text in texts])


def _with_decimal_points(texts: list[str | None]) -> list[str | None]:
    """Commas are decimal marks if some comma cannot mark thousands, and there is no point."""
    joined = "\n".join(filter(None, texts))
    if "," not in joined or "." in joined or not DECIMAL_COMMA.search(joined):
        return texts
    return [text and text.replace(",", ".") for text in texts]
