"""Users' text, made safe to show and cut to fit."""

import re
import unicodedata

from clusterscore.table.labels import Label

# Controls, line breaks, marks that reorder text, and what UTF-8 or XML cannot hold.
UNSAFE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def visible(text: str) -> str:
    return UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def columns(text: str) -> int:
    """How many terminal columns a text takes."""
    if text.isascii():
        return len(text)
    wide = sum(unicodedata.east_asian_width(char) in "WF" for char in text)
    return len(text) + wide - sum(unicodedata.category(char) in ("Mn", "Me", "Cf") for char in text)


def shorten(text: str, width: int) -> str:
    """Cut from the middle: names often differ only at their ends."""
    if columns(text) <= width:
        return text
    for keep in range(min(width, len(text)) - 2, 0, -1):
        cut = text[: (keep + 1) // 2] + ".." + text[len(text) - keep // 2 :]
        if columns(cut) <= width:
            return cut
    return ".."[:width]


def name(label: Label, width: int = 60) -> str:
    return "(unassigned)" if label is None else shorten(visible(str(label)), width)


def number(value: float | None, places: int = 3) -> str:
    """Only a perfect score reads 1.000."""
    if value is None:
        return "-"
    return "0.999" if 0.999 < value < 1 else f"{value:z.{places}f}"
