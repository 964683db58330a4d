"""Users' text, made safe to show and cut to fit."""

import re
import unicodedata
from collections.abc import Sequence
from os.path import commonprefix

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


def shortened(names: Sequence[str], width: int) -> list[str]:
    """Names cut to a width, such that those that differ still do."""
    names = list(map(visible, names))
    alike: dict[str, set[str]] = {}
    for full in names:
        alike.setdefault(shorten(full, width), set()).add(full)
    short: dict[str, str] = {}
    for cut, group in alike.items():
        short |= _around_difference(sorted(group), width) if len(group) > 1 else {min(group): cut}
    return [short[full] for full in names]


def _around_difference(names: list[str], width: int) -> dict[str, str]:
    start = max(len(commonprefix(names)) - width // 3, 0)
    cuts = [".." * bool(start) + full[start : start + width - 4] + ".." for full in names]
    return dict(zip(names, cuts if len(set(cuts)) == len(cuts) else names, strict=True))


def name(label: Label) -> str:
    return "(unassigned)" if label is None else str(label) or "(empty)"


def amount(value: float) -> str:
    """A count, or a total of sizes."""
    return f"{value:,.0f}" if value >= 1000 or value == int(value) else f"{value:.4g}"


def brief(value: float) -> str:
    """999, 1.2k, 45M."""
    if value < 999.5:
        return f"{value:.3g}"
    rounded = round(float(f"{value:.3g}"))
    power = min((len(str(rounded)) - 1) // 3, 5)
    scaled = value / 1000**power
    return f"{scaled:.{int(scaled < 9.95)}f}{' kMGTP'[power]}"


def percent(share: float) -> str:
    """A share that is never rounded to all or to nothing."""
    for digits in (0, 1, 2):
        text = f"{share:.{digits}%}"
        if share in (0, 1) or 0 < float(text[:-1]) < 100:
            return text
    return "under 0.01%" if share < 0.5 else "over 99.99%"


def listed(names: Sequence[str], most: int = 3) -> str:
    """'a', 'a and b', 'a, b, c and 4 more'."""
    if len(names) > most:
        return f"{', '.join(names[:most])} and {len(names) - most:,} more"
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
