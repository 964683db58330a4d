"""The separator and the header of a text file, settled from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

from clusterscore.errors import InputError, examples, option
from clusterscore.files.columns import named, position
from clusterscore.files.lines import MAX_LINE
from clusterscore.files.source import BLANKS, UNSPLIT, Column, Source
from clusterscore.table.labels import FRACTION, as_number

SAMPLE = 400  # rows that decide the separator and may hold the header
TITLES = 20  # rows that may stand above a header for which no name was given
# A second header, of the columns' types: the Single Cell Portal's, and QIIME's.
TYPES = re.compile(r"TYPE(\t(group|numeric))+|#q2:types\t.*")


@dataclass(frozen=True)
class Layout:
    sep: str
    escape: str  # of a quote inside quotes; empty if nothing is quoted
    names: list[str]
    skip: int  # lines before the first row of data
    header: str  # where it is, in words; empty if there is none
    rows: list[list[str]]  # the first rows of data
    # The other reading of a doubtful first row, which a second file's length can confirm.
    otherwise: "Layout | None" = None


def reader(lines: Iterable[str], sep: str, escape: str = '"', *, strict: bool = False) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    if sep == BLANKS:
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    escaping: dict[str, Any] = {"escapechar": escape} if escape == "\\" else {}
    escaping["quoting"] = csv.QUOTE_MINIMAL if escape else csv.QUOTE_NONE
    return csv.reader(lines, delimiter=sep, skipinitialspace=True, strict=strict, **escaping)


def filled_width(row: Sequence[str]) -> int:
    return next((i + 1 for i in reversed(range(len(row))) if row[i].strip()), 0)


class Head:
    """The first lines of a file, split by one separator."""

    def __init__(self, lines: list[str], sep: str, source: Source) -> None:
        self.lines, self.sep, self.source = lines, sep, source
        self.escape = self._escape() if source.quotes else ""
        self.rows: list[list[str]] = []
        self.starts = [0]  # the line on which each row begins
        parser = reader(lines, sep, self.escape)
        for row in islice(parser, SAMPLE):
            self.rows.append([cell.strip() for cell in row])
            self.starts.append(parser.line_num)
        filled = [row for row in self.rows if any(row)]
        body = filled[len(filled) // 2 :]  # past any titles
        cells, agree = Counter(map(len, body)).most_common(1)[0] if body else (0, 0)
        self.body = [row for row in body if len(row) == cells]
        self.cells, self.width = cells, max(map(filled_width, self.body), default=0)
        self.fit = agree / max(len(body), 1), sum(len(row) == cells for row in filled)

    def _escape(self) -> str:
        """R's write.table escapes a quote with a backslash, where others double it."""
        if not any('\\"' in line for line in self.lines):
            return '"'

        def agreeing_rows(escape: str) -> int:
            widths: Counter[int] = Counter()
            with suppress(csv.Error):
                widths.update(map(len, reader(self.lines[1:], self.sep, escape, strict=True)))
            return max(widths.values(), default=0)

        return max('"\\', key=agreeing_rows)

    def below(self, i: int, column: int) -> list[str]:
        cells = (row[column] for row in self.rows[i + 1 :] if column < len(row))
        return [cell for cell in cells if self.source.label(cell)]

    def is_comment(self, i: int) -> bool:
        line, row = self.lines[self.starts[i]].lstrip(), self.rows[i]
        marked = line.startswith(("# ", "#\t", "#\n", "##", "// "))
        marked = marked or (line.startswith("% ") and self.sep == BLANKS)
        if self.cells == 1 and line.startswith("#") and " " in row[0]:
            return marked or not (self.recurring(i) or any(r[0][:1] == "#" for r in self.body))
        return marked or (line.startswith(("#", "%", "@")) and len(row) != self.cells)

    @cached_property
    def has_row_names(self) -> bool:
        names = [row[0] for row in self.rows if len(row) == self.cells and row[0]]
        return len(set(names)) == len(names)

    def is_short_header(self, i: int) -> bool:
        """R names every column but the first, which holds the row names."""
        row, rest = self.rows[i], [row for row in self.rows[i + 1 :] if any(row)]
        if len(row) != self.width - 1 or not all(row) or len({r[0] for r in rest}) < len(rest):
            return False
        quoted = self.lines[self.starts[i]].startswith('"')
        numbered = all(r[0].isdigit() for r in rest)
        like_r = quoted or numbered or self.sep == "\t" or row == ["x"]  # R calls a vector x
        labels = Counter(r[-1] for r in rest if len(r) == self.width)
        numbers = all(as_number(x) is not None for x in labels)
        is_labelled = labels.total() == len(rest) > len(labels) and (numbers or len(rest) >= 20)
        return bool(rest) and (self.width > 2 or like_r or is_labelled)

    def is_heading(self, i: int) -> bool:
        """Whether a row is plainly not of one kind with the rows below it."""
        row = self.rows[i]
        if filled_width(row) > self.cells or len(row) < self.width or not any(row):
            return False
        if self.is_above_types(i) or row[0].startswith("@@"):  # CAMI marks a header so
            return True
        if any(as_number(row[column]) is None for column in self.recurring(i)):
            return False
        for column, cell in enumerate(row):
            below = self.below(i, column)
            numbers = all(as_number(x) is not None for x in below)
            if below and numbers and self.source.label(cell) and as_number(cell) is None:
                return True
            if below and self.is_numbered(i) and not any(x.lstrip("-").isdigit() for x in below):
                return True
        if all(FRACTION.fullmatch(cell) for cell in row):  # resolutions, above cluster numbers
            return all(x.isdigit() for x in self.below(i, 0)[:50] or [""])
        unnamed_index = not row[0] and all(row[1:]) and all(r[0] for r in self.body)
        return unnamed_index and self.has_row_names

    def is_above_types(self, i: int) -> bool:
        return any(TYPES.fullmatch("\t".join(row)) for row in self.rows[i + 1 : i + 2])

    def is_numbered(self, i: int) -> bool:
        """pandas heads unnamed columns with 0, 1, 2..."""
        return self.rows[i] == [str(j) for j in range(len(self.rows[i]))]

    def recurring(self, i: int) -> set[int]:
        """The columns in which a row's cell occurs again further down."""
        row, later = self.rows[i], islice(reader(self.lines, self.sep, self.escape), i + 1, None)
        cells = (cell for other in later for cell in enumerate(other[: len(row)]))
        return {j for j, cell in cells if row[j] and row[j] == cell.strip()}

    def is_data(self, i: int) -> bool:
        row, recurring = self.rows[i], self.recurring(i)
        words = [j for j, x in enumerate(row) if self.source.label(x) and as_number(x) is None]
        has_values = len(words) < sum(map(bool, row))
        if len(row) > 1 and self.is_numbered(i):
            words = list(range(len(row)))
        if recurring.intersection(words):
            return True
        # A word that never recurs, above labels that nearly all do, may be their name.
        counts = (Counter(self.below(i, column)) for column in words)
        doubtful = any([*x.values()].count(1) < x.total() / 20 for x in counts)
        return has_values and not doubtful

    def names(self, i: int) -> list[str]:
        row = self.rows[i]
        if self.is_comment(i):  # as NumPy's savetxt writes a header
            first = row[0].lstrip("#/% ")
            row = [first, *row[1:]] if first or self.sep != BLANKS else row[1:]
        return row

    def with_header(self, i: int) -> Layout:
        names, where = self.names(i), f"header on line {self.starts[i + 1]}"
        if self.is_short_header(i):
            names, where = ["", *names], f"{where}, first column taken as row names"
        i += self.is_above_types(i)
        rows = [row for row in self.rows[i + 1 :] if any(row)]
        names = names[: max([filled_width(names), *map(filled_width, rows)])]
        return Layout(self.sep, self.escape, names, self.starts[i + 1], where, rows)

    def without_header(self, i: int) -> Layout:
        rows = [row for row in self.rows[i:] if any(row)]
        width = max([filled_width(row) for row in rows if len(row) == self.cells], default=1)
        names = [str(j + 1) if self.below(i - 1, j) or width == 1 else "" for j in range(width)]
        return Layout(self.sep, self.escape, names, self.starts[i], "", rows)


def find_layout(lines: list[str], source: Source, wanted: Sequence[Column]) -> Layout:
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
    if below > start and (head.is_short_header(start) or (head.width == 1 and below > start + 1)):
        unsure = not header or below > start + 1
        if head.is_heading(below) or (unsure and not (head.is_data(start) or head.is_data(below))):
            start = below  # what stands above is a title
    is_whole = len(rows[start]) >= head.width and all(rows[start][: head.width])
    for i in range(start, min(start + TITLES, len(rows))):
        set_apart = i == start or not any(rows[i - 1]) or rows[i - 1][0].startswith("#")
        if (set_apart or (header and not is_whole)) and head.is_heading(i):
            return i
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
