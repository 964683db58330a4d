"""Parquet and JSON Lines, which DuckDB streams."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from clusterscore.errors import InputError, examples
from clusterscore.files.columns import named, position
from clusterscore.files.file import Column, File
from clusterscore.files.lines import MAX_LINE, Text
from clusterscore.files.opened import Opened, reading_as
from clusterscore.files.workspace import Workspace, literal, path_literal


def _watched(opened: Opened, space: Workspace) -> Opened:
    """Damage that shows only when the rows are read is traced back to this file."""

    def check() -> None:
        assert opened.relation is not None
        with reading_as(opened.source, opened.how):
            opened.relation.aggregate("max(hash(COLUMNS(*)))").fetchall()

    space.suspects.append(check)
    return opened


def open_parquet(source: File, path: str, _: Sequence[Column], space: Workspace) -> Opened:
    paths, options = [path], "hive_partitioning = false"
    if os.path.isdir(path):
        parts = (file.relative_to(path) for file in Path(path).rglob("*") if file.is_file())
        visible = [p for p in parts if not any(x[0] in "._" and "=" not in x for x in p.parts)]
        paths = [os.path.join(path, p) for p in visible if _is_parquet(Path(path, p))]
        # Rows may be paired by their order, so part.2 must come before part.10.
        paths.sort(key=lambda name: re.sub(r"\d+", lambda number: number[0].zfill(20), name))
        if not paths:
            raise InputError(f"{source.title} is a folder with no Parquet files. Name a file.")
        partitioned = any("=" in str(p.parent) for p in visible)
        options = f"union_by_name = true, hive_partitioning = {partitioned}"
        options += ", hive_types_autocast = false" * partitioned
    with reading_as(source, "Parquet"):
        files = ", ".join(map(path_literal, paths))
        relation = space.connection.sql(f"FROM read_parquet([{files}], {options})")
        names = [re.sub(r"^__index_level_\d+__$", "", name) for name in relation.columns]
        cells = [f"#{i + 1}" for i in range(len(names))]
        for index in _range_indexes(path, space) if paths == [path] else ():
            names.append(str(index["name"]))
            cells.append(f"{index['start']:d} + {index['step']:d} * (row_number() OVER () - 1)")
    relation = relation.project(", ".join(f"{cell} AS c{i}" for i, cell in enumerate(cells)))
    return _watched(Opened(source, "Parquet", names, relation), space)


def _range_indexes(path: str, space: Workspace) -> list[dict[str, Any]]:
    """pandas saves an index of evenly spaced ids in the file's metadata, not as a column."""
    query = f"SELECT value FROM parquet_kv_metadata({path_literal(path)}) WHERE key = 'pandas'"
    saved = [json.loads(value) for (value,) in space.connection.sql(query).fetchall()]
    indexes = (index for entry in saved for index in entry["index_columns"])
    return [index for index in indexes if isinstance(index, dict) and index["name"] is not None]


def _is_parquet(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"PAR1" or path.suffix.lower() in (".parquet", ".pq")


def open_json(text: Text, lines: list[str], wanted: Sequence[Column], space: Workspace) -> Opened:
    source, path = text.source, text.path
    with open(path, "rb") as file:
        has_mark = file.read(1) == b"\xef"
    if not text.plain or has_mark:
        with open(path := space.scratch(), "w", encoding="utf-8") as copy:
            copy.writelines(text.blocks())
    form = "array" if "".join(lines[:20]).lstrip().startswith("[") else "newline_delimited"
    with reading_as(source, "JSON Lines"):
        records = space.connection.sql(
            f"FROM read_json_objects({path_literal(path)}, format = '{form}', hive_partitioning = "
            f"false, compression = 'uncompressed', maximum_object_size = {MAX_LINE})"
        )
        typed_keys = "unnest(json_keys(json)), unnest(json_type(json, '$.*'))"
        entries = records.limit(2000).project(typed_keys).fetchall()
        names = list(dict.fromkeys(key for key, _ in entries))
        if any(position(c) is None and not named(names, c, glob=True) for c in wanted):
            later = records.project("unnest(json_keys(json)) AS name").distinct().order("name")
            names += [key for (key,) in later.limit(10_000).fetchall() if key not in names]
    if not names:
        raise InputError(f"{source.title} holds no JSON objects: it is empty, or has bare values.")
    nested = list({key for key, kind in entries if kind in ("OBJECT", "ARRAY")})
    if len(nested) == len(names) or any(named(nested, column) for column in wanted):
        raise InputError(
            f"In {source.title}, {examples(sorted(nested))} must hold one label a record, not "
            "objects or lists. From pandas, save it with to_json(orient='records', lines=True)."
        )
    names = [name for name in names if name not in nested]
    pointers = (literal("/" + name.replace("~", "~0").replace("/", "~1")) for name in names)
    cells = ", ".join(f"json ->> {pointer} AS c{i}" for i, pointer in enumerate(pointers))
    return _watched(Opened(source, "JSON Lines", names, records.project(cells)), space)
