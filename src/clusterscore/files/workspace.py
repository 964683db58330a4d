"""One job's DuckDB connection and scratch folder, both gone when the job ends."""

import os
import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING, Any

from clusterscore.errors import InputError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection, DuckDBPyRelation


def literal(text: str) -> str:
    """Text as an SQL expression. Nothing of the user's reaches a query in any other way."""
    return "'" + text.replace("'", "''").replace("\0", "' || chr(0) || '") + "'"


def path_literal(path: str) -> str:
    import glob

    return literal(glob.escape(os.path.abspath(path)))  # DuckDB reads every path as a glob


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
            "memory_limit": f"{max(2048, 512 * (os.cpu_count() or 1))}MiB",
        }
        connection = duckdb.connect(config=settings)
        self.callback(connection.close)
        connection.execute("SET enable_progress_bar = false")
        return connection

    def hold(self, relation: "DuckDBPyRelation") -> "DuckDBPyRelation":
        """Run a query once and keep its rows, on disk if need be."""
        name = f"held{next(self._serial)}"
        relation.create(name)
        return self.connection.table(name)

    def __exit__(self, kind: Any, error: BaseException | None, trace: Any) -> None:
        try:
            if isinstance(error, RuntimeError) and "interrupted" in str(error):
                raise KeyboardInterrupt from None  # DuckDB's word for Ctrl-C
            if self.suspects and isinstance(error, engine_errors()):
                for check in self.suspects:
                    check()
                raise InputError(f"The input could not be read: {first_line(error)}") from None
        finally:
            super().__exit__(None, None, None)


def engine_errors() -> tuple[type[Exception], ...]:
    duckdb = sys.modules.get("duckdb")
    return (duckdb.Error,) if duckdb else ()


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0][:200]
