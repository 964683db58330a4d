"""What a result says, as plain values that the terminal, the notebook and the page share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from clusterscore.display.figures import Figure


@dataclass(frozen=True)
class Heading:
    title: str
    meaning: str = ""  # the page explains every column
    align: Literal["left", "right"] = "right"
    spare: bool = False  # dropped, from the right, where a terminal has no room


@dataclass(frozen=True)
class Grid:
    """The first column names the row. The worst rows come first, unless one is marked "best"."""

    columns: Sequence[Heading]
    rows: Sequence[Sequence[str]]
    marks: Sequence[str] = ()  # a few words for each row, such as "best"
    # All that each row's last cell stands for: each part's name, and its phrase with its count.
    parts: Sequence[Sequence[tuple[str, str]]] = ()
    caption: str = ""
    thresholds: Sequence[float] = ()  # exact; each row also applies just below its own

    def without(self, heading: Heading) -> "Grid":
        i = self.columns.index(heading)
        rows = [[*row[:i], *row[i + 1 :]] for row in self.rows]
        return replace(self, columns=[x for x in self.columns if x != heading], rows=rows)


@dataclass(frozen=True)
class View:
    headline: str
    details: Sequence[str]
    grids: Sequence[Grid]
    summary: str
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Section:
    """One part of a page."""

    title: str
    text: Sequence[str] = ()
    grid: Grid | None = None
    figures: Sequence[Figure] = ()
    notes: Sequence[str] = ()
