"""What each kind of picture holds. matplotlib and the page both draw from these."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from clusterscore.table.labels import Array, Floats

# Seven of Okabe and Ito's colours and three of Tol's, which colour-blind readers can tell apart.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442"]
COLOURS += ["#882255", "#999933", "#332288"]
PURPLE = COLOURS[3]
BLUE = COLOURS[0]
ORANGE = COLOURS[1]
GREEN = COLOURS[2]
RED = COLOURS[5]
GREY = "#6b6b6b"
PALE = "#cccccc"
FAINT = "#ececec"


# How a dot shows a verdict: its colour, and whether it is filled.
VERDICT_STYLES = {
    "best": (BLUE, True),
    "not significantly worse": (BLUE, False),
    "significantly worse": (RED, True),
    "worse on some datasets": (RED, False),
    "not tested": (GREY, False),
}


def ink_on(colour: str) -> str:
    return "white" if colour in (BLUE, GREY, COLOURS[7], COLOURS[9]) else "black"


@dataclass(frozen=True)
class HeatMap:
    title: str
    description: str
    classes: Sequence[str]
    clusters: Sequence[str]
    amounts: Array  # a row for each class
    named: tuple[int, int]  # the rows and columns that are groups; a last one may hold the rest
    axes: tuple[str, str] = ("Class", "Cluster")

    @property
    def shades(self) -> Floats:
        """From 0 to 1 by amount, so that a tiny pure cluster stays pale. NaN where it is folded."""
        shades = np.full(self.amounts.shape, np.nan)
        own = self.amounts[: self.named[0], : self.named[1]]
        shades[: self.named[0], : self.named[1]] = np.sqrt(own / (own.max(initial=0) or 1))
        return shades


@dataclass(frozen=True)
class BarPart:
    name: str
    share: float
    colour: str


@dataclass(frozen=True)
class Bars:
    title: str
    description: str
    names: Sequence[str]
    bars: Sequence[Sequence[BarPart]]
    sizes: Array
    legend: Sequence[tuple[str, str]]  # a name and its colour

    @property
    def thicknesses(self) -> Floats:
        """In lines of text, so that a tiny pure cluster does not outweigh a giant mixed one."""
        return np.asarray(np.clip(self.sizes / self.sizes.mean(), 1, 10) if len(self.sizes) else [])


@dataclass(frozen=True)
class Dot:
    name: str
    value: float
    verdict: str
    interval: tuple[float, float] | None = None
    points: Sequence[float] = ()  # what the value is the mean of


@dataclass(frozen=True)
class Dots:
    title: str
    description: str
    axis: str
    rows: Sequence[Dot]

    @property
    def span(self) -> tuple[float, float]:
        values = [x for row in self.rows for x in (row.value, *(row.interval or ()), *row.points)]
        margin = (max(values) - min(values)) / 20 or 0.05
        return min(values) - margin, max(values) + margin

    @property
    def legend(self) -> dict[str, tuple[str, bool]]:
        return {row.verdict: VERDICT_STYLES[row.verdict] for row in self.rows}


@dataclass(frozen=True)
class Series:
    name: str
    x: Array
    y: Array
    colour: str
    line: Literal["solid", "dashed", "dotted"] = "solid"


@dataclass(frozen=True)
class Curves:
    title: str
    description: str
    axis: str
    series: Sequence[Series]
    best: float
    counts_clusters: bool = True  # whether x is k
    as_points: bool = False  # separate clusterings, with nothing in between

    @property
    def span(self) -> tuple[float, float]:
        return min(s.x.min() for s in self.series), max(s.x.max() for s in self.series)

    @property
    def is_log(self) -> bool:
        return self.counts_clusters and self.span[1] > 10 * self.span[0]

    @property
    def lowest(self) -> float:
        return float(min(0, *(s.y.min() for s in self.series)))


@dataclass(frozen=True)
class Band:
    """Where a flow starts and ends, and how thick it is, in lines of text from the top."""

    left: float
    right: float
    width: float
    colour: str


@dataclass(frozen=True)
class Flow:
    title: str
    description: str
    old: Sequence[str]
    new: Sequence[str]
    links: Sequence[tuple[int, int, float, str]]  # old place, new place, amount and colour
    legend: Sequence[tuple[str, str]]

    def layout(self) -> tuple[Floats, Floats, list[Band], float]:
        """The middle of each old and new cluster, the bands between them, and the height."""
        old, new, amounts = np.array([link[:3] for link in self.links]).T
        widths = amounts / amounts.sum() * max(len(self.old), len(self.new), 8)
        (old_middles, left), (new_middles, right) = (
            _stacked(own.astype(int), other, widths) for own, other in ((old, new), (new, old))
        )
        colours = [link[3] for link in self.links]
        bands = list(map(Band, left, right, widths, colours))
        return old_middles, new_middles, bands, max(*(left + widths), *(right + widths)) + 0.6


def _stacked(own: Array, other: Array, widths: Floats) -> tuple[Floats, Floats]:
    """One side's clusters, each with room for its name, and the top of each band within them."""
    sizes = np.bincount(own, widths)
    rooms = np.maximum(sizes + 0.3, 1.1)
    middles = rooms.cumsum() - rooms / 2
    tops = np.empty(len(widths))
    free = middles - sizes / 2
    for link in np.lexsort((other, own)):
        tops[link] = free[own[link]]
        free[own[link]] += widths[link]
    return middles, tops


Figure: TypeAlias = HeatMap | Bars | Dots | Curves | Flow
