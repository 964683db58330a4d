"""Pictures of several clusterings: their ranking, and purity against k."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from clusterscore.display.plots.canvas import BLUE, FAINT, GREY, PALE, RED, Target, as_text, axes
from clusterscore.display.strings import name
from clusterscore.errors import InputError
from clusterscore.measures.catalogue import MEASURES
from clusterscore.table.labels import Array

if TYPE_CHECKING:
    from clusterscore.results.comparison import Comparison
    from clusterscore.results.sweep import Sweep

MOST = 30  # candidates
# Each series' colour, and its mark as separate points and as a curve.
STYLES = {
    "Purity": (BLUE, "o", "-"),
    "Purity by chance": (BLUE, "x", "--"),
    "ARI": (RED, "s", "-."),
}


def of_comparison(ranking: "Comparison", kind: str, target: Target) -> Axes:
    if kind not in ("ranking", "k"):
        raise InputError(f"A comparison's plot is 'ranking' or 'k', not {kind!r}.")
    if kind == "ranking":
        return _ranking(ranking, target)
    reports, best = ranking.reports.values(), ranking.reports[ranking.best]
    points = np.array(sorted((r.k, r.purity, r.chance("purity"), r.ari) for r in reports)).T
    series = {title: points[[0, i]] for i, title in enumerate(STYLES, 1)}
    return _against_k(target, series, best.floor, best.k, dots=True)


def of_sweep(curve: "Sweep", target: Target) -> Axes:
    k = np.unique([*np.geomspace(1, len(curve.k), 600).round().astype(int), curve.best_k])
    series = {
        "Purity": np.array([k, curve["purity"][k - 1]]),
        "Purity by chance": np.array([*curve.chance.items()]).T,
        "ARI": np.array([k, curve["ari"][k - 1]]),
    }
    return _against_k(target, series, curve.floor, curve.best_k, dots=False)


def _ranking(ranking: "Comparison", target: Target) -> Axes:
    shown = ranking.clusterings[:MOST]
    ax, has_intervals = axes(target, 1.5 + 0.24 * len(shown)), False
    for y, row in enumerate(shown):
        colour, fill = (BLUE, BLUE) if row.tied or y == 0 else (GREY, "white")
        if row.se is not None and (interval := ranking.reports[row.name].interval(ranking.by)):
            ax.plot([interval.low, interval.high], [y, y], color=colour, linewidth=1.5)
            has_intervals = True
        ax.plot(row.score, y, "o", color=colour, markerfacecolor=fill)
    ax.axvline(shown[0].score, color=PALE, zorder=0)
    labels = [f"{name(row.name, 30)} (k = {row.k:,})" for row in shown]
    ax.set_yticks(range(len(shown)), labels, **as_text())
    ax.set_ylim(len(shown) - 0.5, -0.5)
    ax.set_xlabel(MEASURES[ranking.by].title + ", with 95% intervals" * has_intervals)
    ax.grid(axis="y", color=FAINT)
    title = "Filled: the best" + ", and those within noise of it" * any(x.tied for x in shown[1:])
    folded = len(ranking.clusterings) - len(shown)
    ax.set_title(title + f" ({folded:,} more not shown)" * bool(folded), loc="left", size=10)
    return ax


def _against_k(
    target: Target, series: Mapping[str, Array], floor: float, best: int, *, dots: bool
) -> Axes:
    ax = axes(target, 4.2)
    for title, (colour, point, line) in STYLES.items():
        ax.plot(*series[title], point if dots else line, color=colour, label=title)
    ax.axhline(floor, color=GREY, linestyle=":", label="Purity's floor")
    ax.axvline(best, color=PALE, zorder=0)
    k, ari = series["ARI"]
    if k.max() > 10 * k.min():
        ax.set_xscale("log")
        ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if k.max() < 2000 else (1,)))
        ax.xaxis.set_minor_formatter(NullFormatter())
    else:
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.xaxis.set_major_formatter("{x:,.0f}")
    ax.set_xlabel(f"k, the number of clusters (the best has {best:,})")
    ax.set_ylim(min(0, ari.min()) - 0.03, 1.03)
    ax.legend(ncols=4, loc="lower left", bbox_to_anchor=(0, 1), frameon=False, fontsize=9)
    return ax
