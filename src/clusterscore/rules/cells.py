"""How a cell is spelt as text, so that ids and labels compare alike wherever they were stored."""

import unicodedata
from collections.abc import Sequence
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


def as_texts(cells: Sequence[object]) -> list[str]:
    """`as_text` of each cell, with one call for each distinct value where that is safe."""
    if set(map(type, cells)) not in ({int}, {str}):
        return [*map(as_text, cells)]
    texts = {cell: as_text(cell) for cell in set(cells)}
    return [*map(texts.__getitem__, cells)]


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
