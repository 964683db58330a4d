"""How a cell is spelt as text, so that ids and labels compare alike wherever they were stored."""

import unicodedata
from typing import Any

from clusterscore.table.labels import is_missing

SPACES = " \t\n\r\xa0\u3000"  # trimmed from both ends


def as_text(cell: object) -> str:
    if type(cell) is str:
        return cell
    if is_missing(cell):
        return ""
    if isinstance(cell, bytes):
        return cell.decode(errors="surrogateescape")
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def spelt(cell: object) -> str:
    """A cell's text, trimmed, and with its accents in Unicode's composed form."""
    text = as_text(cell).strip(SPACES)
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def are_spelt(cells: list[Any]) -> bool:
    """Whether `spelt` would surely leave every cell as it is. One long string is quick to
    search.
    """
    try:
        joined = "".join(cells)
    except TypeError:
        return False
    return joined.isascii() and not any(space in joined for space in SPACES)
