"""The pictures. Each draws on the given axes, or on a new figure sized for what it holds."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from clusterscore.display.content import SHORT
from clusterscore.display.strings import columns, name, number
from clusterscore.errors import InputError, missing_extra
from clusterscore.measures.catalogue import MEASURES
from clusterscore.results.excerpt import excerpt
from clusterscore.results.records import largest_first, majority_cells
from clusterscore.table.core import Groups
from clusterscore.table.labels import Ints

try:
    from matplotlib import colormaps, font_manager, rcParams
    from matplotlib.axes import Axes
    from matplotlib.patches import Patch
    from matplotlib.ticker import (
        FuncFormatter,
        LogLocator,
        MaxNLocator,
        NullFormatter,
        PercentFormatter,
    )
except ImportError:
    raise missing_extra("Plotting", "plot") from None

if TYPE_CHECKING:
    from clusterscore.results.comparison import Comparison
    from clusterscore.results.report import Report
    from clusterscore.results.sweep import Sweep

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442"]
BLUE, ORANGE, GREY, PALE = COLOURS[0], COLOURS[5], "#666666", "#d4d4d4"
WIDTH = 7.0  # inches
MOST = 20  # groups along an axis

# Axes to draw on, or a function from a figure's size to new ones.
Target = Axes | Callable[[tuple[float, float]], Axes] | None


def _axes(target: Target, height: float) -> Axes:
    if target is None:
        from matplotlib import pyplot

        target = pyplot.figure(figsize=(WIDTH, height), layout="constrained").add_subplot()
    ax = target if isinstance(target, Axes) else target((WIDTH, height))
    ax.spines[["top", "right"]].set_visible(False)
    return ax


@cache
def _wide_fonts() -> list[str]:
    """Installed fonts for the scripts that matplotlib's own lacks."""
    known = ("Noto Sans CJK", "Hiragino Sans", "Arial Unicode", "Microsoft YaHei", "Yu Gothic")
    return sorted(
        {font.name for font in font_manager.fontManager.ttflist if font.name.startswith(known)}
    )[:1]


def _as_text(size: float = 9) -> dict[str, Any]:
    """Properties under which a label is never read as mathematics."""
    family = [*rcParams["font.family"], *_wide_fonts()]
    return {"parse_math": False, "usetex": False, "fontfamily": family, "fontsize": size}


def _names(groups: Groups, shown: Ints, width: int) -> list[str]:
    others = groups.count - len(shown)
    names = [name(label, width) for label in groups.labels[shown].tolist()]
    return names + [f"{others:,} other{'s' * (others > 1)}"] * bool(others)


def _brief(n: int) -> str:
    power = (len(str(n)) - 1) // 3
    return (
        str(n)
        if n < 1000
        else f"{n / 1000**power:.{int(n < 9.95 * 1000**power)}f}{' kMGTP'[power]}"
    )


def of_report(report: "Report", kind: str, target: Target) -> Axes:
    if kind not in ("table", "clusters"):
        raise InputError(f"A report's plot is 'table' or 'clusters', not {kind!r}.")
    return (_heat_map if kind == "table" else _make_up)(report, target)


