"""Finding the columns that a user asked for."""

import re
import unicodedata
from collections.abc import Sequence
from fnmatch import fnmatchcase

from clusterscore.errors import InputError, examples, quoted
from clusterscore.names import closest


def position(wanted: object) -> int | None:
    """The number in `2`, '2' or '#2'."""
    return int(found[1]) if (found := re.fullmatch(r"#?([0-9]{1,9})", str(wanted))) else None


def _folded(name: object) -> str:
    """A name without its case, its outer blanks or a comment mark."""
    return unicodedata.normalize("NFKC", str(name)).strip().lstrip("#@ ").casefold()


def named(names: Sequence[object], wanted: object, *, glob: bool = False) -> list[int]:
    """The columns of this name exactly, else ignoring case and outer blanks, else as a glob."""
    found = [i for i, name in enumerate(names) if name == wanted]
    if not found and position(wanted) is not None:
        return [i for i, name in enumerate(names) if str(name) == str(wanted)]
    folded = _folded(wanted)
    found = found or [i for i, name in enumerate(names) if _folded(name) == folded]
    for spell, pattern in ((str, str(wanted)), (_folded, folded)) if glob else ():
        matches = (fnmatchcase(spell(name), pattern) and name != "" for name in names)
        found = found or [i for i, match in enumerate(matches) if match]
    return found


def find(names: Sequence[object], wanted: object, where: str, *, glob: bool = False) -> list[int]:
    """The place of one column, or of all that a glob matches."""
    found = named(names, wanted, glob=glob)
    number = position(wanted)
    is_frames_own_number = isinstance(wanted, int) and wanted in names
    if number is not None and 1 <= number <= len(names) and not is_frames_own_number:
        if found and found != [number - 1]:
            raise InputError(
                f"In {where}, {wanted} is both the name of column {found[0] + 1} and the number "
                "of another column.",
                f"Write '#{found[0] + 1}' for the column with that name, or '#{number}' for the "
                "column with that number.",
            )
        return [number - 1]
    if not found:
        raise InputError(
            f"There is no column {quoted(wanted)} in {where}.",
            listing(names),
            _nearest(names, wanted),
        )
    if len(found) > 1 and named(names, wanted):
        places = " and ".join(f"'#{i + 1}'" for i in found)
        raise InputError(
            f"Several columns of {where} are called {quoted(wanted)}.",
            f"Choose one by its position in the file. They are {places}.",
        )
    return found


def listing(names: Sequence[object]) -> str:
    if len(names) == 1:
        return f"Its one column is {quoted(names[0])}."
    return f"Its {len(names):,} columns are {examples(names, 20)}."


def _nearest(names: Sequence[object], wanted: object) -> str:
    by_folded_name = {_folded(name)[:200]: name for name in names}
    found = closest(_folded(wanted), by_folded_name)
    return f"Did you mean {quoted(by_folded_name[found[0]])}?" if found else ""
