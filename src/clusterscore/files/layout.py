"""The separator and the header of a text file, settled from its first lines."""

import re
from collections.abc import Sequence
from dataclasses import replace

from clusterscore.errors import InputError, examples, option
from clusterscore.files.columns import named, position
from clusterscore.files.file import BLANKS, UNSPLIT, Column, File
from clusterscore.files.head import SAMPLE, Head, Layout, filled_width
from clusterscore.table.labels import as_number

TITLES = 20  # rows that may stand above a header for which no name was given


def find_layout(lines: list[str], source: File, wanted: Sequence[Column]) -> Layout:
    if not any(line.strip() for line in lines):
        raise InputError(f"{source.title} is empty.")
    sep = source.sep
    if sep is None and lines[0].startswith("sep=") and len(lines[0]) == len("sep=;\n"):
        sep = lines[0][4]
    present = [s for s in "\t,;| " if any(s in line for line in lines[:SAMPLE])]
    heads = [Head(lines, s, source) for s in ([sep] if sep else [*present, UNSPLIT])]
    names = [column for column in wanted if position(column) is None]
    if names and source.header is not False and (found := _header_holding(heads, names)):
        return found
    head = heads[0] if sep else _best_separator(heads, wanted)
    # A name that no line holds is a slip, and the header's own names are the help for it.
    return _infer_header(head, True if names and source.header is None else source.header)


def _header_holding(heads: list[Head], names: list[Column]) -> Layout | None:
    """The first line that holds the names, under the separator that suits the rows below it."""
    found = []
    for order, head in enumerate(heads):
        for i, row in enumerate(head.rows):
            if any(row) and all(named(head.names(i), name, glob=True) for name in names):
                whole = filled_width(head.names(i)) >= head.width or head.is_short_header(i)
                splits = head.cells > 1 and head.sep != BLANKS
                fits = len(row) in (head.cells, head.width) or head.is_short_header(i)
                marked = row[0].startswith(("#", "//"))
                idle = head.cells < 2 and head.sep != UNSPLIT  # it splits only the odd label
                rank = not whole, marked, not fits, i, not splits, idle, order
                found.append((rank, head, i))
                if whole and fits and not marked:
                    break
    if not found:
        return None
    _, head, i = min(found, key=lambda entry: entry[0])
    return head.with_header(i)


def _best_separator(heads: list[Head], wanted: Sequence[Column]) -> Head:
    *splitting, unsplit = heads
    splitting = sorted((h for h in splitting if h.cells > 1), key=lambda h: h.fit, reverse=True)
    marks = [head for head in splitting if head.sep != BLANKS]
    if marks and 2 * marks[0].fit[0] >= splitting[0].fit[0]:
        best = marks[0]
        has_bars_in_ids = best.sep == "|" and not re.search(r'\|[ "]', "".join(best.lines[:SAMPLE]))
        rivals = [h.sep for h in (splitting if has_bars_in_ids else marks) if h.fit == best.fit]
        if len(rivals) > 1 and best.sep != "\t":
            raise InputError(
                f"{best.source.title} splits equally well at {rivals[0]!r} and at {rivals[1]!r}. "
                f"Name its separator with {option('sep')}."
            )
        return best
    for head in splitting[:1]:  # blanks: columns, or one label of several words?
        numbers = all(as_number(x) is not None for row in head.body for x in (row[0], row[-1]))
        has_ids = head.has_row_names and head.fit[0] == 1
        if numbers or has_ids or any(position(column) != 1 for column in wanted):
            return head
    return unsplit


def _infer_header(head: Head, header: bool | None) -> Layout:
    rows = head.rows
    content = [i for i, row in enumerate(rows) if any(row)]
    first = next((i for i in content if not head.is_comment(i)), content[0] if content else 0)

    def is_full(i: int) -> bool:
        row = rows[i]
        return filled_width(row) <= head.cells and (
            filled_width(row) == head.width
            or 2 * sum(map(bool, row)) > head.width
            or head.is_short_header(i)
        )

    start = next((i for i in content if i >= first and is_full(i)), first)
    if header is not False and content and (i := _header_row(head, start, header)) is not None:
        return head.with_header(i)
    # With no header, only comments, and titles that a blank row sets apart, are not data.
    above = range(first, start)
    is_titled = not any(0 in head.recurring(i) for i in above[:TITLES])
    blanks = [i + 1 for i in above if is_titled and not any(rows[i])]
    layout = head.without_header(max([first, *blanks]))
    if head.width == 1 and first and not any(map(any, rows[:first])):  # missing labels, or padding?
        return replace(head.without_header(0), otherwise=layout)
    if header is None and content and head.is_numbered(start):
        return replace(layout, otherwise=head.with_header(start))
    return layout


def _header_row(head: Head, start: int, header: bool | None) -> int | None:
    """The header, at or near the first row that is wide enough to be one."""
    rows = head.rows
    below = next((i for i in range(start + 1, len(rows)) if any(rows[i])), start)
    if below > start and (head.is_short_header(start) or (head.width == 1 and not rows[start + 1])):
        doubtful = head.is_stranger(below) or not (header or head.is_data(below))
        if head.is_heading(below) or (doubtful and not head.is_data(start)):
            start = below  # what stands above is a title
    # Words and blanks make a title as wide as a header; other separators do not.
    is_whole = sum(map(bool, rows[start])) >= head.width > 1 and head.sep != BLANKS
    may_be_title = header and not is_whole
    for i in range(start, min(start + TITLES, len(rows))):
        set_apart = i == start or not any(rows[i - 1]) or rows[i - 1][0].startswith("#")
        if (set_apart or may_be_title) and head.is_heading(i):
            return i
        may_be_title = may_be_title and (i == start or not head.is_data(i))
        if len(rows[i]) == head.cells and all(as_number(x) is not None for x in rows[i]):
            break
    if head.is_data(start) and not header:
        return None
    in_comment = start and any(rows[start - 1]) and head.is_comment(start - 1)
    if in_comment and len(head.names(start - 1)) == head.width and head.is_data(start):
        return start - 1
    if header or head.is_short_header(start):
        return start
    raise InputError(
        f"It is unclear whether line {head.starts[start] + 1} of {head.source.title} "
        f"({examples(rows[start])}) is a header or data. Ask for its columns by name, or say "
        f"which with {option('header')}."
    )
