"""Content as aligned plain text, within a width."""

import textwrap
from collections.abc import Iterator

from clusterscore.display.content import Content, Grid
from clusterscore.display.strings import columns, shorten

BOLD, DIM, YELLOW = "1", "2", "33"
GAP = "  "
NARROWEST_NAME = 14


def render(content: Content, width: int = 100, colour: bool = False) -> str:
    width = max(width, 20)

    def styled(line: str, style: str) -> str:
        return f"\x1b[{style}m{line}\x1b[0m" if colour else line

    def paragraph(text: str, style: str, indent: str = "") -> list[str]:
        return [styled(line, style) for line in _wrap(text, width, indent)]

    details = [line for x in content.details for line in paragraph(x, DIM)]
    blocks = [paragraph(content.headline, BOLD) + details]
    for grid in content.grids:
        header, *rows = _lines(grid, width)
        blocks.append([styled(header, DIM), *rows])
    if notes := [line for x in content.notes for line in paragraph(f"Note: {x}", YELLOW, GAP)]:
        blocks.append(notes)
    blocks.append(paragraph(content.summary, BOLD))
    return "\n\n".join("\n".join(block) for block in blocks)


def _wrap(text: str, width: int, indent: str) -> list[str]:
    """Lines of about the width. Wide characters take two columns, so they need shorter lines."""
    for room in range(width, width // 2 - 1, -1):
        lines = textwrap.wrap(text, room, subsequent_indent=indent, break_on_hyphens=False)
        if all(columns(line) <= width for line in lines):
            break
    return lines


def _lines(grid: Grid, width: int) -> Iterator[str]:
    """Shorten the names, then drop spare columns. A last column of text wraps below its row."""
    table = [grid.headers, *grid.rows]
    widths = {i: max(columns(row[i]) for row in table) for i in range(len(grid.headers))}
    last = widths.pop(len(widths) - 1)

    def excess() -> int:
        tail = last if last < 6 else -len(GAP)  # a short last column stays on its row
        return sum(widths.values()) + len(GAP) * len(widths) + tail - width

    for spare in grid.spare:
        if excess() > max(widths[0] - NARROWEST_NAME, 0):
            del widths[spare]
    widths[0] = max(min(widths[0], widths[0] - excess()), 4)
    for row in table:
        cells = []
        for i, room in widths.items():
            cell = shorten(row[i], room)
            padding = " " * (room - columns(cell))
            cells.append(cell + padding if grid.align[i] == "<" else padding + cell)
        line = GAP.join(cells)
        if columns(line + GAP + row[-1]) <= width or not row[-1]:
            yield (line + GAP + row[-1]).rstrip()
        elif row is grid.headers:
            yield line.rstrip()
        else:
            start = columns(line) + len(GAP)
            beside = width - start >= 30
            rest = _wrap(row[-1], width - start if beside else width - 4, "")
            yield line + GAP + rest.pop(0) if beside else line.rstrip()
            yield from (" " * (start if beside else 4) + more for more in rest)