def _heat_map(report: "Report", target: Target) -> Axes:
    table = report.table
    part = excerpt(table, MOST, MOST)
    rows, across = (
        _names(table.classes, part.classes, 26),
        _names(table.clusters, part.clusters, 16),
    )
    counts = part.counts[: len(rows), : len(across)]
    shares = counts / counts.sum(axis=0)
    shares[len(part.classes) :, :] = shares[:, len(part.clusters) :] = np.nan  # folded: not a group
    upright = max(map(columns, across)) * len(across) > 45
    ax = _axes(target, 1.9 + 0.25 * len(rows) + 0.07 * max(map(columns, across)) * upright)
    colours = colormaps["Blues"].resampled(10).with_extremes(bad="#ececec", under="white")
    mesh = ax.pcolormesh(
        shares, cmap=colours, vmin=1e-18, vmax=1, edgecolors="white", linewidth=0.5
    )
    for i, j in zip(*counts.nonzero(), strict=True):
        colour = "white" if shares[i, j] > 0.5 else "black"
        size = 9 if len(across) <= 10 else 7.5 if len(across) <= 15 else 6
        ax.text(
            j + 0.5,
            i + 0.5,
            _brief(int(counts[i, j])),
            ha="center",
            va="center",
            color=colour,
            size=size,
        )
    ax.set_xticks(np.arange(len(across)) + 0.5, across, rotation=90 * upright, **_as_text())
    ax.set_yticks(np.arange(len(rows)) + 0.5, rows, **_as_text())
    ax.set(xlabel="Cluster", ylabel="Class", ylim=(len(rows), 0))
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    bar = ax.figure.colorbar(
        mesh,
        ax=ax,
        format=PercentFormatter(1),
        label="Share of the cluster",
        fraction=0.04,
        pad=0.02,
    )
    bar.ax.tick_params(labelsize=8)
    ax.set_title(_headline(report), loc="left", size=10)
    return ax


def _headline(report: "Report") -> str:
    return (
        f"Purity {number(report.purity)} at k = {report.k:,} "
        f"(chance {number(report.chance('purity'))}, floor {number(report.floor)})"
    )


def _make_up(report: "Report", target: Target) -> Axes:
    table = report.table
    part = excerpt(table, len(COLOURS), MOST)
    colour_of = dict(zip(part.classes.tolist(), COLOURS, strict=False))
    bars: list[list[tuple[int, str, str]]] = []  # each segment's count, colour and name
    for j in part.clusters:
        cells = np.arange(*np.searchsorted(table.clusters.of_cell, [j, j + 1]))
        cells = cells[largest_first(table.counts[cells], 8)]
        classes = table.classes.of_cell[cells]
        found = zip(
            table.counts[cells].tolist(),
            classes.tolist(),
            table.classes.labels[classes].tolist(),
            strict=True,
        )
        bars.append([(count, colour_of.get(i, PALE), name(label)) for count, i, label in found])
    sizes = part.counts.sum(axis=0)
    if sizes[-1]:
        led = table.items[majority_cells(table)]
        bars.append([(int(led.sum() - led[part.clusters].sum()), GREY, "their majorities")])
    ax = _axes(target, 2.0 + 0.26 * len(bars))
    for y, (segments, size) in enumerate(zip(bars, sizes.tolist(), strict=False)):
        counts, colours, names = zip(*segments, strict=True)
        widths = np.array([*counts, size - sum(counts)]) / size
        starts = widths.cumsum() - widths
        ax.barh(
            y, widths, 0.82, starts, color=[*colours, "#ececec"], edgecolor="white", linewidth=0.7
        )
        for start, width, colour, text in zip(starts, widths, colours, names, strict=False):
            if (room := int(width * 58) - 1) >= min(columns(text), 8):
                ink = "white" if colour in (BLUE, ORANGE, GREY, COLOURS[2]) else "black"
                ax.text(start + 0.006, y, name(text, room), va="center", color=ink, **_as_text(8))
    labels = [
        f"{x} ({size:,})"
        for x, size in zip(_names(table.clusters, part.clusters, 20), sizes, strict=False)
    ]
    ax.set_yticks(range(len(bars)), labels, **_as_text())
    ax.set(xlim=(0, 1), ylim=(len(bars) - 0.5, -0.5), ylabel="Cluster (items)")
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.tick_params(axis="y", length=0)
    keys = _names(table.classes, part.classes, 18)
    handles = [Patch(color=colour) for colour in [*colour_of.values(), PALE][: len(keys)]]
    below = ax.transAxes + _points(ax, -20)
    legend = ax.legend(
        handles,
        [""] * len(keys),
        ncols=3,
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=below,
        frameon=False,
    )
    for entry, key in zip(legend.get_texts(), keys, strict=True):  # a legend hides names like _x
        entry.set(text=key, **_as_text(8))
    ax.set_title(_headline(report), loc="left", size=10)
    return ax


