"""An open file: its columns' names, and the means to get their cells."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from clusterscore.errors import InputError
from clusterscore.files.file import File
from clusterscore.files.workspace import first_line, literal

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation


@dataclass(frozen=True)
class Opened:
    """Either `relation`, with columns c0, c1..., or `load`, for forms that are read into memory."""

    source: File
    how: str
    names: list[str]
    relation: "DuckDBPyRelation | None" = None
    load: Callable[[int], Any] | None = None
    otherwise: "Sequence[Callable[[], Opened]]" = ()  # other readings of its first or last lines

    def kind(self, column: int) -> str:
        assert self.relation is not None
        return str(self.relation.types[column])

    def id_sql(self, column: int) -> str:
        """`File.label` for ids, which are compared inside the engine."""
        cell = f"c{column}::VARCHAR"
        if self.kind(column) in ("FLOAT", "DOUBLE"):
            whole = f"TRY_CAST(c{column} AS HUGEINT)::VARCHAR"
            cell = f"if(c{column} = trunc(c{column}), {whole}, {cell})"
        text = f"if(contains({cell}, chr(9)), trim({cell}, ' ' || chr(9)), trim({cell}))"
        missing = ", ".join(map(literal, ("", *self.source.na)))
        return f"if({text} IN ({missing}), NULL, {text})"


@contextmanager
def reading_as(source: File, form: str) -> Iterator[None]:
    """Each library has its own exceptions for a damaged file."""
    try:
        yield
    except (InputError, ImportError, MemoryError):
        raise
    except Exception as error:
        raise InputError(f"{source.title} cannot be read as {form}: {first_line(error)}") from None
