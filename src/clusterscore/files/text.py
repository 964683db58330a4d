"""Delimited text. The dialect is settled first, so that DuckDB can read strictly."""

import csv
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice

from clusterscore.errors import InputError, counted, option, quoted
from clusterscore.files.file import BLANKS, UNSPLIT, Column
from clusterscore.files.head import Layout, filled_width, reader
from clusterscore.files.layout import find_layout
from clusterscore.files.lines import BLOCK, MAX_LINE, Text, has_odd_quotes, too_long
from clusterscore.files.opened import Opened
from clusterscore.files.workspace import Workspace, literal, path_literal

KINDS = {",": "comma", "\t": "tab", ";": "semicolon", BLANKS: "blank"}
TOTAL = re.compile(r"(Grand [Tt]otal|Totals?|(GRAND )?TOTALS?):?")


def head_lines(text: Text) -> list[str]:
    lines, size = [], 0
    for line in islice(text.lines(), 20_000):
        lines.append(line)
        size += len(line)
        if size > MAX_LINE or (size > BLOCK and len(lines) > 100):
            break
    return lines


def open_text(text: Text, lines: list[str], wanted: Sequence[Column], space: Workspace) -> Opened:
    try:
        layout = find_layout(lines, text.source, wanted)
    except csv.Error:  # a cell outgrew the limit
        raise too_long(text.source) from None
    others = [partial(_open, text, lines, layout.otherwise, space)] if layout.otherwise else []
    if len(layout.names) == 1 and (not text.plain or _ends_blank(text)):
        others.append(partial(_open, text, lines, layout, space, keep_blanks=True))
    return replace(_open(text, lines, layout, space), otherwise=others)


def _ends_blank(text: Text) -> bool:
    return text.ending.endswith((b"\n\n", b"\n\r\n"))


def _open(
    text: Text, lines: list[str], layout: Layout, space: Workspace, keep_blanks: bool = False
) -> Opened:
    """With `keep_blanks`, blank lines at the end are missing labels, and not padding."""
    source, width = text.source, len(layout.names)
    beyond_head = islice(text.lines(), len(lines), len(lines) + 1)
    if layout.header and not layout.rows and not any(line.strip() for line in beyond_head):
        _find_fault(text, layout)
        raise InputError(f"{source.title} has a header but no rows.")
    _refuse_stray_quotes(text, layout)
    ends_blank = width == 1 and _ends_blank(text)
    # DuckDB's own skipping is led astray by a stray quote in a title.
    easy_skip = layout.skip == 0 or (layout.skip == 1 and lines[0].count('"') % 2 == 0)
    if text.plain and easy_skip and layout.sep != BLANKS and not ends_blank:
        path, skip, ending = text.path, layout.skip, text.ending.decode(errors="replace")
    else:
        path, skip = space.scratch(), 0
        ending = _mend(text, layout, path, keep_blanks)
    _refuse_footer(text, layout, ending)
    space.suspects.append(lambda: _find_fault(text, layout))
    quote = literal('"' if layout.escape else "")
    columns = ", ".join(f"c{i}: 'VARCHAR'" for i in range(width))
    relation = space.connection.sql(
        f"FROM read_csv({path_literal(path)}, columns = {{{columns}}}, auto_detect = false, "
        f"header = false, skip = {skip}, delim = {literal(layout.sep)}, quote = {quote}, "
        f"escape = {literal(layout.escape)}, strict_mode = true, compression = 'none', "
        f"hive_partitioning = false, max_line_size = {MAX_LINE}, buffer_size = {2 * MAX_LINE})"
    )
    kind = KINDS.get(layout.sep, repr(layout.sep))
    how = ["one column" if layout.sep == UNSPLIT else f"{kind}-separated"]
    how += [text.encoding] * (text.encoding != "utf-8")
    how += [layout.header or "no header"]
    return Opened(source, ", ".join(how), layout.names, relation)


