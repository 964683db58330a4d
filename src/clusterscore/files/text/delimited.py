"""Delimited text. Its layout is settled first, so that it can be read strictly."""

import csv
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import islice
from typing import TYPE_CHECKING

from clusterscore.errors import InputError
from clusterscore.files.file import BLANKS, UNSPLIT, ColumnName
from clusterscore.files.opened import Opened
from clusterscore.files.text import body
from clusterscore.files.text.header import Layout, find_layout
from clusterscore.files.text.lines import MAX_LINE, Text, too_long
from clusterscore.files.workspace import Workspace, literal, path_literal

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation

KINDS = {",": "comma", "\t": "tab", ";": "semicolon", BLANKS: "blank"}
SMALL = 1 << 20  # bytes: Python reads so few before DuckDB has started
WIDE = 2_000  # columns: DuckDB's time grows with their square


def open_delimited(text: Text, wanted: Sequence[ColumnName], space: Workspace) -> Opened:
    try:
        layout = find_layout(text.head, text.file, wanted)
    except csv.Error:  # a cell outgrew the limit
        raise too_long(text.file) from None
    others = [partial(_open, text, layout.otherwise, space)] if layout.otherwise else []
    if len(layout.names) == 1 and (not text.plain or _ends_blank(text)):
        others.append(partial(_open, text, layout, space, keep_blanks=True))
    return replace(_open(text, layout, space), otherwise=others)


def _ends_blank(text: Text) -> bool:
    return text.ending.endswith((b"\n\n", b"\n\r\n"))


def _open(text: Text, layout: Layout, space: Workspace, keep_blanks: bool = False) -> Opened:
    """With `keep_blanks`, blank lines at the end are missing labels, and not padding."""
    beyond_head = islice(text.lines(), len(text.head), len(text.head) + 1)
    if layout.header and not layout.rows and not any(line.strip() for line in beyond_head):
        body.find_fault(text, layout)
        raise NoRows(f"{text.file.title} has a header but no rows.")
    body.refuse_stray_quotes(text, layout)
    kind = KINDS.get(layout.sep, repr(layout.sep))
    form = "one column" if layout.sep == UNSPLIT else f"{kind}-separated"
    how = ", ".join([form, *text.how, layout.header or "no header"])
    query = partial(_relation, text, layout, space, keep_blanks)
    opened = Opened(
        text.file, how, layout.names, None, query, guessed_encoding=text.guessed_encoding
    )
    opened = replace(
        opened, is_trimmed=text.bare and ("\t" not in text.head[0] or layout.sep == "\t")
    )
    if len(layout.names) > WIDE:
        return replace(opened, load=partial(_columns, text, layout, False), query=None)
    if os.path.getsize(text.path) > SMALL:
        return opened
    every = cache(lambda: _columns(text, layout, keep_blanks, range(len(layout.names))))
    return replace(opened, load=lambda places: [every()[i] for i in places])


class NoRows(InputError):
    """An empty part of a folder is no fault."""


def _columns(
    text: Text, layout: Layout, keep_blanks: bool, places: Sequence[int]
) -> list[list[str]]:
    rows, last = [], [""]
    is_whole, is_vector = len(places) == len(layout.names), len(layout.names) == 1
    for row in body.rows(text, layout):
        if is_vector or row[0].strip() or "".join(row).strip():
            rows.append(row if is_whole else [row[i] for i in places])
            last = row
    body.refuse_footer(text, layout, layout.sep.join(last))
    if is_vector and not keep_blanks:  # blank lines are missing labels only if a label follows
        whole = "".join(text.blocks())
        del rows[len(rows) + 1 - whole.count("\n", len(whole.rstrip())) :]
    return [[row[n] for row in rows] for n in (places if is_whole else range(len(places)))]


def _relation(
    text: Text, layout: Layout, space: Workspace, keep_blanks: bool
) -> "DuckDBPyRelation":
    width = len(layout.names)
    # DuckDB's own skipping is led astray by a stray quote in a title.
    easy_skip = layout.skip == 0 or (layout.skip == 1 and text.head[0].count('"') % 2 == 0)
    if text.plain and easy_skip and layout.sep != BLANKS and not (width == 1 and _ends_blank(text)):
        path, skip, ending = text.path, layout.skip, text.ending.decode(errors="replace")
    else:
        path, skip = space.scratch(), 0
        ending = _mend(text, layout, path, keep_blanks)
    body.refuse_footer(text, layout, ending)
    space.suspects.append(partial(body.find_fault, text, layout))
    quote = literal('"' if layout.escape else "")
    columns = ", ".join(f"c{i}: 'VARCHAR'" for i in range(width))
    return space.connection.sql(
        f"FROM read_csv({path_literal(path)}, columns = {{{columns}}}, auto_detect = false, "
        f"header = false, skip = {skip}, delim = {literal(layout.sep)}, quote = {quote}, "
        f"escape = {literal(layout.escape)}, strict_mode = true, compression = 'none', "
        f"hive_partitioning = false, max_line_size = {MAX_LINE}, buffer_size = {2 * MAX_LINE})"
    )


def _mend(text: Text, layout: Layout, path: str, keep_blanks: bool) -> str:
    """Copy the rows of data as plain UTF-8, and return the last of them."""
    sep, pending, ending = layout.sep, 0, ""
    blank_row = re.compile(rf'\n(?:[ \t{re.escape(sep)}]|"")+(?=\n)')
    cell = rf'"(?:{re.escape(layout.escape)}"|[^"])*"'
    padded_quote = re.compile(rf"(?<![^\n{re.escape(sep)}]) *({cell})")
    with open(path, "w", encoding="utf-8", newline="") as copy:
        for block in body.blocks(text, layout):
            if sep == BLANKS:
                block = _single_blanks(block, has_quotes=bool(layout.escape))
            elif layout.escape and '  "' in block:
                block = padded_quote.sub(r"\1", block)
            if len(layout.names) > 1 and block.strip("\n"):
                block = blank_row.sub("\n", "\n" + block)[1:]
            # Blank lines count as missing labels only if a label follows them.
            if rows := block.rstrip("\n \t"):
                end = block.index("\n", len(rows)) + 1
                copy.write("\n" * pending + block[:end])
                pending, ending = block.count("\n", end), rows
            else:
                pending += block.count("\n")
        copy.write("\n" * (pending if keep_blanks else 0))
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
