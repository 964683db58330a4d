"""One job's DuckDB connection and scratch folder, both gone when the job ends."""

import os
import re
import sys
import weakref
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np

from clusterscore import progress
from clusterscore.errors import InputError
from clusterscore.table.labels import Coded, objects
from clusterscore.table.threads import side_by_side

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection, DuckDBPyRelation

EXACT_IN_NUMPY = re.compile("VARCHAR|BOOLEAN|FLOAT|DOUBLE|U?(TINYINT|SMALLINT|INTEGER|BIGINT)")
MAX_HASHES = 30_000_000  # rows whose hashes are sorted in memory


def literal(text: str) -> str:
    """Text as an SQL expression. Nothing of the user's reaches a query in any other way."""
    return "'" + text.replace("'", "''").replace("\0", "' || chr(0) || '") + "'"


def path_literal(path: str) -> str:
    import glob

    return literal(glob.escape(os.path.realpath(path)))  # DuckDB reads every path as a glob


class Workspace(ExitStack):
    def __init__(self) -> None:
        super().__init__()
        self._serial = count()
        # Files are read lazily, so a fault shows late. Each says whether it is the cause.
        self.suspects: list[Callable[[], None]] = []

    @cached_property
    def folder(self) -> str:
        import tempfile

        return self.enter_context(tempfile.TemporaryDirectory(prefix="clusterscore-"))

    def scratch(self) -> str:
        return os.path.join(self.folder, f"copy{next(self._serial)}")

    @cached_property
    def connection(self) -> "DuckDBPyConnection":
        import duckdb

        settings: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "temp_directory": os.path.join(self.folder, "spill"),
        }
        connection = duckdb.connect(config=settings)
        self.callback(connection.close)
        # DuckDB's own defaults follow a container's limits; the host's count of cores would not.
        defaults = (
            "current_setting('threads'), parse_formatted_bytes(current_setting('memory_limit'))"
        )
        [(threads, most)] = connection.sql(f"SELECT {defaults}").fetchall()
        connection.execute(f"SET memory_limit = '{min(most >> 20, max(2048, 512 * threads)):d}MiB'")
        connection.execute("SET enable_progress_bar = true; SET enable_progress_bar_print = false")
        return connection

    def hold(self, relation: "DuckDBPyRelation") -> "DuckDBPyRelation":
        """Run a query once and keep its rows, on disk if need be."""
        name = f"held{next(self._serial)}"
        if not share_connection(self.connection.sql("SELECT 1"), relation):
            # It is the user's, whose database we never write to.
            relation = self.connection.from_arrow(relation.__arrow_c_stream__())
        with progress.stage("Reading and counting", self._share_done):
            relation.create(name)
        return self.connection.table(name)

    def _share_done(self) -> float | None:
        percent = self.connection.query_progress()
        return percent / 100 if percent > 0 else None

    def surely_distinct(
        self, held: "Sequence[DuckDBPyRelation]", keys: Sequence[str]
    ) -> list[bool]:
        """For each, whether no key is missing and no two keys hash alike."""
        lacking = " OR ".join(f"{key} IS NULL" for key in keys)
        digest = f"if({lacking}, 0::UBIGINT, hash({', '.join(keys)}))"

        def is_distinct(query: str | None) -> bool:
            if query is None:
                return False
            with self.connection.cursor() as own:  # one connection runs one query at a time
                [hashes] = fetch_columns(own.sql(query))
            hashes.sort()
            return bool(hashes[:1].all() and (hashes[1:] != hashes[:-1]).all())

        queries = [x.project(digest).sql_query() if len(x) <= MAX_HASHES else None for x in held]
        return side_by_side(is_distinct, queries)

    def outlive(self, owner: object) -> None:
        """Stay open for as long as the owner exists."""
        weakref.finalize(owner, self.pop_all().close)

    def __exit__(self, kind: Any, error: BaseException | None, trace: Any) -> None:
        try:
            if isinstance(error, RuntimeError) and "interrupted" in str(error):
                raise KeyboardInterrupt from None  # DuckDB's word for Ctrl-C
            if error is not None and "No space left on device" in str(error):
                raise no_space() from None
            if self.suspects and isinstance(error, engine_errors()):
                for check in self.suspects:
                    check()
                raise InputError(f"The input could not be read: {first_line(error)}") from None
        finally:
            super().__exit__(None, None, None)


def share_connection(first: "DuckDBPyRelation", second: "DuckDBPyRelation") -> bool:
    try:
        first.project("1").union(second.project("1"))
    except engine_errors():
        return False
    return True


def no_space() -> InputError:
    import tempfile

    return InputError(
        f"The temporary folder {tempfile.gettempdir()} is full.",
        "Set TMPDIR to a folder with more room.",
    )


def fetch_columns(relation: "DuckDBPyRelation") -> list[Any]:
    """Each column's exact values: as an array where NumPy can hold them, and else in a list."""
    kinds = list(map(str, relation.types))
    if all(map(EXACT_IN_NUMPY.fullmatch, kinds)):
        return list(relation.fetchnumpy().values())
    # Python's datetime stops at microseconds.
    cells = (f"epoch_ns(#{i})" if x == "TIMESTAMP_NS" else f"#{i}" for i, x in enumerate(kinds, 1))
    rows = relation.project(", ".join(cells)).fetchall()
    columns = [[row[i] for row in rows] for i in range(len(kinds))]
    return [
        np.array(x, "M8[ns]") if kind == "TIMESTAMP_NS" else x
        for x, kind in zip(columns, kinds, strict=True)
    ]


def fetch_coded(held: "DuckDBPyRelation", column: str) -> Coded:
    """A long column with few values. Each value is fetched once, and its rows by a hash."""
    [hashes] = fetch_columns(held.project(f"hash({column})"))
    known, values = fetch_columns(held.aggregate(f"hash({column}), {column}", column))
    order = np.argsort(known)
    if (known[order][1:] == known[order][:-1]).any():
        return Coded.of([value for (value,) in held.project(column).fetchall()])
    labels = objects(values if isinstance(values, list) else values.tolist())
    return Coded(np.searchsorted(known[order], hashes), labels[order])


def engine_errors() -> tuple[type[Exception], ...]:
    duckdb = sys.modules.get("duckdb")
    return (duckdb.Error,) if duckdb else ()


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0][:200]
