"""The rows below a text file's header, and the faults that would add or lose one unseen."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from clusterscore.errors import InputError, counted, option, quoted
from clusterscore.files.file import BLANKS
from clusterscore.files.text.dialect import filled_width, reader
from clusterscore.files.text.header import Layout
from clusterscore.files.text.lines import MAX_LINE, Text, has_odd_quotes, lines_in, too_long

TOTAL = re.compile(r"(Grand [Tt]otal|Totals?|(GRAND )?TOTALS?|Sum|All):?")


def blocks(text: Text, layout: Layout) -> Iterator[str]:
    """The lines of data, in blocks. A second header or a comment among them is refused."""
    skip, header = layout.skip, layout.header_line
    starts = [row[0] for row in layout.rows]
    may_hold_comments = sum(x.startswith("#") for x in starts) <= max(len(starts) / 10, 1)
    for block in text.blocks():
        if skip:
            *skipped, block = block.split("\n", skip)
            skip -= len(skipped)
        lines = "\n" + block
        if header and (f"\n{header}" in lines or f"\ufeff{header}" in lines):
            raise InputError(
                f"The header ({quoted(header.strip())}) occurs again among the rows of "
                f"{text.file.title}, as when files are joined end to end. Delete the repeats."
            )
        if may_hold_comments and "\n#" in lines:
            _refuse_comments(text, layout, lines)
        yield block


def _refuse_comments(text: Text, layout: Layout, lines: str) -> None:
    for comment in re.finditer(r"\n(##? .*)", lines):
        is_quoted = layout.escape and lines.count('"', 0, comment.start()) % 2
        if not is_quoted:
            raise InputError(
                f"A row of {text.file.title} ({quoted(comment[1])}) looks like a comment, which "
                "would be scored as an item. Delete it, or quote it if it is one."
            )


def rows(text: Text, layout: Layout) -> Iterator[list[str]]:
    """Each row, blank ones too. A fault is raised with the line number that an editor shows."""
    title, width = text.file.title, len(layout.names)
    if not layout.rows:  # a quote left open in the header swallows them
        layout = replace(layout, skip=0, header_line="")
    lines = lines_in(blocks(text, layout))
    if layout.escape and layout.sep != BLANKS:  # DuckDB allows blanks after a closing quote
        cell = re.compile(
            rf'("(?:{re.escape(layout.escape)}"|[^"])*+")(?: +(?=[{re.escape(layout.sep)}\n]))?'
        )
        lines = (cell.sub(r"\1", line) if '" ' in line else line for line in lines)
    parser, line = reader(lines, layout.sep, layout.escape, strict=True), layout.skip + 1
    try:
        for row in parser:
            if len(row) != width:
                filled = filled_width(row)
                if layout.rows and (filled > width or (filled and len(row) < width)):
                    raise InputError(
                        f"Line {line:,} of {title} has {counted(len(row), 'field')} where the "
                        f"table has {width:,}: {quoted(layout.sep.join(row))}. Mend the row, "
                        "quoting any label that holds the separator, or name another than "
                        f"{layout.sep!r} with {option('sep')}."
                    )
                row += [""] * (width - len(row))
            yield row
            line = layout.skip + parser.line_num + 1
    except csv.Error as error:
        too_far = (
            f", within the limit of {MAX_LINE >> 20} MiB a line" if "limit" in str(error) else ""
        )
        raise _open_quote(text, line, too_far) from None


def find_fault(text: Text, layout: Layout) -> None:
    if any(sum(map(len, row)) + len(row) >= MAX_LINE for row in rows(text, layout)):
        raise too_long(text.file)


def refuse_stray_quotes(text: Text, layout: Layout) -> None:
    """If every line is a whole row, two quote marks on different lines would swallow rows."""
    width, end, opened = len(layout.names), 0, []
    for block in text.blocks() if text.odd_quotes and layout.escape else ():
        start, end = end, end + block.count("\n")
        if not has_odd_quotes(block.encode(errors="replace")):
            continue
        lines = block.split("\n")[max(layout.skip - start, 0) : -1]
        with suppress(csv.Error):  # a cell past the limit, which DuckDB reports
            if any(len(row) != width for row in reader(lines, layout.sep, "") if filled_width(row)):
                return
            parser = reader([*lines, ""], layout.sep, layout.escape)
            if n := next((n for n, _ in enumerate(parser, 1) if parser.line_num > n), 0):
                opened.append(end - len(lines) + n)  # a later block may yet show a true line break
    if opened:
        raise _open_quote(text, opened[0])


def _open_quote(text: Text, line: int, where: str = "") -> InputError:
    return InputError(
        f"Line {line:,} of {text.file.title} opens a quote that is not closed at the end of its "
        f'cell{where}. A quote inside a quoted cell is written twice, as in "5"" disk". If quote '
        f"marks are plain text in this file, use {option('quotes', False)}."
    )


def refuse_footer(text: Text, layout: Layout, ending: str) -> None:
    last = ending.rstrip().rpartition("\n")[2]
    first, *others = (cell.strip('" ') for cell in last.split(layout.sep))
    is_label = sum(row[0] == first for row in layout.rows) > 1
    if first == "All":  # pandas' margins, or else a name like any other
        is_label = is_label or "All" not in others
    if others and TOTAL.fullmatch(first) and not is_label and not text.file.matrix:
        raise InputError(
            f"The last row of {text.file.title} ({quoted(last)}) looks like a row of totals, "
            "which would be scored as an item. Delete it, or move it up if it is one."
        )
