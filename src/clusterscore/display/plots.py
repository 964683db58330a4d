"""Figures drawn by matplotlib, on the given axes or on a new figure sized for what it holds."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from clusterscore.display.figures import (
    FAINT,
    PALE,
    Bars,
    Curves,
    Dots,
    Figure,
    Flow,
    HeatMap,
    ink_on,
)
from clusterscore.display.strings import brief, columns, shortened, visible
from clusterscore.errors import missing_extra

try:
    from matplotlib import colormaps, font_manager, rcParams, ticker
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D
    from matplotlib.patches import Patch
    from matplotlib.transforms import ScaledTranslation
except ImportError:
    raise missing_extra("Plotting", "plot") from None

WIDTH = 7.0  # inches
MARKERS = {"solid": "o", "dashed": "x"}


def draw(figure: Figure, ax: Axes | None) -> Axes:
    match figure:
        case HeatMap():
            ax = _heat_map(figure, ax)
        case Bars():
            ax = _bars(figure, ax)
        case Dots():
            ax = _dots(figure, ax)
        case Curves():
            ax = _curves(figure, ax)
        case Flow():
            ax = _flow(figure, ax)
    ax.set_title(visible(figure.title), loc="left", wrap=True, **_as_text(10))
    return ax


def _axes(ax: Axes | None, height: float) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=(WIDTH, height), layout="constrained").add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    return ax


@cache
def _wide_fonts() -> list[str]:
    """An installed font for the scripts that matplotlib's own lacks, if there is one."""
    known = ("Noto Sans CJK", "Hiragino Sans", "Arial Unicode", "Microsoft YaHei", "Yu Gothic")
    return sorted(x.name for x in font_manager.fontManager.ttflist if x.name.startswith(known))[:1]


def _as_text(size: float = 9) -> dict[str, Any]:
    """Properties under which a label is never read as mathematics."""
    family = [*rcParams["font.family"], *_wide_fonts()]
    return {"parse_math": False, "usetex": False, "fontfamily": family, "fontsize": size}


def _heat_map(figure: HeatMap, ax: Axes | None) -> Axes:
    down = shortened(figure.classes, 30)
    across = shortened(figure.clusters, 20)
    longest = max(map(columns, across))
    upright = longest * len(across) > 45
    ax = _axes(ax, 1.9 + 0.25 * len(down) + (0.07 * longest if upright else 0))
    shades = figure.shades
    scale = colormaps["Blues"].with_extremes(bad=FAINT, under="white")
    ax.pcolormesh(shades, cmap=scale, vmin=1e-18, vmax=1, edgecolors=FAINT, linewidth=0.4)
    size = float(np.clip(140 / len(across), 4, 9))
    for i, j in zip(*figure.amounts.nonzero(), strict=True):
        ink = "white" if shades[i, j] > 0.6 else "black"
        text = brief(figure.amounts[i, j])
        ax.text(j + 0.5, i + 0.5, text, ha="center", va="center", color=ink, size=size)
    ax.set_xticks(np.arange(len(across)) + 0.5, across, rotation=90 if upright else 0, **_as_text())
    ax.set_yticks(np.arange(len(down)) + 0.5, down, **_as_text())
    ax.set(
        xlabel=f"{figure.axes[1]} (darker means more)", ylabel=figure.axes[0], ylim=(len(down), 0)
    )
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return ax


def _bars(figure: Bars, ax: Axes | None) -> Axes:
    thicknesses = figure.thicknesses
    middles = thicknesses.cumsum() - thicknesses / 2
    height = max(thicknesses.sum(), 1)
    ax = _axes(ax, 2.0 + 0.22 * height)
    for y, thickness, segments in zip(middles, thicknesses, figure.bars, strict=True):
        widths = np.array([segment.share for segment in segments])
        starts = widths.cumsum() - widths
        colours = [segment.colour for segment in segments]
        ax.barh(
            y, widths, thickness - 0.18, starts, color=colours, edgecolor="white", linewidth=0.7
        )
        for start, segment in zip(starts, segments, strict=True):
            if columns(text := visible(segment.name)) < segment.share * 58:
                ink = ink_on(segment.colour)
                ax.text(start + 0.006, y, text, va="center", color=ink, **_as_text(8))
    ax.set_yticks(middles, shortened(figure.names, 30), **_as_text())
    ax.set(xlim=(0, 1), ylim=(height, 0), ylabel="Cluster (size)")
    ax.xaxis.set_major_formatter(ticker.PercentFormatter(1))
    ax.tick_params(axis="y", length=0)
    _legend(ax, figure.legend)
    return ax


