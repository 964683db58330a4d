"""The first lines of a text file, and what each row looks like: a comment, a header or data."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from clusterscore.files.file import BLANKS, File
from clusterscore.files.lines import MAX_LINE
from clusterscore.table.labels import FRACTION, as_number

SAMPLE = 400  # rows that decide the separator and may hold the header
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

    def __init__(self, lines: list[str], sep: str, source: File) -> None:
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
        if (self.cells == 1 or self.sep == BLANKS) and re.match(r"#(?!N/A)\S* \S", line):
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

    @cached_property
    def _every_row(self) -> list[list[str]]:
        return list(reader(self.lines, self.sep, self.escape))

    def recurring(self, i: int) -> set[int]:
        """The columns in which a row's cell occurs again further down."""
        later = self._every_row[i + 1 :]
        return {
            j
            for j, cell in enumerate(self.rows[i])
            if cell and any(j < len(row) and row[j].strip() == cell for row in later)
        }

    def _words(self, i: int) -> list[int]:
        """The columns in which a row could hold a name."""
        row = self.rows[i]
        if len(row) > 1 and self.is_numbered(i):
            return list(range(len(row)))
        return [j for j, x in enumerate(row) if self.source.label(x) and as_number(x) is None]

    def is_stranger(self, i: int) -> bool:
        """A word that never recurs, above labels that nearly all do, may be their name."""
        counts = (Counter(self.below(i, column)) for column in self._words(i))
        labels_recur = any([*x.values()].count(1) < x.total() / 20 for x in counts)
        return labels_recur and self.recurring(i).isdisjoint(self._words(i))

    def is_data(self, i: int) -> bool:
        if any(as_number(cell) is not None or cell in self.source.na for cell in self.rows[i]):
            return not self.is_stranger(i)
        return bool(self.recurring(i))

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
