"""An open file: its columns' names, and the means to get their cells."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

from clusterscore.errors import InputError
from clusterscore.files.file import File
from clusterscore.files.workspace import fetch_columns, first_line
from clusterscore.table.labels import Array

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation

Cells: TypeAlias = Any  # one column, in whichever container its source keeps it
WIDE = 10  # columns
MOST_KEPT = 1 << 20  # cells


@dataclass(frozen=True)
class Opened:
    file: File
    how: str
    names: Sequence[str]
    load: Callable[[Sequence[int]], list[Cells]] | None = None  # if it is read into memory
    query: "Callable[[], DuckDBPyRelation] | None" = None  # if DuckDB can stream it, as c0, c1...
    ids: tuple[int, ...] = ()  # the columns that its form makes ids
    row_names: int | None = None
    per: int | None = None  # a column in each of whose values the labels start again
    omits_null_columns: bool = False
    otherwise: "Sequence[Callable[[], Opened]]" = ()  # other readings of its first or last lines
    guessed_encoding: str | None = None
    is_trimmed: bool = False  # whether no cell can need trimming or normalising
    has_names: bool = True  # whether the file names its columns, which are otherwise numbered
    is_table_of_counts: bool = False
    is_text: bool = False
    has_sheets: bool = False
    array: Array | None = None  # a saved array, in its own shape
    _whole: dict[int, Cells] = field(default_factory=dict, init=False)  # columns that were fetched

    @classmethod
    def of_columns(
        cls, file: File, how: str, names: Sequence[str], columns: Sequence[Cells]
    ) -> "Opened":
        if not len(columns[0]):
            raise InputError(f"{file.title} ({how}) has no rows.")
        return cls(file, how, names, lambda places: [columns[i] for i in places])

    @classmethod
    def of_members(cls, file: File, how: str, members: Cells, groups: Cells) -> "Opened":
        """Ids, each with its group."""
        return replace(cls.of_columns(file, how, ["member", "group"], [members, groups]), ids=(0,))

    def of_array(self, labels: Array) -> "Opened":
        return Opened.of_columns(self.file, self.how, ["1"], [labels])

    @property
    def is_large(self) -> bool:
        return self.load is None and not self._whole

    @cached_property
    def relation(self) -> "DuckDBPyRelation":
        assert self.query
        return self.query()

    def kind(self, column: int) -> str:
        return str(self.relation.types[column])

    def columns(self, places: Sequence[int], at_least: int | None = None) -> list[Cells]:
        """The cells of some columns: all of them, or at least the first so many."""
        if self.load:
            return self.load(places)
        if self._whole.keys() >= set(places):
            return [self._whole[i] for i in places]
        cells = self.relation.project(", ".join(f"c{i} AS x{n}" for n, i in enumerate(places)))
        if at_least is None:
            return fetch_columns(cells)
        if len(places) < WIDE:
            return fetch_columns(cells.limit(at_least))
        # A query on many columns is slow to plan, so a short file is fetched whole, and only once.
        most = max(at_least, MOST_KEPT // len(places))
        found = fetch_columns(cells.limit(most))
        if len(found[0]) < most:
            self._whole.update(zip(places, found, strict=True))
        return found


@contextmanager
def reading_as(file: File, form: str) -> Iterator[None]:
    """Each library has its own exceptions for a damaged file."""
    try:
        yield
    except (InputError, ImportError, MemoryError):
        raise
    except Exception as error:
        raise InputError(
            f"{file.title} cannot be read as {form}.",
            f"The reader reports: {first_line(error)}",
            "If the file is incomplete or damaged, export or copy it again.",
        ) from None


def damage_check(opened: Opened) -> Callable[[], None]:
    """Reads every row, so that damage that shows only then is traced back to this file."""

    def check() -> None:
        with reading_as(opened.file, opened.how):
            opened.relation.aggregate("max(hash(COLUMNS(*)))").fetchall()

    return check
