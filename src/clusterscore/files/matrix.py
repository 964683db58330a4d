"""A table of counts, with a row for each class and a column for each cluster, or the reverse."""

from dataclasses import replace

import numpy as np

from clusterscore.errors import InputError, examples, header_advice, option, quoted
from clusterscore.files.opened import Opened
from clusterscore.files.text.header import USUAL_NAME, shape
from clusterscore.rules.cells import as_text
from clusterscore.table.labels import as_number, objects
from clusterscore.table.totals import without_totals

MOST_COUNTED_BY_CHANCE = 4  # a short row of counts may happen to run 1, 2, 3


def as_cells(table: Opened) -> Opened:
    """A row for each cell. `table` is read with no header, as names may be numbers too."""
    file = table.file
    columns = (
        x if isinstance(x, list) else x.tolist() for x in table.columns(range(len(table.names)))
    )
    rows = [[as_text(cell).strip() for cell in row] for row in zip(*columns, strict=True)]
    if table.has_names:
        rows.insert(0, list(table.names))
    has_row_names = _has_row_names(rows, file.title)
    has_header = (
        _has_header(rows[0], has_row_names, file.title) if file.header is None else file.header
    )
    header = rows.pop(0) if has_header else []
    first = 1 if has_row_names else 0
    grid = np.array([[_count(cell, file.title) for cell in row[first:]] for row in rows], object)
    if not grid.size:
        raise InputError(f"{file.title} holds no counts.")
    row_names = [row[0] if has_row_names else str(i) for i, row in enumerate(rows, 1)]
    column_names = header[first:] or [str(j + 1) for j in range(grid.shape[1])]
    grid = without_totals(grid, row_names[-1], column_names[-1], file.title)
    i, j = grid.nonzero()
    sides = [objects(row_names)[i], objects(column_names)[j]]
    names = ["class", "cluster"] if file.matrix == "classes" else ["cluster", "class"]
    how = f"a table of counts whose rows are {file.matrix}"
    opened = Opened.of_columns(file, how, [*names, "count"], [*sides, grid[i, j]])
    return replace(
        opened,
        is_table_of_counts=True,
        is_text=table.is_text,
        has_sheets=table.has_sheets,
        guessed_encoding=table.guessed_encoding,
    )


def _has_words(cells: list[str]) -> bool:
    return any(cell and as_number(cell) is None for cell in cells)


def _has_row_names(rows: list[list[str]], title: str) -> bool:
    corner, *first_row = rows[0]
    first_column = [row[0] for row in rows[1:]]
    if not corner or _has_words(first_column) or USUAL_NAME.fullmatch(corner):
        return True
    if not _has_words([corner]) or len(set(first_column)) < len(first_column):
        return False
    if not _has_words(first_row):
        return True
    if shape(corner) in map(shape, first_row):  # as in c1, c2, c3
        return False
    raise InputError(
        f"It is unclear whether the first column of {title} holds names or counts.",
        f"It starts with {quoted(corner)}.",
        "If it holds names, leave the top left cell empty.",
        "If it holds counts, add a column of names before it.",
    )


def _has_header(row: list[str], has_row_names: bool, title: str) -> bool:
    corner, cells = (row[0], row[1:]) if has_row_names else (None, row)
    if corner == "" or _has_words(cells) or USUAL_NAME.fullmatch(corner or ""):
        return True
    is_numbered = any(cells == [str(x + i) for i in range(len(cells))] for x in (-1, 0, 1))
    if has_row_names and is_numbered and len(cells) > MOST_COUNTED_BY_CHANCE:
        return True
    if len(set(cells)) < len(cells) or not (has_row_names or is_numbered):  # names do not repeat
        return False
    raise InputError(
        f"It is unclear whether the first row of {title} holds names or counts.",
        f"It reads {examples(row, 6)}.",
        *header_advice(),
    )


def _count(cell: str, title: str) -> int:
    number = as_number(cell or "0")
    if number is None or not 0 <= number < 2**63 or number % 1:
        raise InputError(
            f"A contingency table must hold whole numbers of 0 or more, but {title} holds "
            f"{quoted(cell)}.f",
            "Correct that entry.",
            f"If the file has a row for each item, leave out {option('matrix')}.",
        )
    return int(number)
