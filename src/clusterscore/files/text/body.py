"""The rows below a text file's header, and the faults that would add or lose one unseen."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from clusterscore.errors import InputError, counted, option, quoted
from clusterscore.files.file import BLANKS
from clusterscore.files.text.dialect import doubled_quotes, filled_width, reader, standard_reader
from clusterscore.files.text.header import Layout
from clusterscore.files.text.lines import MAX_LINE, Text, has_odd_quotes, lines_in, too_long
from clusterscore.rules.cells import SPACES
from clusterscore.table.totals import may_be_label, names_total

INLINE_SPACES = SPACES.replace("\n", "")


def blocks(text: Text, layout: Layout) -> Iterator[str]:
    """The lines of data, in blocks. A second header or a comment among them is refused."""
    skip = layout.skip
    header = layout.header_line
    starts = [row[0] for row in layout.rows]
    may_hold_comments = sum(x.startswith("#") for x in starts) <= max(len(starts) / 10, 1)
    for block in text.blocks():
        if skip:
            *skipped, block = block.split("\n", skip)
            skip -= len(skipped)
        lines = "\n" + block
        if header and (f"\n{header}" in lines or f"\ufeff{header}" in lines):
            raise InputError(
                f"The header of {text.file.title} occurs again among its rows, as it does when "
                "files are joined end to end.",
                f"It reads {quoted(header.strip())}.",
                "If each part is a separate dataset, pass the parts as separate files to "
                "'clusterscore benchmark'.",
                "If the parts are one dataset, delete the repeated headers.",
            )
        if may_hold_comments and "\n#" in lines:
            _refuse_comments(text, layout, lines)
        yield block


def _refuse_comments(text: Text, layout: Layout, lines: str) -> None:
    for comment in re.finditer(r"\n(##? .*)", lines):
        is_quoted = layout.escape and lines.count('"', 0, comment.start()) % 2
        if not is_quoted:
            raise InputError(
                f"A row of {text.file.title} looks like a comment, and would be scored as an item.",
                f"It reads {quoted(comment[1])}.",
                "Delete it if it is a comment, or put quotes around it if it is a label.",
            )


def standard_blocks(text: Text, layout: Layout, keep_blanks: bool = False) -> Iterator[str]:
    """The lines of data as standard CSV, which Python and DuckDB read alike. No line moves.

    Blank lines at the end are padding, unless `keep_blanks` makes them missing labels.
    """
    sep = re.escape(layout.sep)
    blank_row = re.compile(rf'\n(?:[{INLINE_SPACES}{sep}]|"")+(?=\n)')
    padded_cell = re.compile(rf'(?<![^\n{sep}]) *("(?:""|[^"])*+")(?: +(?=[{sep}\n]))?')
    blank_last_cell = re.compile(rf'("[^"]*")|(?<={sep}) +(?=[ {sep}]*\n)')
    pending = 0
    for block in _whole_cells(blocks(text, layout), layout.escape):
        if layout.sep == BLANKS:
            block = _single_blanks(block, has_quotes=bool(layout.escape))
        elif layout.escape and (' "' in block or '" ' in block):
            block = padded_cell.sub(r"\1", block)
        if layout.sep != BLANKS and f"{layout.sep} " in block:
            block = blank_last_cell.sub(r"\1", block)
        if len(layout.names) > 1 and block.strip("\n"):
            block = blank_row.sub("\n", "\n" + block)[1:]
        if filled := len(block.rstrip(SPACES)):
            end = block.index("\n", filled) + 1
            yield "\n" * pending + block[:end]
            pending = block.count("\n", end)
        else:
            pending += block.count("\n")
    if keep_blanks:
        yield "\n" * pending


def _whole_cells(blocks: Iterator[str], escape: str) -> Iterator[str]:
    """Blocks that do not end inside quotes, and in which an inner quote is written twice."""
    held = ""
    for block in blocks:
        held += doubled_quotes(block) if escape == "\\" else block
        if not escape or held.count('"') % 2 == 0 or len(held) > MAX_LINE:
            yield held
            held = ""
    yield held


def _single_blanks(block: str, has_quotes: bool) -> str:
    if not any(untidy in "\n" + block for untidy in ("\t", "  ", " \n", "\n ")):
        return block
    if not has_quotes or '"' not in block:
        block = block.replace("\t", " ")
        while "  " in block:
            block = block.replace("  ", " ")
    else:
        block = re.sub(r'("[^"\n]*")|[ \t]+', lambda found: found[1] or " ", block)
    return ("\n" + block).replace(" \n", "\n").replace("\n ", "\n")[1:]


def rows(text: Text, layout: Layout, keep_blanks: bool = False) -> Iterator[list[str]]:
    """Each row, blank ones too. A fault is raised with the line number that an editor shows."""
    title = text.file.title
    width = len(layout.names)
    if not layout.rows:  # a quote left open in the header swallows them
        layout = replace(layout, skip=0, header_line="")
    lines = lines_in(standard_blocks(text, layout, keep_blanks))
    parser = standard_reader(lines, layout.sep, has_quotes=bool(layout.escape), strict=True)
    line = layout.skip + 1
    try:
        for row in parser:
            if row and len(row) != width:
                if layout.rows and (any(row[width:]) or len(row) < width):
                    raise InputError(
                        f"Line {line:,} of {title} has {counted(len(row), 'field')} where the "
                        f"table has {width:,}.",
                        f"It reads {quoted(layout.sep.join(row))}.",
                        "Correct that row, and put quotes around any label that holds the "
                        "separator.",
                        f"If the separator is not {layout.sep!r}, name it with {option('sep')}.",
                        ""
                        if layout.header
                        else f"If each line lists a group's members, use {option('groups', True)}.",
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
    width = len(layout.names)
    end = 0
    opened = []
    for block in text.blocks() if text.odd_quotes and layout.escape else ():
        start = end
        end = end + block.count("\n")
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
        f"Line {line:,} of {text.file.title} opens a quote that is not closed{where}.",
        'Close the quote. A quote mark inside a quoted label must be written twice, as in "5"" '
        'disk".',
        f"If quote marks are ordinary text in this file, use {option('quotes', False)}.",
    )


def refuse_footer(text: Text, layout: Layout, ending: str) -> None:
    last = ending.rstrip().rpartition("\n")[2]
    first, *others = (cell.strip('" ') for cell in last.split(layout.sep))
    if not others or not names_total(first) or text.file.matrix:
        return
    recurs = sum(row[0] == first for row in layout.rows) > 1
    if recurs or (may_be_label(first) and first not in others):
        return
    raise InputError(
        f"The last row of {text.file.title} looks like a row of totals, and would be scored as an "
        "item.",
        f"It reads {quoted(last)}.",
        "Delete it, or move it higher up if it is an item.",
    )
