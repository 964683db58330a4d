"""Which form a file is in, and a reader for each form that is not delimited text."""

import gzip
import os
import re
import shutil
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from clusterscore.errors import InputError, examples, missing_extra, option, quoted
from clusterscore.files.columns import find, named, position
from clusterscore.files.lines import MAX_LINE, Text, byte_blocks, survey
from clusterscore.files.opened import Opened
from clusterscore.files.source import Column, Source
from clusterscore.files.text import head_lines, open_text
from clusterscore.files.workspace import Workspace, first_line, literal, path_literal
from clusterscore.table.labels import Coded, objects

Reader = Callable[[Source, str, Sequence[Column], Workspace], Opened]

GZIP = b"\x1f\x8b"
JSON = re.compile(r'\s*(\[\s*)?\{\s*"[^\n]*"\s*:')


def open_file(source: Source, wanted: Sequence[Column], space: Workspace) -> Opened:
    """Open a file. The columns that are `wanted` from it help to find its header."""
    if os.path.isdir(source.path):
        return _parquet(source, source.path, wanted, space)
    try:
        path = _local(source, space)
        with open(path, "rb") as file:
            start = file.read(8)
    except FileNotFoundError:
        raise InputError(f"There is no file {source.title}.") from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{source.title} is a truncated or damaged gzip file: {error}.") from None
    except OSError as error:
        raise InputError(f"{source.title} cannot be read: {error.strerror}.") from None
    if binary := _binary_reader(start, source):
        return binary(source, path, wanted, space)
    text = survey(source, path)
    if source.groups:
        return _groups(text)
    lines = head_lines(text)
    if JSON.match("".join(lines[:20])) or source.path.lower().endswith((".jsonl", ".ndjson")):
        return _json(text, lines, wanted, space)
    return open_text(text, lines, wanted, space)


def _local(source: Source, space: Workspace) -> str:
    """A path to the plain bytes, which can be read twice: gzip and pipes go to a scratch file."""
    with ExitStack() as stack:
        file: Any = sys.stdin.buffer if source.path == "-" else None
        file = file or stack.enter_context(open(source.path, "rb"))
        if file.peek(2).startswith(GZIP):
            file = stack.enter_context(gzip.open(file))
        elif source.path != "-" and os.path.isfile(source.path):
            return source.path
        with open(path := space.scratch(), "wb") as copy:
            if _binary_reader(file.peek(8), source):
                shutil.copyfileobj(file, copy)
            else:
                copy.writelines(byte_blocks(file, source))
    return path


def _binary_reader(start: bytes, source: Source) -> Reader | None:
    forms: list[tuple[bytes, str, Reader]] = [
        (b"PAR1\x15", ".parquet", _parquet),
        (b"PK\x03\x04", ".xlsx", _workbook),
        (b"\xd0\xcf\x11\xe0", ".xlsx", _workbook),
        (b"\x93NUMPY", ".npy", _npy),
        (b"\x89HDF", ".h5ad", _h5ad),
    ]
    by_content = (reader for magic, _, reader in forms if start.startswith(magic))
    by_name = (reader for _, suffix, reader in forms if source.path.lower().endswith(suffix))
    return next(by_content, None) or next(by_name, None)


@contextmanager
def _reading(source: Source, form: str) -> Iterator[None]:
    """Each library has its own exceptions for a damaged file."""
    try:
        yield
    except (InputError, ImportError, MemoryError):
        raise
    except Exception as error:
        raise InputError(f"{source.title} cannot be read as {form}: {first_line(error)}") from None


def _watched(opened: Opened, space: Workspace) -> Opened:
    """Damage that shows only when the rows are read is traced back to this file."""

    def check() -> None:
        assert opened.relation is not None
        with _reading(opened.source, opened.how):
            opened.relation.aggregate("max(hash(COLUMNS(*)))").fetchall()

    space.suspects.append(check)
    return opened


def _parquet(source: Source, path: str, _: Sequence[Column], space: Workspace) -> Opened:
    paths, options = [path], "hive_partitioning = false"
    if os.path.isdir(path):
        parts = (file.relative_to(path) for file in Path(path).rglob("*") if file.is_file())
        visible = [p for p in parts if not any(x[0] in "._" and "=" not in x for x in p.parts)]
        paths = sorted(os.path.join(path, p) for p in visible if _is_parquet(Path(path, p)))
        if not paths:
            raise InputError(f"{source.title} is a folder with no Parquet files. Name a file.")
        partitioned = any("=" in str(p.parent) for p in visible)
        options = f"union_by_name = true, hive_partitioning = {partitioned}"
        options += ", hive_types_autocast = false" * partitioned
    with _reading(source, "Parquet"):
        files = ", ".join(map(path_literal, paths))
        relation = space.connection.sql(f"FROM read_parquet([{files}], {options})")
    names = [re.sub(r"^__index_level_\d+__$", "", name) for name in relation.columns]
    relation = relation.project(", ".join(f"#{i + 1} AS c{i}" for i in range(len(names))))
    return _watched(Opened(source, "Parquet", names, relation), space)