def _mend(text: Text, layout: Layout, path: str, keep_blanks: bool) -> str:
    """Copy the rows of data as plain UTF-8, and return the last of them."""
    sep, skip, pending, ending = layout.sep, layout.skip, "", ""
    blank_row = re.compile(rf'\n(?:[ \t{re.escape(sep)}]|"")+(?=\n)')
    cell = rf'"(?:{re.escape(layout.escape)}"|[^"])*"'
    padded_quote = re.compile(rf"(?<![^\n{re.escape(sep)}]) *({cell})")
    with open(path, "w", encoding="utf-8", newline="") as copy:
        for block in text.blocks():
            if skip:
                *skipped, block = block.split("\n", skip)
                skip -= len(skipped)
            if sep == BLANKS:
                block = _single_blanks(block, has_quotes=bool(layout.escape))
            elif layout.escape and '  "' in block:
                block = padded_quote.sub(r"\1", block)
            if len(layout.names) > 1:
                block = blank_row.sub("\n", "\n" + block)[1:]
            # Blank lines count as missing labels only if a label follows them.
            if rows := block.rstrip("\n \t"):
                end = block.index("\n", len(rows)) + 1
                copy.write(pending + block[:end])
                pending, ending = block[end:], rows
            else:
                pending += block
        copy.write(pending * keep_blanks)
    return ending[-4096:]


def _single_blanks(block: str, has_quotes: bool) -> str:
    if not any(untidy in "\n" + block for untidy in ("\t", "  ", " \n", "\n ")):
        return block
    if not has_quotes or '"' not in block:
        block = block.replace("\t", " ")
        while "  " in block:
            block = block.replace("  ", " ")
    else:
        block = re.sub(r'("(?:[^"\\\n]|\\.)*")|[ \t]+', lambda found: found[1] or " ", block)
    return ("\n" + block).replace(" \n", "\n").replace("\n ", "\n")[1:]


def _refuse_stray_quotes(text: Text, layout: Layout) -> None:
    """If every line is a whole row, two quote marks on different lines would swallow rows."""
    width, end, opened = len(layout.names), 0, []
    for block in text.blocks() if text.odd_quotes and layout.escape and width > 1 else ():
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
        f"Line {line:,} of {text.source.title} opens a quote that is not closed at the end of its "
        f'cell{where}. A quote inside a quoted cell is written twice, as in "5"" disk". If quote '
        f"marks are plain text in this file, use {option('quotes', False)}."
    )


def _refuse_footer(text: Text, layout: Layout, ending: str) -> None:
    last = ending.rstrip().rpartition("\n")[2]
    first, *others = (cell.strip('" ') for cell in last.split(layout.sep))
    is_label = sum(row[0] == first for row in layout.rows) > 1
    if (TOTAL.fullmatch(first) if others else first.startswith("# ")) and not is_label:
        kind = "a row of totals" if others else "a comment"
        raise InputError(
            f"The last row of {text.source.title} ({quoted(last)}) looks like {kind}, "
            "which would be scored as an item. Delete it, or move it up if it is one."
        )


def _find_fault(text: Text, layout: Layout) -> None:
    """Raise the first fault in the file, with the line number that an editor would show."""
    title, width, line = text.source.title, len(layout.names), layout.skip + 1
    if not layout.rows:  # a quote left open in the header swallows them
        layout, line = replace(layout, skip=0), 1
    lines = (re.sub(r'" +(?=[,;\t|\n])', '"', x) if '" ' in x else x for x in text.lines())
    parser = reader(islice(lines, layout.skip, None), layout.sep, layout.escape, strict=True)
    try:
        for row in parser:
            is_ragged = filled_width(row) > width or (filled_width(row) and len(row) < width)
            if layout.rows and is_ragged:
                raise InputError(
                    f"Line {line:,} of {title} has {counted(len(row), 'field')} where the table "
                    f"has {width:,}: {quoted(layout.sep.join(row))}. Mend the row, quoting any "
                    f"label that holds the separator, or name another than {layout.sep!r} with "
                    f"{option('sep')}."
                )
            if sum(map(len, row)) + len(row) >= MAX_LINE:
                raise too_long(text.source)
            line = layout.skip + parser.line_num + 1
    except csv.Error as error:
        too_far = f", within the limit of {MAX_LINE >> 20} MiB a line" * ("limit" in str(error))
        raise _open_quote(text, line, too_far) from None
