"""A folder of parts, as Spark, Dask and Arrow write them."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

from clusterscore.errors import InputError, examples
from clusterscore.files.binary import parquet
from clusterscore.files.binary.parquet import Keys
from clusterscore.files.file import File, text_sql
from clusterscore.files.opened import Opened
from clusterscore.files.text.delimited import NoRows
from clusterscore.files.workspace import Workspace, literal

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation

# Formats that keep replaced files beside live ones, and what marks each.
VERSIONED = {"Delta": "_delta_log", "Hudi": ".hoodie", "Iceberg": "metadata/*.metadata.json"}
FIRST_PART = re.compile(r"(?i).*(part|chunk|shard).*|\D*0+(\D.*)?")
NAMED_PART = re.compile(r"(?i).*(part|chunk|shard)\W?\d")


def open_folder(file: File, open_part: Callable[[File], Opened], space: Workspace) -> Opened:
    _refuse_versioned(file)
    # Rows may be paired by their order, so part.2 must come before part.10.
    paths = sorted(_files(file.path, ()), key=lambda x: re.sub(r"\d+", lambda n: n[0].zfill(20), x))
    keys = {path: _keys(os.path.relpath(path, file.path)) for path in paths}
    if parts := {path: keys[path] for path in paths if _is_parquet(path)}:
        _refuse_other_parts(file, [path for path in paths if path not in parts])
        return _joined(
            file.with_own_nulls(), [(run, {}) for run in parquet.open_parts(file, parts, space)]
        )
    if not paths or not FIRST_PART.fullmatch(os.path.basename(paths[0])):
        raise InputError(
            f"{file.title} is a folder, but it does not hold Parquet files or the numbered parts "
            "of one table.",
            "Name a file in it.",
        )
    opened = []
    for path in filter(os.path.getsize, paths):
        with suppress(NoRows):
            opened.append((open_part(replace(file, path=path)), keys[path]))
    for part, _ in opened:
        has_same_columns = part.omits_null_columns or set(part.names) == set(opened[0][0].names)
        if not has_same_columns or part.query is None:
            raise InputError(
                f"The parts of {file.title} are not one table.",
                f"{part.file.title} has the columns {examples(part.names)}, and the first part "
                f"has {examples(opened[0][0].names)}.",
                "Move the other files out of the folder.",
            )
    if not opened:
        raise InputError(f"{file.title} has no rows in any part.")
    return _joined(file, opened)


def _refuse_other_parts(file: File, others: list[str]) -> None:
    for path in filter(os.path.getsize, others):
        if NAMED_PART.match(name := os.path.basename(path)):
            raise InputError(
                f"The parts of {file.title} are not one table.",
                f"It holds Parquet files, but {name} is not one.",
                "Save that part as Parquet, or move it out of the folder.",
            )


def _refuse_versioned(file: File) -> None:
    folder = Path(file.path).resolve()
    above = [x.parent for x in (folder, *folder.parents) if "=" in x.name or x.name == "data"]
    for form, mark in VERSIONED.items():
        if any(any(root.glob(mark)) for root in (folder, *above)):
            raise InputError(
                f"{file.title} is a {form} table, whose folder also holds deleted rows.",
                f"Open it with the {form} reader of Spark, Polars or DuckDB, and pass that frame "
                "as data=.",
                "For the command, save its current rows as Parquet.",
            )


def _files(folder: str, above: tuple[str, ...]) -> Iterator[str]:
    """Every visible file, through linked folders too."""
    if (real := os.path.realpath(folder)) in above:
        raise InputError(f"{folder} is a link to a folder that holds it.")
    for entry in os.scandir(folder):
        if entry.name[0] not in "._" or "=" in entry.name:
            yield from _files(entry.path, (*above, real)) if entry.is_dir() else [entry.path]


def _keys(relative: str) -> Keys:
    pairs = (map(unquote, x.split("=", 1)) for x in Path(relative).parent.parts if "=" in x)
    return {key: None if value == "__HIVE_DEFAULT_PARTITION__" else value for key, value in pairs}


def _is_parquet(path: str) -> bool:
    with open(path, "rb") as stream:
        return stream.read(4) == b"PAR1" or path.lower().endswith((".parquet", ".pq"))


def _joined(file: File, parts: list[tuple[Opened, Keys]]) -> Opened:
    """One part after another, by name. A column whose type differs between them becomes text."""
    first = parts[0][0]
    others = dict.fromkeys(name for part, keys in parts for name in (*part.names, *keys))
    names = [*first.names, *(name for name in others if name not in first.names)]

    def place(part: Opened, i: int) -> int | None:
        if list(part.names) == names[: len(part.names)] and i < len(part.names):
            return i
        return part.names.index(names[i]) if names[i] in part.names else None

    def query() -> "DuckDBPyRelation":
        selects: list[list[str]] = [[] for _ in parts]
        for i, name in enumerate(names):
            places = [place(part, i) for part, _ in parts]
            kinds = {
                part.kind(j) for (part, _), j in zip(parts, places, strict=True) if j is not None
            }
            for (part, keys), j, cells in zip(parts, places, selects, strict=True):
                if j is None:
                    cell = "NULL" if (value := keys.get(name)) is None else literal(value)
                else:
                    cell = f"c{j}" if len(kinds) == 1 else text_sql(f"c{j}", part.kind(j))
                cells.append(f"{cell} AS c{i}")
        return _union(
            [
                part.relation.project(", ".join(x))
                for (part, _), x in zip(parts, selects, strict=True)
            ]
        )

    guess = next(filter(None, (part.guessed_encoding for part, _ in parts)), None)
    return Opened(
        file,
        f"a folder of parts, {first.how}",
        names,
        query=query,
        guessed_encoding=guess,
        is_text=first.is_text,
    )


def _union(relations: "list[DuckDBPyRelation]") -> "DuckDBPyRelation":
    """In halves, so that thousands of parts make a shallow query."""
    half = len(relations) // 2
    return _union(relations[:half]).union(_union(relations[half:])) if half else relations[0]
