"""A view as aligned plain text, within a width."""

import textwrap
from collections.abc import Iterator

from clusterscore.display.strings import columns, shortened, visible
from clusterscore.display.views import Grid, View

BOLD = "1"
DIM = "2"
YELLOW = "33"
GAP = "  "
SHORT = 24  # a last column up to this wide stays on its row
NARROWEST_NAME = 26
WIDEST_NAME = 60


def render(view: View, width: int = 100, colour: bool = False) -> str:
    width = max(width, 20)

    def styled(line: str, style: str) -> str:
        return f"\x1b[{style}m{line}\x1b[0m" if colour else line

    def paragraph(text: str, style: str, indent: str = "") -> list[str]:
        return [styled(line, style) for line in _wrap(visible(text), width, indent)]

    details = [line for x in view.details for line in paragraph(x, DIM)]
    blocks = [paragraph(view.headline, BOLD) + details, paragraph(view.summary, BOLD)]
    for grid in view.grids:
        header, *rows = _lines(grid, width)
        blocks.append([styled(header, DIM), *rows, *paragraph(grid.caption, DIM)])
    if notes := [line for x in view.notes for line in paragraph(f"Note: {x}", YELLOW, GAP)]:
        blocks.append(notes)

    return "\n\n".join("\n".join(block) for block in blocks)


def _wrap(text: str, width: int, indent: str) -> list[str]:
    """Lines of about the width. Wide characters take two columns, so they need shorter lines."""
    for room in range(width, width // 2 - 1, -1):
        lines = textwrap.wrap(text, room, subsequent_indent=indent, break_on_hyphens=False)
        if all(columns(line) <= width for line in lines):
            break
    return lines


def _lines(grid: Grid, width: int) -> Iterator[str]:
    """Drop spare columns, then shorten the names. A last column of text wraps below its row."""
    titles = [column.title for column in grid.columns]
    table = [[*map(visible, row)] for row in (titles, *grid.rows)]
    if grid.marks or grid.columns[-1].align == "right":
        for row, mark in zip(table, ["", *(grid.marks or [""] * len(grid.rows))], strict=True):
            row.append(mark)
    widths = _widths(grid, table, width)
    names = shortened([row[0] for row in table], widths[0])
    widths[0] = max(map(columns, names))
    for row, name in zip(table, names, strict=True):
        cells = []
        for i, room in widths.items():
            cell = row[i] if i else name
            padding = " " * (room - columns(cell))
            cells.append(cell + padding if grid.columns[i].align == "left" else padding + cell)
        line = GAP.join(cells)
        tail = row[-1]
        if columns(line + GAP + tail) <= width or not tail:
            yield (line + GAP + tail).rstrip()
        elif row is table[0]:
            yield line.rstrip()
        else:
            yield from _with_wrapped_tail(line, tail, width)


def _widths(grid: Grid, table: list[list[str]], width: int) -> dict[int, int]:
    """The room for each column that is kept, but for the last."""
    widths = {i: max(columns(row[i]) for row in table) for i in range(len(table[0]))}
    last = widths.pop(len(widths) - 1)
    tail = len(GAP) + last if 0 < last <= min(SHORT, width // 4) else 0
    widths[0] = min(widths[0], WIDEST_NAME)

    def excess() -> int:
        return sum(widths.values()) + len(GAP) * (len(widths) - 1) + tail - width

    for i in reversed(list(widths)):
        if grid.columns[i].spare and excess() > max(widths[0] - NARROWEST_NAME, 0):
            del widths[i]
    widths[0] = max(widths[0] - max(excess(), 0), 4)
    return widths


def _with_wrapped_tail(line: str, tail: str, width: int) -> list[str]:
    start = columns(line) + len(GAP)
    if width - start < 30:
        return [line.rstrip(), *("    " + more for more in _wrap(tail, width - 4, ""))]
    first, *rest = _wrap(tail, width - start, "")
    return [line + GAP + first, *(" " * start + more for more in rest)]
