"""Which form a file is in, and so which reader opens it."""

import gzip
import os
import re
import shutil
import sys
import zlib
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any

from clusterscore.errors import InputError
from clusterscore.files.file import Column, File
from clusterscore.files.lines import byte_blocks, survey
from clusterscore.files.loaded import open_groups, open_h5ad, open_npy
from clusterscore.files.opened import Opened
from clusterscore.files.streamed import open_json, open_parquet
from clusterscore.files.text import head_lines, open_text
from clusterscore.files.workbook import open_workbook
from clusterscore.files.workspace import Workspace

Reader = Callable[[File, str, Sequence[Column], Workspace], Opened]

GZIP = b"\x1f\x8b"
UNREAD = {
    b"ARROW1\0": "an Arrow file",
    b"BZh91AY": "packed with bzip2",
    b"\xfd7zXZ": "packed with xz",
    b"\x28\xb5\x2f\xfd": "packed with zstd",
}
JSON = re.compile(r'\s*(\[\s*)?\{\s*"[^\n]*"\s*:')


def open_file(source: File, wanted: Sequence[Column], space: Workspace) -> Opened:
    """Open a file. The columns that are `wanted` from it help to find its header."""
    if os.path.isdir(source.path):
        return open_parquet(source, source.path, wanted, space)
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
    if packed := next((x for magic, x in UNREAD.items() if start.startswith(magic)), None):
        raise InputError(f"{source.title} is {packed}. Save it as CSV, plain or gzip, or Parquet.")
    if start.startswith(b"PK") and source.path.lower().endswith((".zip", ".npz")):
        raise InputError(f"{source.title} is a zip archive. Unpack it, and name a file from it.")
    if binary := _binary_reader(start, source):
        return binary(source, path, wanted, space)
    text = survey(source, path)
    if source.groups:
        return open_groups(text)
    lines = head_lines(text)
    if JSON.match("".join(lines[:20])) or source.path.lower().endswith((".jsonl", ".ndjson")):
        return open_json(text, lines, wanted, space)
    return open_text(text, lines, wanted, space)


def _local(source: File, space: Workspace) -> str:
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


def _binary_reader(start: bytes, source: File) -> Reader | None:
    forms: list[tuple[bytes, str, Reader]] = [
        (b"PAR1\x15", ".parquet", open_parquet),
        (b"PK\x03\x04", ".xlsx", open_workbook),
        (b"\xd0\xcf\x11\xe0", ".xlsx", open_workbook),
        (b"\x93NUMPY", ".npy", open_npy),
        (b"\x89HDF", ".h5ad", open_h5ad),
    ]
    by_content = (reader for magic, _, reader in forms if start.startswith(magic))
    by_name = (reader for _, suffix, reader in forms if source.path.lower().endswith(suffix))
    return next(by_content, None) or next(by_name, None)
