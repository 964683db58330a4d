"""Which form a file is in, and so which reader opens it."""

import errno
import gzip
import os
import shutil
import sys
import zlib
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from io import BufferedReader
from itertools import islice
from typing import cast

from clusterscore.errors import InputError
from clusterscore.files import matrix, unread
from clusterscore.files.binary import anndata, arrays
from clusterscore.files.binary.parquet import open_parquet
from clusterscore.files.file import ColumnName, File
from clusterscore.files.opened import Opened, reading_as
from clusterscore.files.text import json_forms
from clusterscore.files.text.delimited import open_delimited
from clusterscore.files.text.dialect import splittings
from clusterscore.files.text.lines import Text, byte_blocks, survey
from clusterscore.files.text.printed import open_printed
from clusterscore.files.tools.lines import of_rows
from clusterscore.files.tools.members import open_tool_output
from clusterscore.files.workspace import Workspace, no_space

Reader = Callable[[File, str, Sequence[ColumnName], Workspace], Opened]

GZIP = b"\x1f\x8b"


def open_file(file: File, wanted: Sequence[ColumnName], space: Workspace) -> Opened:
    """Open a file. The columns that are `wanted` from it help to find its header."""
    if file.matrix:
        return matrix.as_cells(replace(_open(file, ["#2"], space), file=file))
    return _open(file, wanted, space)


def _open(file: File, wanted: Sequence[ColumnName], space: Workspace) -> Opened:
    if os.path.isdir(file.path):
        from clusterscore.files.folders import open_folder

        if anndata.is_zarr(file.path):
            return anndata.open_zarr(file.with_own_nulls(), file.path)
        return open_folder(file, lambda part: _open(part, wanted, space), space)
    try:
        path = _local(file, space)
        with open(path, "rb") as stream:
            start = stream.read(16)
    except FileNotFoundError:
        raise InputError(f"There is no file {file.title}.") from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{file.title} is a truncated or damaged gzip file: {error}.") from None
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise no_space() from None
        raise InputError(f"{file.title} cannot be read: {error.strerror}.") from None
    unread.refuse_binary(start, file)
    if binary := _binary_reader(start, file):
        return binary(
            file if binary in (_open_workbook, _open_zip) else file.with_own_nulls(),
            path,
            wanted,
            space,
        )
    return replace(_open_text(survey(file, path), wanted, space), is_text=True)


def _open_text(text: Text, wanted: Sequence[ColumnName], space: Workspace) -> Opened:
    if not wanted:
        unread.refuse_text("".join(text.head[:20]), text.file)
    if json_forms.is_json(text):
        return json_forms.open_json(replace(text, file=text.file.with_own_nulls()), wanted, space)
    return (
        open_tool_output(text, wanted)
        or open_printed(text)
        or _row_vector(text, wanted)
        or open_delimited(text.without_row_count(), wanted, space)
    )


def _row_vector(text: Text, wanted: Sequence[ColumnName]) -> Opened | None:
    """A single line of labels, as MATLAB saves a row. Some label must recur, unlike in a header."""
    file = text.file
    lines = list(islice(filter(str.strip, text.lines()), 2))
    if wanted or len(lines) != 1 or file.links or file.header:
        return None
    cells = splittings(lines, file)[0].rows[0]
    if len(cells) < 3 or len(set(cells)) == len(cells):
        return None
    return of_rows(text, "one row of labels", ["1"], ([cell] for cell in cells))


def _local(file: File, space: Workspace) -> str:
    """A path to the plain bytes, which can be read twice: gzip and pipes go to a scratch file."""
    if file.copies:
        return file.copies[0][0]
    if file.path == "-" and sys.stdin is None:
        raise InputError("Standard input is closed.")
    is_pipe = file.path == "-" or not os.path.isfile(file.path)
    with ExitStack() as stack:
        opened = (
            sys.stdin.buffer if file.path == "-" else stack.enter_context(open(file.path, "rb"))
        )
        stream = cast(BufferedReader, opened)
        if stream.peek(2).startswith(GZIP):
            stream = cast(BufferedReader, stack.enter_context(gzip.open(stream)))
        elif not is_pipe:
            return file.path
        home = stack.enter_context(Workspace()) if is_pipe else space
        with open(path := home.scratch(), "wb") as copy:
            if _binary_reader(stream.peek(8), file):
                shutil.copyfileobj(stream, copy)
            else:
                copy.writelines(byte_blocks(stream, file))
        if is_pipe:
            home.outlive(home)
            file.copies.append((path, home))
    return path


def _open_workbook(file: File, path: str, wanted: Sequence[ColumnName], space: Workspace) -> Opened:
    from clusterscore.files.binary.workbook import open_workbook

    return open_workbook(file, path, wanted, space)


def _open_zip(file: File, path: str, wanted: Sequence[ColumnName], space: Workspace) -> Opened:
    """Workbooks, npz archives and zarr stores are all zip archives, told apart by their members."""
    from zipfile import ZipFile

    with reading_as(file, "an xlsx workbook or a zip archive"), ZipFile(path) as archive:
        names = archive.namelist()
    if names and all(name.endswith(".npy") for name in names):
        return arrays.open_npz(file.with_own_nulls(), path, wanted, space)
    if marks := [name for name in names if name.endswith(anndata.ZARR_MARKS)]:
        root = min((name.rpartition("/")[0] for name in marks), key=len)
        return anndata.open_zarr(file.with_own_nulls(), path, root)
    if not any(name.startswith(("xl/", "content.xml")) for name in names):
        raise InputError(f"{file.title} is a zip archive.", "Unpack it, and name a file from it.")
    return _open_workbook(file, path, wanted, space)


def _binary_reader(start: bytes, file: File) -> Reader | None:
    forms: list[tuple[bytes, tuple[str, ...], Reader]] = [
        (b"PAR1\x15", (".parquet",), open_parquet),
        (b"PK\x03\x04", (".xlsx",), _open_zip),
        (b"MATLAB 5", (), arrays.open_mat),
        (b"ARROW1", (".feather",), arrays.open_feather),
        (b"\xd0\xcf\x11\xe0", (), _open_workbook),
        (b"\x93NUMPY", (".npy",), arrays.open_npy),
        (b"\x89HDF", (".h5ad", ".h5mu"), anndata.open_hdf5),
        (b"MuData", (), anndata.open_hdf5),
    ]
    by_content = (reader for magic, _, reader in forms if start.startswith(magic))
    by_name = (reader for _, suffixes, reader in forms if file.path.lower().endswith(suffixes))
    return next(by_content, None) or next(by_name, None)