def _is_parquet(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"PAR1" or path.suffix.lower() in (".parquet", ".pq")


def _json(text: Text, lines: list[str], wanted: Sequence[Column], space: Workspace) -> Opened:
    source, path = text.source, text.path
    with open(path, "rb") as file:
        has_mark = file.read(1) == b"\xef"
    if not text.plain or has_mark:
        with open(path := space.scratch(), "w", encoding="utf-8") as copy:
            copy.writelines(text.blocks())
    form = "array" if "".join(lines[:20]).lstrip().startswith("[") else "newline_delimited"
    with _reading(source, "JSON Lines"):
        records = space.connection.sql(
            f"FROM read_json_objects({path_literal(path)}, format = '{form}', hive_partitioning = "
            f"false, compression = 'uncompressed', maximum_object_size = {MAX_LINE})"
        )
        first = records.limit(2000).project("json_keys(json)").fetchall()
        names = list(dict.fromkeys(key for (keys,) in first for key in keys))
        if any(position(c) is None and not named(names, c, glob=True) for c in wanted):
            later = records.project("unnest(json_keys(json)) AS name").distinct().order("name")
            names += [key for (key,) in later.limit(10_000).fetchall() if key not in names]
    if not names:
        raise InputError(f"{source.title} holds no JSON objects: it is empty, or has bare values.")
    pointers = (literal("/" + name.replace("~", "~0").replace("/", "~1")) for name in names)
    cells = ", ".join(f"json ->> {pointer} AS c{i}" for i, pointer in enumerate(pointers))
    return _watched(Opened(source, "JSON Lines", names, records.project(cells)), space)


def _workbook(source: Source, path: str, wanted: Sequence[Column], space: Workspace) -> Opened:
    """A sheet is saved as CSV, so that its titles and header are found in the same way."""
    import fastexcel

    sheets: dict[str, Opened | InputError] = {}
    with _reading(source, "an xlsx workbook"):
        book = fastexcel.read_excel(Path(path).read_bytes())
        names = book.sheet_names
        if source.sheet is not None:
            number = position(source.sheet) or 0
            if not named(names, source.sheet) and not 1 <= number <= len(names):
                only = examples(names, 20)
                raise InputError(f"{source.title} has no sheet {source.sheet!r}, only {only}.")
            names = [names[find(names, source.sheet, source.title)[0]]]
        for name in names:
            cells = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            if cells.height and cells.width:
                copy = space.scratch()
                space.connection.from_arrow(cells).write_csv(copy, header=False)
                text = survey(replace(source, sep=",", encoding=None), copy)
                try:
                    sheets[name] = open_text(text, head_lines(text), wanted, space)
                except InputError as error:
                    sheets[name] = error
    if not sheets:
        raise InputError(f"{source.title} is empty.")

    def fits(sheet: Opened | InputError) -> bool:
        asked = (column for column in wanted if position(column) is None)
        return isinstance(sheet, Opened) and all(named(sheet.names, c, glob=True) for c in asked)

    fitting = [name for name, sheet in sheets.items() if fits(sheet)]
    if len(fitting or sheets) > 1:
        raise InputError(
            f"{'Several' if fitting else 'None'} of the sheets in {source.title} "
            f"({examples(fitting or sheets, 10)}) could hold these columns. "
            f"Choose one with {option('sheet')}."
        )
    [name] = fitting or sheets
    if isinstance(sheet := sheets[name], InputError):
        raise sheet
    return replace(sheet, how=sheet.how.replace("comma-separated", f"sheet {quoted(name)}"))


def _npy(source: Source, path: str, *_: object) -> Opened:
    with _reading(source, "a NumPy array (pickled objects are never loaded)"):
        array = np.lib.format.open_memmap(path, "r").view(np.ndarray)
    if array.dtype.names and array.ndim == 1:
        fields = list(array.dtype.names)
        return Opened(source, "NumPy array", fields, load=lambda i: array[fields[i]])
    if array.ndim not in (1, 2) or not array.size:
        raise InputError(f"{source.title} has the shape {array.shape}, not rows of labels.")
    matrix = array.reshape(len(array), -1)
    names = [str(i + 1) for i in range(matrix.shape[1])]
    return Opened(source, "NumPy array", names, load=lambda i: matrix[:, i])


def _h5ad(source: Source, path: str, _: Sequence[Column], space: Workspace) -> Opened:
    try:
        import h5py
    except ImportError:
        raise missing_extra("Reading .h5ad", "h5ad") from None

    def column(node: Any) -> Any:
        if isinstance(node, h5py.Dataset) and "categories" in node.attrs:  # before anndata 0.8
            return Coded.nullable(node[()], column(node.file[node.attrs["categories"]]).tolist())
        if isinstance(node, h5py.Dataset):
            return (node.asstr() if h5py.check_string_dtype(node.dtype) else node)[()]
        if "codes" in node:
            return Coded.nullable(node["codes"][()], column(node["categories"]).tolist())
        return np.ma.array(column(node["values"]), mask=node["mask"][()])

    def load(i: int) -> Any:
        with _reading(source, "the obs table of an .h5ad file"):
            return column(obs[names[i]])

    with _reading(source, "the obs table of an .h5ad file"):
        obs = space.enter_context(h5py.File(path, "r"))["obs"]
        names = list(dict.fromkeys([obs.attrs["_index"], *obs.attrs["column-order"]]))
    return Opened(source, "obs table", names, load=load)


def _groups(text: Text) -> Opened:
    members: list[str] = []
    sizes = []
    sep = text.source.sep
    for line in text.lines():
        if line.startswith(("# ", "##")):
            continue
        group = list(filter(None, map(str.strip, line.split(sep if sep != " " else None))))
        members += group
        sizes += [len(group)] * bool(group)
    if not members:
        raise InputError(f"{text.source.title} is empty.")
    columns = objects(members), np.repeat(np.arange(1, len(sizes) + 1), sizes)
    source = replace(text.source, id=("member",))
    return Opened(source, "one group a line", ["member", "group"], load=columns.__getitem__)
