"""A table of counts, with a row for each class and a column for each cluster, or the reverse."""

import re
from dataclasses import replace

import numpy as np

from clusterscore.errors import InputError, option, quoted
from clusterscore.files.file import as_text
from clusterscore.files.opened import Opened
from clusterscore.table.labels import Array, as_number, objects

MARGIN = re.compile(r"(?i)all|sum|(grand )?totals?")


def as_cells(table: Opened) -> Opened:
    """A row for each cell. `table` is read with no header, as names may be numbers too."""
    file = table.file
    columns = table.columns(range(len(table.names)))
    rows = [
        [as_text(cell).strip() for cell in row]
        for row in zip(*(x if isinstance(x, list) else x.tolist() for x in columns), strict=True)
    ]
    if not table.how.endswith(("no header", "NumPy array")):
        rows.insert(0, list(table.names))
    across, down = _axes_with_names(rows, file.header, file.title)
    grid = np.array(
        [[_count(cell, file.title) for cell in row[down:]] for row in rows[across:]], object
    )
    if not grid.size:
        raise InputError(f"{file.title} holds no counts.")
    row_names = [row[0] if down else str(i) for i, row in enumerate(rows[across:], 1)]
    column_names = rows[0][down:] if across else [str(j + 1) for j in range(grid.shape[1])]
    grid = _without_margin(grid, row_names, file.title)
    grid = _without_margin(grid.T, column_names, file.title).T
    i, j = grid.nonzero()
    sides = [objects(row_names)[i], objects(column_names)[j]]
    names = ["class", "cluster"] if file.matrix == "classes" else ["cluster", "class"]
    how = f"a table of counts whose rows are {file.matrix}"
    opened = Opened.of_columns(file, how, [*names, "count"], [*sides, grid[i, j]])
    return replace(opened, is_table_of_counts=True, guessed_encoding=table.guessed_encoding)


def _axes_with_names(rows: list[list[str]], header: bool | None, title: str) -> tuple[int, int]:
    """Whether the first row holds names, and whether the first column does."""

    def has_words(cells: list[str]) -> bool:
        return any(cell and as_number(cell) is None for cell in cells)

    corner, first_row, first_column = rows[0][0], rows[0][1:], [row[0] for row in rows[1:]]
    down = (
        has_words(first_column)
        or not corner
        or (has_words([corner]) and not all(has_words([x]) for x in first_row))
    )
    if header is not None:
        return int(header), int(down)
    if has_words(first_row) or not corner:
        if (
            not down
            and has_words([corner])
            and len(set(first_column)) == len(first_column)
            and len(first_row) >= len(rows) - 1
        ):
            raise InputError(
                f"It is unclear whether the first column of {title} ({quoted(corner)}) holds names "
                "or counts. Leave its first cell empty if it holds names."
            )
        return 1, int(down)
    numbers = [str(j) for j in range(len(first_row) + 2)]
    is_numbered = first_row in (numbers[:-2], numbers[1:-1], ["-1", *numbers[:-3]])
    if not down:
        return int(rows[0] == numbers[:-1] and len(rows[0]) > 2), 0
    if is_numbered:
        return 1, 1
    if len(set(first_row)) < len(first_row):  # names do not repeat
        return 0, 1
    raise InputError(
        f"It is unclear whether the first row of {title} holds names or counts. "
        f"Say which with {option('header')}."
    )


def _count(cell: str, title: str) -> int:
    number = as_number(cell or "0")
    if number is None or not 0 <= number < 2**63 or number % 1:
        raise InputError(f"{title} is read as a table of counts, but holds {quoted(cell)}.")
    return int(number)


def _without_margin(grid: Array, names: list[str], title: str) -> Array:
    if not MARGIN.fullmatch(names[-1]):
        return grid
    if (grid[:-1].sum(axis=0) == grid[-1]).all():
        return grid[:-1]
    if names[-1].lower() != "all":  # which is also a leukaemia
        raise InputError(f"In {title}, {quoted(names[-1])} is not the sum of the rest. Delete it.")
    return grid