def _legend(ax: Axes, keys: Sequence[tuple[str, str]]) -> None:
    handles = [Patch(color=colour) for _, colour in keys]
    legend = ax.legend(handles, [""] * len(keys), ncols=3, loc="upper center", frameon=False)
    below = ax.transAxes + ScaledTranslation(0, -0.28, ax.figure.dpi_scale_trans)
    legend.set_bbox_to_anchor((0.5, 0), below)
    names = shortened([name for name, _ in keys], 26)
    for entry, name in zip(legend.get_texts(), names, strict=True):  # a legend hides names like _x
        entry.set(text=name, **_as_text(8))


def _dots(figure: Dots, ax: Axes | None) -> Axes:
    ax = _axes(ax, 1.9 + 0.24 * len(figure.rows))
    for y, row in enumerate(figure.rows):
        colour, is_filled = figure.legend[row.verdict]
        fill = colour if is_filled else "white"
        if row.interval:
            ax.plot(row.interval, [y, y], color=colour, linewidth=1.5)
        if len(row.points):
            ax.plot(row.points, [y] * len(row.points), "|", color=colour, alpha=0.6)
        ax.plot(row.value, y, "o", color=colour, markerfacecolor=fill)
    names = shortened([row.name for row in figure.rows], 40)
    ax.set_yticks(range(len(names)), names, **_as_text())
    ax.set(xlabel=figure.axis, xlim=figure.span, ylim=(len(names) - 0.5, -0.5))
    ax.grid(axis="y", color=FAINT)
    keys = [
        Line2D(
            [],
            [],
            color=colour,
            marker="o",
            ls="none",
            mfc=colour if is_filled else "white",
            label=name,
        )
        for name, (colour, is_filled) in figure.legend.items()
    ]
    below = ax.transAxes + ScaledTranslation(0, -0.45, ax.figure.dpi_scale_trans)
    ax.legend(
        handles=keys, ncols=4, loc="upper center", frameon=False, fontsize=8
    ).set_bbox_to_anchor((0.5, 0), below)
    return ax


def _curves(figure: Curves, ax: Axes | None) -> Axes:
    ax = _axes(ax, 4.4)
    for series in figure.series:
        marker = MARKERS.get(series.line) if figure.as_points or len(series.x) == 1 else None
        line = "none" if marker else series.line
        ax.plot(series.x, series.y, marker=marker, ls=line, color=series.colour, label=series.name)
    ax.axvline(figure.best, color=PALE, zorder=0)
    if figure.is_log:
        ax.set_xscale("log")
        steps = (1, 2, 5) if figure.span[1] < 2000 else (1,)
        ax.xaxis.set_major_locator(ticker.LogLocator(subs=steps))
        ax.xaxis.set_minor_formatter(ticker.NullFormatter())
    elif figure.counts_clusters:
        ax.xaxis.set_major_locator(ticker.MaxNLocator(integer=True, min_n_ticks=1))
    if figure.counts_clusters:
        ax.xaxis.set_major_formatter("{x:,.0f}")
    ax.xaxis.label.set(wrap=True, size=9)
    ax.set(xlabel=figure.axis, ylim=(figure.lowest - 0.03, 1.03))
    ax.legend(ncols=4, loc="upper center", bbox_to_anchor=(0.5, -0.15), frameon=False, fontsize=9)
    return ax


def _flow(figure: Flow, ax: Axes | None) -> Axes:
    old, new, bands, height = figure.layout()
    ax = _axes(ax, 1.6 + 0.19 * height)
    x = np.linspace(0, 1, 40)
    for band in bands:
        top = band.left + (band.right - band.left) * x**2 * (3 - 2 * x)
        ax.fill_between(x, top, top + band.width, color=band.colour, alpha=0.7, linewidth=0.3)
    ax.set(xlim=(0, 1), ylim=(height, 0))
    ax.set_xticks([0, 1], ["old", "new"])
    ax.set_yticks(old, shortened(figure.old, 26), **_as_text())
    right = ax.secondary_yaxis("right")
    right.set_yticks(new, shortened(figure.new, 26), **_as_text())
    for side in ax, right:
        side.spines[:].set_visible(False)
        side.tick_params(length=0)
    _legend(ax, figure.legend)
    return ax
