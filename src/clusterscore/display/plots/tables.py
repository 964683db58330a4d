"""Pictures of one clustering: its table as a heat map, and what each cluster is made of."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter
from matplotlib.transforms import ScaledTranslation

from clusterscore.display.plots.canvas import (
    BLUE,
    COLOURS,
    FAINT,
    GREEN,
    GREY,
    PALE,
    RED,
    Target,
    as_text,
    axes,
)
from clusterscore.display.strings import columns, name, number
from clusterscore.errors import InputError, counted
from clusterscore.results.excerpt import excerpt
from clusterscore.results.records import largest_classes, majority_cells
from clusterscore.table.counted import Groups, Table
from clusterscore.table.labels import Ints

if TYPE_CHECKING:
    from clusterscore.results.report import Report

MOST = 20  # groups along an axis
Segment = tuple[float, str, str]  # its share of a bar, its colour and its name


def of_report(report: "Report", kind: str, target: Target) -> Axes:
    if kind not in ("table", "clusters"):
        raise InputError(f"A report's plot is 'table' or 'clusters', not {kind!r}.")
    ax = (_heat_map if kind == "table" else _make_up)(report.table, target)
    levels = f"chance {number(report.chance('purity'))}, floor {number(report.floor)}"
    title = f"Purity {number(report.purity)} at k = {report.k:,} ({levels})"
    ax.set_title(title, loc="left", size=10)
    return ax


def _names(groups: Groups, shown: Ints, width: int) -> list[str]:
    others = groups.count - len(shown)
    names = [name(label, width) for label in groups.labels[shown].tolist()]
    return names + [counted(others, "other")] * bool(others)


def _brief(n: int) -> str:
    """999, 1.2k, 45M."""
    power = (len(str(n)) - 1) // 3
    scaled = n / 1000**power
    return f"{scaled:.{int(scaled < 9.95)}f}{' kMGTP'[power]}" if power else str(n)


def _heat_map(table: Table, target: Target) -> Axes:
    part = excerpt(table, MOST, MOST)
    down = _names(table.classes, part.classes, 26)
    across = _names(table.clusters, part.clusters, 16)
    counts = part.counts[: len(down), : len(across)]
    shares = counts / counts.sum(axis=0)
    shares[len(part.classes) :, :] = shares[:, len(part.clusters) :] = np.nan  # folded: not a group
    longest = max(map(columns, across))
    upright = longest * len(across) > 45
    ax = axes(target, 1.9 + 0.25 * len(down) + 0.07 * longest * upright)
    scale = colormaps["Blues"].resampled(10).with_extremes(bad=FAINT, under="white")
    mesh = ax.pcolormesh(shares, cmap=scale, vmin=1e-18, vmax=1, edgecolors=FAINT, linewidth=0.4)
    size = 9 if len(across) <= 10 else 7.5 if len(across) <= 15 else 6
    for i, j in zip(*counts.nonzero(), strict=True):
        ink, text = "white" if shares[i, j] > 0.6 else "black", _brief(int(counts[i, j]))
        ax.text(j + 0.5, i + 0.5, text, ha="center", va="center", color=ink, size=size)
    ax.set_xticks(np.arange(len(across)) + 0.5, across, rotation=90 * upright, **as_text())
    ax.set_yticks(np.arange(len(down)) + 0.5, down, **as_text())
    ax.set(xlabel="Cluster", ylabel="Class", ylim=(len(down), 0))
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    bar = ax.figure.colorbar(mesh, ax=ax, format=PercentFormatter(1), fraction=0.04, pad=0.02)
    bar.set_label("Share of the cluster")
    bar.ax.tick_params(labelsize=8)
    return ax


def _make_up(table: Table, target: Target) -> Axes:
    part = excerpt(table, len(COLOURS), MOST)
    colour_of = dict(zip(table.classes.labels[part.classes].tolist(), COLOURS, strict=False))
    sizes = part.counts.sum(axis=0).tolist()
    bars: list[list[Segment]] = [
        [
            (count / size, colour_of.get(label, PALE if rank else GREY), name(label))
            for rank, (label, count) in enumerate(largest_classes(table, j, 8))
            if count / size > 0.005 or not rank  # a thinner one would show only its edge
        ]
        for j, size in zip(part.clusters, sizes, strict=False)
    ]
    if sizes[-1]:
        led = table.items[majority_cells(table)]
        bars.append(
            [((led.sum() - led[part.clusters].sum()) / sizes[-1], GREY, "their majorities")]
        )
    ax = axes(target, 2.0 + 0.26 * len(bars))
    for y, segments in enumerate(bars):
        _stack(ax, y, segments)
    clusters = _names(table.clusters, part.clusters, 20)
    labels = [f"{cluster} ({size:,})" for cluster, size in zip(clusters, sizes, strict=False)]
    ax.set_yticks(range(len(bars)), labels, **as_text())
    ax.set(xlim=(0, 1), ylim=(len(bars) - 0.5, -0.5), ylabel="Cluster (items)")
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.tick_params(axis="y", length=0)
    keys = _names(table.classes, part.classes, 22)
    keys[len(colour_of) :] = [f"{others}, in greys" for others in keys[len(colour_of) :]]
    _legend(ax, keys, [*colour_of.values(), GREY])
    return ax


def _stack(ax: Axes, y: int, segments: list[Segment]) -> None:
    shares, colours, names = zip(*segments, strict=True)
    widths = np.array([*shares, 1 - sum(shares)])
    starts = widths.cumsum() - widths
    ax.barh(y, widths, 0.82, starts, color=[*colours, FAINT], edgecolor="white", linewidth=0.7)
    for start, width, colour, text in zip(starts, widths, colours, names, strict=False):
        if (room := int(width * 58) - 1) >= min(columns(text), 10):
            ink = "white" if colour in (BLUE, GREEN, RED, GREY) else "black"
            ax.text(start + 0.006, y, name(text, room), va="center", color=ink, **as_text(8))


def _legend(ax: Axes, keys: list[str], colours: list[str]) -> None:
    handles = [Patch(color=colour) for colour in colours[: len(keys)]]
    legend = ax.legend(handles, [""] * len(keys), ncols=3, loc="upper center", frameon=False)
    below = ax.transAxes + ScaledTranslation(0, -0.28, ax.figure.dpi_scale_trans)
    legend.set_bbox_to_anchor((0.5, 0), below)
    for entry, key in zip(legend.get_texts(), keys, strict=True):  # a legend hides names like _x
        entry.set(text=key, **as_text(8))
