"""What the page's table needs to know of a grid: how wide it is, and which rows to show first."""

from clusterscore.display.strings import columns
from clusterscore.display.views import Grid

WIDTHS = (20, 28, 36, 44, 52, 60, 68, 78, 88, 100)  # in em; the style sheet has a rule for each
ON_SCREEN = 25  # rows, until the reader asks for all
ON_PAPER = 60
WRAPS_AT = 14  # characters that a column of text can shrink to


def width_class(em: float) -> str:
    """The class of a table or picture that does not fit in a narrower space than this."""
    return next((f"needs-{width}" for width in WIDTHS if em <= width), "needs-more")


def width_of(grid: Grid) -> float:
    """In em, with its text wrapped as far as it stays readable."""
    total = 0.0
    for i, heading in enumerate(grid.columns):
        longest = max(columns(row[i]) for row in grid.rows)
        if heading.align == "left" or not i or longest > WRAPS_AT:
            longest = min(longest, WRAPS_AT if not i else 2 * WRAPS_AT)
        longest_word = max(map(columns, heading.title.split()), default=0)
        total += 0.66 * max(longest, longest_word + 2) + 0.9
    return total + (9 if any(grid.marks) else 0)


def first_rows(grid: Grid, most: int) -> range:
    """The top rows, or those around the best."""
    best = grid.marks.index("best") if "best" in grid.marks else 0
    start = max(min(best - most // 2, len(grid.rows) - most), 0)
    return range(start, min(start + most, len(grid.rows)))
