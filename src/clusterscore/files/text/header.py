"""Where a text file's header is, if it has one.

A marked preamble is skipped. The header is the row that holds the names asked for. With none to
go by, each column votes on whether the first row is a header, and a conflict is refused.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from clusterscore.errors import InputError, examples, header_advice
from clusterscore.files.columns import named, position
from clusterscore.files.file import BLANKS, ColumnName, File
from clusterscore.files.text import habits
from clusterscore.files.text.dialect import Head, filled_width, splittings, without_names
from clusterscore.rules import marks
from clusterscore.table.labels import FRACTION, as_number

Vote: TypeAlias = Literal["header", "perhaps header", "data", "surely data"] | None

TITLES = 20  # rows that may stand above a header for which no name was given
VOTERS = 50  # columns
USUAL_NAME = re.compile(r"(?i)(true_?|pred_?)?(labels?|class|cluster|truth|pred|prediction)(_?id)?")
NO_GROUP = re.compile("|".join([*sorted(marks.OUTLIERS), "other", "[-?*.]"]), re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    sep: str
    escape: str
    names: list[str]
    skip: int  # lines before the first row of data
    header: str  # where it is, in words; empty if there is none
    header_line: str
    rows: list[list[str]]  # the first rows of data
    # The other reading of a doubtful first row, which a second file's length can confirm.
    otherwise: "Layout | None" = None


def find_layout(lines: list[str], file: File, wanted: Sequence[ColumnName]) -> Layout:
    if not any(line.strip() for line in lines):
        raise InputError(f"{file.title} is empty.")
    heads = splittings(lines, file)
    names = [column for column in wanted if position(column) is None]
    if names and file.header is not False and (found := _by_names(heads, names)):
        return found
    # A name that no line holds is a slip, and the header's own names are the help for it.
    has_header = True if names and file.header is None else file.header
    return _by_votes(without_names(heads, wanted), has_header)


def _by_names(heads: list[Head], names: list[ColumnName]) -> Layout | None:
    """The first row that holds the names and suits the table. A comment or a title comes second."""
    misfits = []
    for head in heads:
        commented = []
        for i, row in enumerate(head.rows):
            if any(row) and all(named(habits.names_in(head, i), x, glob=True) for x in names):
                if not _spans_table(head, i):
                    misfits.append((head, i))
                elif row[0].startswith(("#", "//")):
                    commented.append(i)
                else:
                    _refuse_data_above(head, i)
                    return _with_header(head, i)
        if commented:
            return _with_header(head, commented[0])
    return _with_header(*misfits[0]) if misfits else None


def _refuse_data_above(head: Head, header: int) -> None:
    """Sorting a file's lines moves its header among the rows. Labels recur, and titles do not."""
    above = [
        head.rows[i]
        for i in range(header)
        if any(head.rows[i]) and _is_full(head, i) and not habits.is_comment(head, i)
    ]
    seen = Counter(cell for row in above + head.rows[header + 1 :] for cell in enumerate(row))
    recurs = [[seen[cell] > 1 for cell in enumerate(row) if cell[1]] for row in above]
    if len(above) == 1:
        is_data = head.width > 1 and all(recurs[0])
    else:
        is_data = sum(map(any, recurs)) > len(above) / 2
    if is_data:
        raise InputError(
            f"The header of {head.file.title} is on line {head.starts[header] + 1}, but there are "
            "rows of data above it.",
            f"One of them reads {examples(above[0], 6)}.",
            "Move the header to the top, or delete the rows above it if they are not data.",
        )


def _spans_table(head: Head, i: int) -> bool:
    names = habits.names_in(head, i)
    if filled_width(names) >= head.width and len(names) <= head.cells + 1:
        return True
    return any(habit.lacks_first_name for habit in habits.shown(head, i))


def _by_votes(head: Head, has_header: bool | None) -> Layout:
    filled = [i for i, row in enumerate(head.rows) if any(row)] or [0]
    first = next((i for i in filled if not habits.is_comment(head, i)), filled[0])
    start = next((i for i in filled if i >= first and _is_full(head, i)), first)
    if head.file.matrix:  # its names may be numbers, so its own reader decides
        is_short = any(habit.lacks_first_name for habit in habits.shown(head, start))
        return _with_header(head, start) if is_short else _without_header(head, start)
    if has_header is not False and any(head.rows[start]):
        candidates = [i for i in filled if i >= start][:TITLES]
        if (i := _header_among(head, candidates, bool(has_header))) is not None:
            return _with_header(head, i)

    # With no header, only comments, and titles that a blank row sets apart, are not data.
    above = range(first, start)
    is_titled = not any(head.rows[i][0] in head.below(i, 0) for i in above[:TITLES] if head.rows[i])
    after_blanks = [i + 1 for i in above if is_titled and not any(head.rows[i])]
    layout = _without_header(head, max([first, *after_blanks]))
    if head.width == 1 and first and not any(map(any, head.rows[:first])):
        return replace(_without_header(head, 0), otherwise=layout)  # missing labels, or padding?
    if has_header is None and any(head.rows[start]) and habits.is_numbered(head, start):
        return replace(layout, otherwise=_with_header(head, start))
    return layout