def _points(ax: Axes, down: float) -> Any:
    from matplotlib.transforms import ScaledTranslation

    return ScaledTranslation(0, down / 72, ax.figure.dpi_scale_trans)


def of_comparison(ranking: "Comparison", kind: str, target: Target) -> Axes:
    if kind not in ("ranking", "k"):
        raise InputError(f"A comparison's plot is 'ranking' or 'k', not {kind!r}.")
    if kind == "ranking":
        return _ranking(ranking, target)
    reports = sorted(ranking.reports.values(), key=lambda report: report.k)
    k, best = [report.k for report in reports], ranking.reports[ranking.best]
    purity, chance, ari = zip(
        *((r.purity, r.chance("purity"), r.ari) for r in reports), strict=True
    )
    return _against_k(target, (k, purity), (k, chance), (k, ari), best.floor, best.k, dots=True)


def _ranking(ranking: "Comparison", target: Target) -> Axes:
    shown = ranking.clusterings[:30]
    ax, has_intervals = _axes(target, 1.5 + 0.24 * len(shown)), False
    for y, row in enumerate(shown):
        report = ranking.reports[row.name]
        colour = BLUE if row.tied or y == 0 else GREY
        if row.se is not None and (interval := report.interval(ranking.by)):
            ax.plot([interval.low, interval.high], [y, y], color=colour, linewidth=1.5)
            has_intervals = True
        ax.plot(
            row.score, y, "o", color=colour, markerfacecolor=colour if colour == BLUE else "white"
        )
    ax.axvline(shown[0].score, color=PALE, zorder=0)
    ax.set_yticks(
        range(len(shown)), [f"{name(x.name, 30)} (k = {x.k:,})" for x in shown], **_as_text()
    )
    ax.set(
        ylim=(len(shown) - 0.5, -0.5),
        xlabel=MEASURES[ranking.by].title + ", with 95% intervals" * has_intervals,
    )
    ax.grid(axis="y", color="#f0f0f0")
    title = "Filled: the best" + ", and those within noise of it" * any(x.tied for x in shown[1:])
    folded = len(ranking.clusterings) - len(shown)
    ax.set_title(title + f" ({folded:,} more not shown)" * bool(folded), loc="left", size=10)
    return ax


def of_sweep(curve: "Sweep", target: Target) -> Axes:
    k = np.unique([*np.geomspace(1, len(curve.k), 600).round().astype(int), curve.best_k])
    chance = list(curve.chance), list(curve.chance.values())
    return _against_k(
        target,
        (k, curve["purity"][k - 1]),
        chance,
        (k, curve["ari"][k - 1]),
        curve.floor,
        curve.best_k,
        dots=False,
    )


def _against_k(
    target: Target,
    purity: Sequence[Any],
    chance: Sequence[Any],
    ari: Sequence[Any],
    floor: float,
    best: int,
    *,
    dots: bool,
) -> Axes:
    ax = _axes(target, 4.2)
    ax.plot(*purity, "o" if dots else "-", color=BLUE, label="Purity")
    ax.plot(*chance, "x" if dots else "--", color=BLUE, alpha=0.75, label="Purity by chance")
    ax.axhline(floor, color=GREY, linestyle=":", label="Purity's floor")
    ax.plot(*ari, "s" if dots else "-.", color=ORANGE, label=SHORT["ari"])
    ax.axvline(best, color=PALE, zorder=0)
    if max(purity[0]) > 10 * min(purity[0]):
        ax.set_xscale("log")
        ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if max(purity[0]) < 2000 else (1,)))
        ax.xaxis.set_minor_formatter(NullFormatter())
    else:
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.xaxis.set_major_formatter(FuncFormatter(lambda k, _: f"{k:,.0f}"))
    ax.set(
        xlabel=f"k, the number of clusters (the best has {best:,})",
        ylim=(min(0, *ari[1]) - 0.03, 1.03),
    )
    ax.legend(
        ncols=4,
        loc="lower left",
        bbox_to_anchor=(0, 1),
        frameon=False,
        fontsize=9,
        borderaxespad=0.2,
    )
    return ax
