"""A file, with the user's word on how to read it."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from clusterscore.errors import InputError, option
from clusterscore.table.rules import as_list

Column: TypeAlias = str | int  # a name, or a number from 1

NA = ("NA", "N/A", "#N/A", "NaN", "nan", "null", "NULL", "<NA>")
BLANKS, UNSPLIT = " ", "\x1f"  # separators: any run of blanks, and one that no file holds
SEPARATORS = {"tab": "\t", "\\t": "\t", "space": BLANKS, "blank": BLANKS, "none": UNSPLIT}


@dataclass(frozen=True)
class File:
    """What `read` returns. The file is opened when it is scored."""

    path: str
    id: tuple[Column, ...] = ()
    header: bool | None = None
    sep: str | None = None
    encoding: str | None = None
    sheet: Column | None = None
    na: tuple[str, ...] = NA
    groups: bool = False
    quotes: bool = True

    @property
    def title(self) -> str:
        return "standard input" if self.path == "-" else self.path

    def label(self, cell: Any) -> str | None:
        """A cell as the text that it would be in a CSV file; None if it is missing."""
        text = as_text(cell).strip()
        return text if text and text not in self.na else None


def as_text(cell: Any) -> str:
    if type(cell) is str:
        return cell
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, bytes):
        return cell.decode(errors="surrogateescape")
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def read(
    path: str | os.PathLike[str],
    *,
    id: Column | Sequence[Column] | None = None,
    header: bool | None = None,
    sep: str | None = None,
    encoding: str | None = None,
    sheet: Column | None = None,
    na: str | Iterable[str] | None = None,
    groups: bool = False,
    quotes: bool = True,
) -> File:
    """Name a file for `data=`, with options for what cannot be seen from the file itself.

    Args:
        path: A file, a Parquet folder, or "-" for standard input.
        id: This file's id column or columns, by name or by number from 1.
        header: Whether the first row names the columns.
        sep: The separator: one character, "tab", "space" (any run of blanks) or "none".
        encoding: The text encoding, by its Python name.
        sheet: A workbook's sheet, by name or by number from 1.
        na: The texts that mean a missing value, in place of the usual list.
        groups: The file has one group a line, its members separated by blanks.
        quotes: Whether a cell can be quoted. If not, a quote mark is text like any other.
    """
    sep = None if sep is None else SEPARATORS.get(sep, sep)
    if sep is not None and (len(sep) != 1 or sep in '"\r\n'):
        raise InputError(f"{option('sep')} takes one character, tab, space or none, not {sep!r}.")
    markers = NA if na is None else tuple(str(marker).strip() for marker in as_list(na))
    ids = tuple(as_list(id))
    return File(os.fspath(path), ids, header, sep, encoding, sheet, markers, groups, quotes)