def _is_full(head: Head, i: int) -> bool:
    """Whether a row is wide enough not to be a title."""
    row = head.rows[i]
    if filled_width(row) > head.cells:
        return False
    return _spans_table(head, i) or (
        len(row) == head.cells and 2 * sum(map(bool, row)) > head.width
    )


def _header_among(head: Head, candidates: list[int], is_certain: bool) -> int | None:
    """The first candidate, or a later one if all above it can be titles. None if they are data."""
    start, *later = candidates
    if later and head.rows[start][0].startswith("#") and _verdict(head, later[0]) == "header":
        return later[0]
    verdicts = {start: _verdict(head, start)}
    is_short = len(head.rows[start]) < head.width
    # Where cells are words, or one to a line, a title is as wide as a header.
    could_be_title = is_short or (is_certain and (head.width == 1 or head.sep == BLANKS))
    for i in later:
        if "data" in verdicts.values() or (verdicts[start] == "header" and not is_short):
            break
        verdicts[i] = _verdict(head, i)
        is_set_apart = not any(head.rows[i - 1]) or habits.is_comment(head, i - 1)
        if verdicts[i] == "header" and (is_set_apart or could_be_title) and _is_full(head, i):
            return i
        if verdicts[i] == "perhaps header" and is_set_apart and is_certain and head.width == 1:
            return i
    if verdicts[start] == "data":
        if is_certain and start and any(head.rows[start - 1]) and _spans_table(head, start - 1):
            return start - 1  # in a comment
        return start if is_certain else None
    if verdicts[start] == "header" or is_certain or is_short:
        return start
    raise InputError(
        f"It is unclear whether line {head.starts[start] + 1} of {head.file.title} is a header or "
        "data.",
        f"It reads {examples(head.rows[start])}.",
        *header_advice(),
    )


def _verdict(head: Head, i: int) -> Vote:
    """What a row is, by its writer's habits or by its columns. None if they conflict or abstain."""
    shown = habits.shown(head, i)
    if any(habit.proves_header for habit in shown):
        return "header"
    shift = any(habit.lacks_first_name for habit in shown)
    cells = enumerate(head.rows[i][:VOTERS], shift)
    votes = Counter(_vote(cell, head.below(i, column), head.file) for column, cell in cells)
    for_header = votes["header"] + votes["perhaps header"]
    if votes["surely data"] or (votes["data"] and not for_header):
        return "data"
    if votes["data"] or not for_header:
        return None
    return "header" if votes["header"] or for_header > 1 else "perhaps header"


def _vote(cell: str, below: list[str], file: File) -> Vote:
    if not cell:
        return None
    if cell in file.na or re.fullmatch(r"\d+( \d+)+", cell):
        return "data"
    if as_number(cell) is not None:
        is_resolution = FRACTION.fullmatch(cell) and below and all(map(str.isdigit, below))
        return "header" if is_resolution else "data"
    sample = [other for other in below[:400] if other != cell]
    is_above_numbers = sample and all(as_number(other) is not None for other in sample)
    if cell in below:  # a label, unless files with this header were joined end to end
        is_name = USUAL_NAME.fullmatch(cell) or (is_above_numbers and not NO_GROUP.fullmatch(cell))
        return None if is_name else "surely data"
    if is_above_numbers:
        return "perhaps header" if NO_GROUP.fullmatch(cell) else "header"
    has_digit = re.compile(r"\d").search
    if has_digit(cell) and shape(cell) in map(shape, sample):
        return "data"
    labels_recur = [*Counter(below).values()].count(1) < len(below) / 20
    ids_have_digits = len(sample) > 2 and all(map(has_digit, sample)) and not has_digit(cell)
    if ids_have_digits and len(set(sample)) == len(sample) > 4 and len({*map(shape, sample)}) == 1:
        return "header"
    return "perhaps header" if labels_recur or ids_have_digits else None


def shape(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)


def _with_header(head: Head, i: int) -> Layout:
    names = habits.names_in(head, i)
    where = f"header on line {head.starts[i + 1]}"
    shown = habits.shown(head, i)
    if any(habit.lacks_first_name for habit in shown):
        names = ["", *names]
        where = f"{where}, first column taken as row names"
    first = i + 1 + max((habit.lines_below for habit in shown), default=0)
    rows = [row for row in head.rows[first:] if any(row)]
    names = names[: max([filled_width(names), *map(filled_width, rows)])]
    line = "" if habits.is_numbered(head, i) else head.line(i)  # 0,1 could also be a row
    return Layout(head.sep, head.escape, names, head.starts[first], where, line, rows)


def _without_header(head: Head, i: int) -> Layout:
    rows = [row for row in head.rows[i:] if any(row)]
    whole = [row for row in rows if len(row) == head.cells]
    width = max(map(filled_width, whole), default=1)
    is_used = [any(map(head.file.label, cells)) for cells in zip(*whole, strict=True)]
    names = [str(j + 1) if width == 1 or is_used[j] else "" for j in range(width)]
    return Layout(head.sep, head.escape, names, head.starts[i], "", "", rows)
