"""Delimited text. Its layout is settled first, so that it can be read strictly."""

import csv
import os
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
        text.file,
        how,
        layout.names,
        query=query,
        guessed_encoding=text.guessed_encoding,
        is_trimmed=text.bare and ("\t" not in text.head[0] or layout.sep == "\t"),
        has_names=bool(layout.header),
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
    rows = []
    last = [""]
    is_whole = len(places) == len(layout.names)
    for row in body.rows(text, layout, keep_blanks):
        if row or len(layout.names) == 1:  # in one column, a blank line is a missing label
            last = row or [""]
            rows.append(last if is_whole else [last[i] for i in places])
    body.refuse_footer(text, layout, layout.sep.join(last))
    return [[row[n] for row in rows] for n in (places if is_whole else range(len(places)))]


def _relation(
    text: Text, layout: Layout, space: Workspace, keep_blanks: bool
) -> "DuckDBPyRelation":
    width = len(layout.names)
    # DuckDB's own skipping is led astray by a stray quote in a title.
    easy_skip = layout.skip == 0 or (layout.skip == 1 and text.head[0].count('"') % 2 == 0)
    is_standard = text.plain and layout.sep != BLANKS and layout.escape != "\\"
    if is_standard and easy_skip and not (width == 1 and _ends_blank(text)):
        path = text.path
        skip = layout.skip
        ending = text.ending.decode(errors="replace")
    else:
        path = space.scratch()
        skip = 0
        ending = _copy_as_standard(text, layout, path, keep_blanks)
    body.refuse_footer(text, layout, ending)
    space.suspects.append(partial(body.find_fault, text, layout))
    quote = literal('"' if layout.escape else "")
    columns = ", ".join(f"c{i}: 'VARCHAR'" for i in range(width))
    return space.connection.sql(
        f"FROM read_csv({path_literal(path)}, columns = {{{columns}}}, auto_detect = false, "
        f"header = false, skip = {skip}, delim = {literal(layout.sep)}, quote = {quote}, "
        f"escape = {quote}, strict_mode = true, compression = 'none', "
        f"hive_partitioning = false, max_line_size = {MAX_LINE}, buffer_size = {2 * MAX_LINE})"
    )


def _copy_as_standard(text: Text, layout: Layout, path: str, keep_blanks: bool) -> str:
    """Save the rows of data as standard CSV in UTF-8, and return the last of them."""
    ending = ""
    with open(path, "w", encoding="utf-8", newline="") as copy:
        for block in body.standard_blocks(text, layout, keep_blanks):
            copy.write(block)
            ending = block
    return ending[-4096:]
