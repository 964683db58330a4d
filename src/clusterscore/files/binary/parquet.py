"""Parquet files, which DuckDB streams."""

import json
import re
from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from clusterscore.errors import InputError
from clusterscore.files.file import File
from clusterscore.files.opened import Opened, damage_check, reading_as
from clusterscore.files.workspace import Workspace, literal, path_literal

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation

Schema = tuple[tuple[str, str], ...]  # each column's own name, and its type
Keys = dict[str, str | None]  # what the folders above a part say of its rows


def open_parquet(file: File, path: str, _: object, space: Workspace) -> Opened:
    return open_parts(file, {path: {}}, space, is_whole=True)[0]


def open_parts(
    file: File, parts: dict[str, Keys], space: Workspace, is_whole: bool = False
) -> list[Opened]:
    """Each run of parts that have the same columns. DuckDB would cast unlike ones, and round."""
    runs = []
    with reading_as(file, "Parquet"):
        schemas = dict(zip(parts, _schemas(list(parts), space), strict=True))
        for schema, run in groupby(parts, schemas.__getitem__):
            runs.append(_open(file, {path: parts[path] for path in run}, schema, space, is_whole))
    space.suspects += map(damage_check, runs)
    return runs


def _open(
    file: File, parts: dict[str, Keys], schema: Schema, space: Workspace, is_whole: bool
) -> Opened:
    source = f"read_parquet([{', '.join(map(path_literal, parts))}], hive_partitioning = false)"
    relation = space.connection.sql(f"FROM {source}")
    names = [re.sub(r"^__index_level_\d+__$", "", name) for name, _ in schema]
    # Names are case-blind in DuckDB, so columns go by position. Times keep their digits as text.
    cells = [
        f"#{i}::VARCHAR" if "TIME" in str(x) else f"#{i}" for i, x in enumerate(relation.types, 1)
    ]
    for key in dict.fromkeys(key for keys in parts.values() for key in keys if key not in names):
        if "file_index" in map(str.lower, names):
            raise InputError(
                f"{file.title} has a column called file_index, which is a name that is needed to "
                "read its folders.",
                "Rename that column.",
            )
        values = ("NULL" if (x := keys.get(key)) is None else literal(x) for keys in parts.values())
        names.append(key)
        cells.append(f"[{', '.join(values)}][file_index::INT + 1]::VARCHAR")
    for name, start, step in _range_indexes(min(parts), relation, space) if is_whole else ():
        names.append(name)
        cells.append(f"{start:d} + {step:d} * (row_number() OVER () - 1)")
    columns = ", ".join(f"{cell} AS c{i}" for i, cell in enumerate(cells))
    return Opened(
        file,
        "Parquet",
        names,
        query=lambda: space.connection.sql(f"SELECT {columns} FROM {source}"),
    )


def _schemas(paths: Sequence[str], space: Workspace) -> list[Schema]:
    """The files' elements come one after another, each file's as a tree from its root."""
    query = (
        "SELECT name, concat(type, converted_type, logical_type), coalesce(num_children, 0) "
        f"FROM parquet_schema([{', '.join(map(path_literal, paths))}])"
    )
    elements = iter(space.connection.sql(query).fetchall())

    def children(n: int) -> Schema:
        found = []
        for _ in range(n):
            name, kind, below = next(elements)
            found.append((name, f"{kind}{children(below)}"))
        return tuple(found)

    return [children(root[2]) for root in elements]


def _range_indexes(
    path: str, rows: "DuckDBPyRelation", space: Workspace
) -> list[tuple[str, int, int]]:
    """pandas saves evenly spaced ids in the metadata, which outlives a filter on the rows."""
    query = f"SELECT value FROM parquet_kv_metadata({path_literal(path)}) WHERE key = 'pandas'"
    saved = [json.loads(value) for (value,) in space.connection.sql(query).fetchall()]
    indexes = (x for entry in saved for x in entry["index_columns"] if isinstance(x, dict))
    return [
        (str(x["name"]), x["start"], x["step"])
        for x in indexes
        if x["name"] is not None and len(range(x["start"], x["stop"], x["step"])) == len(rows)
    ]
