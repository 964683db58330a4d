"""What a result says, as tables of plain strings. The terminal, the notebook and the page share it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from clusterscore.display.strings import name, number, visible
from clusterscore.errors import counted
from clusterscore.measures.catalogue import MEASURES
from clusterscore.results import records
from clusterscore.results.notes import Note
from clusterscore.table.core import Table
from clusterscore.table.rules import Coverage

if TYPE_CHECKING:
    from clusterscore.results.comparison import Comparison
    from clusterscore.results.report import Report
    from clusterscore.results.sweep import Sweep

MAIN = [
    "purity",
    "inverse_purity",
    "homogeneity",
    "completeness",
    "v_measure",
    "rand",
    "ari",
    "ami",
]
ZERO = "0    "  # an exact 0, under the units of 0.000
SHORT = {"ari": "ARI", "ami": "AMI"}


@dataclass(frozen=True)
class Grid:
    headers: list[str]
    align: str  # < or > for each column
    rows: list[list[str]]
    spare: Sequence[int] = ()  # columns to drop, in this order, where there is no room


@dataclass(frozen=True)
class Content:
    headline: str
    details: list[str]
    grids: list[Grid]
    summary: str
    notes: list[str] = field(default_factory=list)


def of_report(report: "Report", everything: bool = False, top: int = 5) -> Content:
    scores, costly = score_grid(report, everything)
    return Content(
        f"{counted(report.n, 'item')}, {counted(report.n_classes, 'class')}, k = {counted(report.k, 'cluster')}",
        details(report.reading, report.coverage, report.selection.policy),
        [grid for grid in (scores, mixed_clusters(report.table, top)) if grid.rows],
        report.summary(),
        _messages(report.notes + costly),
    )


def _messages(notes: Iterable[Note]) -> list[str]:
    return [visible(note.message) for note in notes]


def details(reading: str | None, rows: Coverage, policy: str | None = None) -> list[str]:
    lines = [visible(reading)] if reading else []
    if rows.read > rows.scored:
        parts = {
            "scored": rows.scored,
            "with no truth label": rows.no_truth,
            "dropped as unassigned": rows.dropped,
        }
        listed = ", ".join(f"{n:,} {what}" for what, n in parts.items() if n)
        lines.append(f"{counted(rows.read, 'row')} read: {listed}.")
    if rows.unassigned and policy in ("cluster", "singletons"):
        fate = "one cluster" if policy == "cluster" else "singletons"
        lines.append(f"{counted(rows.unassigned, 'unassigned row')} scored as {fate}.")
    return lines


def score_grid(report: "Report", everything: bool) -> tuple[Grid, list[Note]]:
    scores, costly = report.all_scores() if everything else ({x: report[x] for x in MAIN}, [])
    remarks = {"purity": f"floor {number(report.floor)}"}
    if not report.table.weighted and (interval := report.interval("ari")):
        remarks["ari"] = f"95% interval {number(interval.low)} to {number(interval.high)}"
    rows = [
        [
            MEASURES[x].title,
            number(score),
            ZERO if (chance := report.chance(x)) == 0 else number(chance),
            remarks.get(x, ""),
        ]
        for x, score in scores.items()
    ]
    return Grid(["", "score", "chance", ""], "<>><", rows), costly


def mixed_clusters(table: Table, top: int) -> Grid:
    which, rows = records.most_mixed(table, top), []
    for j, cluster in zip(which, records.clusters(table, which), strict=True):
        if cluster.misplaced:
            cells = np.arange(*np.searchsorted(table.clusters.of_cell, [j, j + 1]))
            largest = cells[records.largest_first(table.counts[cells], 3)]
            labels = table.classes.labels[table.classes.of_cell[largest]].tolist()
            holds = [
                f"{name(x, 30)} {n:,}" for x, n in zip(labels, table.counts[largest], strict=True)
            ]
            if not isinstance(labels[0], str) or labels[0].lstrip("-").isdigit():  # "3 40" misreads
                holds = [part.replace(" ", ": ") for part in holds]
            holds += [f"{len(cells) - 3:,} more"] * (len(cells) > 3)
            rows.append(
                [name(cluster.label), f"{cluster.size:,}", number(cluster.purity), ", ".join(holds)]
            )
    return Grid(["Most mixed clusters", "size", "purity", "holds"], "<>><", rows)


def split_classes(table: Table, top: int) -> Grid:
    rows = [
        [
            name(x.label),
            f"{x.size:,}",
            name(x.main_cluster),
            number(x.recall),
            f"{x.spans:,}",
            f"{x.leads:,}",
        ]
        for x in records.classes(table, records.most_split(table, top))
        if x.spans > 1
    ]
    headers = [
        "Most split classes",
        "size",
        "main cluster",
        "share in it",
        "clusters spanned",
        "clusters led",
    ]
    return Grid(headers, "<><>>>", rows)


def of_comparison(
    ranking: "Comparison", everything: bool = False, top: int | None = None
) -> Content:
    best, shown = ranking.reports[ranking.best], ranking.clusterings[:top]
    extra = [x for x in dict.fromkeys([ranking.by, "ari", "ami"]) if x != "purity"]
    rows = []
    for row in shown:
        report, is_best = ranking.reports[row.name], row.name == ranking.best
        scores = [report.purity, report.chance("purity"), *(report[x] for x in extra)]
        against = (
            ["", "", "best"]
            if is_best
            else [number(row.difference), number(row.se), "tied" * bool(row.tied)]
        )
        rows.append([name(row.name), f"{row.k:,}", *map(number, scores), *against])
    headers = [
        "",
        "k",
        "purity",
        "chance",
        *(SHORT.get(x, x) for x in extra),
        "difference",
        "se",
        "",
    ]
    last = len(headers) - 1
    spare = [*range(last - 3, 4, -1), last - 1, last - 2]
    grids = [Grid(headers, "<" + ">" * (last - 1) + "<", rows, spare)]
    lines = details(ranking.reading, best.coverage, best.selection.policy)
    lines += [f"The best {len(shown):,} are shown."] * (len(shown) < len(ranking.clusterings))
    notes = ranking.notes
    if everything:
        scores_of_best, costly = score_grid(best, True)
        scores_of_best.headers[0] = name(ranking.best)
        grids, notes = [*grids, scores_of_best], notes + costly
    headline = (
        f"{counted(len(ranking.clusterings), 'clustering')} of {counted(best.n, 'item')}, "
        f"{counted(best.n_classes, 'class')} (purity's floor {number(best.floor)}), "
        f"ranked by {SHORT.get(ranking.by, ranking.by)}"
    )
    return Content(headline, lines, grids, visible(ranking.summary()), _messages(notes))


def of_sweep(curve: "Sweep") -> Content:
    n, best = len(curve.k), curve.best_k
    ks = sorted(
        {
            1,
            min(2, n),
            max(best - 1, 1),
            best,
            min(best + 1, n),
            min(2 * best, n),
            min(10 * best, n),
            n,
        }
    )
    rows = [
        [f"{k:,}", *map(number, (curve["purity"][k - 1], curve.chance_at(k), curve["ari"][k - 1], curve["v_measure"][k - 1])),
         "best" if k == best else "tied heights" * bool(curve.tied[k - 1])]
        for k in ks
    ]  # fmt: skip
    return Content(
        f"{counted(n, 'cut')} of a tree, purity's floor {number(curve.floor)}",
        details(None, curve.coverage),
        [Grid(["k", "purity", "chance", "ARI", "V-measure", ""], ">>>>><", rows)],
        f"ARI is highest at k = {best:,}. Dendrogram purity is {number(curve.dendrogram_purity)}.",
    )
