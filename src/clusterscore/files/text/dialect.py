"""How a text file's lines split into cells: its separator, and its way of quoting."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Literal

from clusterscore.errors import InputError, option, quoted
from clusterscore.files.columns import position
from clusterscore.files.file import BLANKS, UNSPLIT, ColumnName, File
from clusterscore.files.text.lines import MAX_LINE
from clusterscore.table.labels import as_number

if TYPE_CHECKING:
    from _csv import Reader

SAMPLE = 400  # rows that decide the separator and may hold the header


def doubled_quotes(text: str) -> str:
    """R and Spark put a backslash before an inner quote, and leave other backslashes alone."""
    return re.sub(r'(?<!\\)\\"', '""', text)


def reader(lines: Iterable[str], sep: str, escape: str = '"', *, strict: bool = False) -> "Reader":
    """`escape` stands before a quote inside quotes; it is empty if nothing is quoted."""
    if sep == BLANKS:
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    if escape == "\\":
        lines = map(doubled_quotes, lines)
    return standard_reader(lines, sep, bool(escape), strict)


def standard_reader(lines: Iterable[str], sep: str, has_quotes: bool, strict: bool) -> "Reader":
    allow_long_cells()
    quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if has_quotes else csv.QUOTE_NONE
    return csv.reader(lines, delimiter=sep, skipinitialspace=True, strict=strict, quoting=quoting)


def allow_long_cells() -> None:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))


def filled_width(row: Sequence[str]) -> int:
    return next((i + 1 for i in reversed(range(len(row))) if row[i].strip()), 0)


class Head:
    """The first lines of a file, split by one separator."""

    def __init__(self, lines: list[str], sep: str, file: File) -> None:
        self.lines = lines
        self.sep = sep
        self.file = file
        self.escape = self._escape()
        self.rows: list[list[str]] = []
        self.starts = [0]  # the line on which each row begins
        parser = reader(lines, sep, self.escape)
        for row in islice(parser, SAMPLE):
            self.rows.append([cell.strip() for cell in row])
            self.starts.append(parser.line_num)
        filled = [row for row in self.rows if any(row)]
        body = filled[len(filled) // 2 :]  # past any titles
        self.cells, agree = Counter(map(len, body)).most_common(1)[0] if body else (0, 0)
        self.body = [row for row in body if len(row) == self.cells]
        self.width = max(map(filled_width, self.body), default=0)  # without empty last cells
        self.agreement = agree / max(len(body), 1), sum(len(row) == self.cells for row in filled)

    def _escape(self) -> str:
        is_list_of_tokens = self.sep == UNSPLIT and '"\n' in self.lines
        if not self.file.quotes or is_list_of_tokens:
            return ""
        if not any('\\"' in line for line in self.lines):
            return '"'

        def agreeing_rows(escape: str) -> int:
            widths: Counter[int] = Counter()
            with suppress(csv.Error):
                widths.update(map(len, reader(self.lines[1:], self.sep, escape, strict=True)))
            return max(widths.values(), default=0)

        return max('"\\', key=agreeing_rows)  # R's write.table escapes with a backslash

    def line(self, i: int) -> str:
        return self.lines[self.starts[i]]

    @cached_property
    def _every_row(self) -> list[list[str]]:
        return list(reader(self.lines, self.sep, self.escape))

    def below(self, i: int, column: int) -> list[str]:
        """A column's labels under a row, as far as the first lines go."""
        cells = (row[column].strip() for row in self._every_row[i + 1 :] if column < len(row))
        return [cell for cell in cells if cell and cell not in self.file.na]

    @cached_property
    def has_row_names(self) -> bool:
        names = [row[0] for row in self.rows if len(row) == self.cells and row[0]]
        return len(set(names)) == len(names)


def splittings(lines: list[str], file: File) -> list[Head]:
    """Each way to split the lines, the likeliest first. The last leaves them whole."""
    sep = file.sep
    if sep is None and lines[0].startswith("sep=") and len(lines[0]) == len("sep=;\n"):
        sep = lines[0][4]
    if sep:
        return [Head(lines, sep, file)]
    present = (x for x in "\t,;| " if any(x in line for line in lines[:SAMPLE]))
    heads = [head for x in present if (head := Head(lines, x, file)).cells > 1]
    if semicolons := next((head for head in heads if head.sep == ";"), None):
        heads = [head for head in heads if not _is_decimal_comma(head, semicolons)]

    def likelihood(head: Head) -> tuple[float, int]:
        share, rows = head.agreement
        return share / 2.01 if head.sep == BLANKS else share, rows  # labels often hold blanks

    return [*sorted(heads, key=likelihood, reverse=True), Head(lines, UNSPLIT, file)]


def _is_decimal_comma(head: Head, semicolons: Head) -> bool:
    if head.sep != "," or head.cells >= semicolons.cells:
        return False
    cells = (cell for row in semicolons.body for cell in row if "," in cell)
    return all(as_number(cell.replace(",", ".")) is not None for cell in cells)


def without_names(heads: list[Head], wanted: Sequence[ColumnName]) -> Head:
    """The splitting to take when no header can confirm one."""
    best, *others = heads
    if not others:
        return best
    if best.sep == BLANKS:  # columns, or one label of several words?
        numbers = all(as_number(x) is not None for row in best.body for x in (row[0], row[-1]))
        has_ids = best.has_row_names and best.agreement[0] == 1
        is_table = numbers or has_ids or any(position(column) != 1 for column in wanted)
        return best if is_table else heads[-1]
    bars_may_be_in_ids = best.sep == "|" and not re.search(r'\|[ "]', "".join(best.lines[:SAMPLE]))
    for rival in others[:-1]:
        can_rival = best.sep != "\t" and (rival.sep != BLANKS or bars_may_be_in_ids)
        if can_rival and rival.agreement == best.agreement:
            raise InputError(
                f"{best.file.title} splits into columns equally well at {best.sep!r} and at "
                f"{rival.sep!r}.",
                f"One line reads {quoted(best.lines[0].strip())}.",
                f"Name its separator with {option('sep')}.",
            )
    return best
