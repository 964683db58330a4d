"""An open file: its columns' names, and the means to get their cells."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

from clusterscore.errors import InputError
from clusterscore.files.file import File
from clusterscore.files.workspace import fetch_columns, first_line
from clusterscore.table.labels import Array

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation

Cells: TypeAlias = Any  # one column, in whichever container its source keeps it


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
        return self.load is None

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
        cells = self.relation.project(", ".join(f"c{i} AS x{n}" for n, i in enumerate(places)))
        return fetch_columns(cells if at_least is None else cells.limit(at_least))


@contextmanager
def reading_as(file: File, form: str) -> Iterator[None]:
    """Each library has its own exceptions for a damaged file."""
    try:
        yield
    except (InputError, ImportError, MemoryError):
        raise
    except Exception as error:
        raise InputError(f"{file.title} cannot be read as {form}: {first_line(error)}") from None


def damage_check(opened: Opened) -> Callable[[], None]:
    """Reads every row, so that damage that shows only then is traced back to this file."""

    def check() -> None:
        with reading_as(opened.file, opened.how):
            opened.relation.aggregate("max(hash(COLUMNS(*)))").fetchall()

    return check
