"""What a result says, as plain strings that the terminal, the notebook and the page share."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from clusterscore.display.strings import name, number, visible
from clusterscore.errors import counted
from clusterscore.measures.catalogue import MEASURES
from clusterscore.results import records
from clusterscore.results.notes import Note
from clusterscore.table.counted import Table
from clusterscore.table.rules import Coverage

if TYPE_CHECKING:
    from clusterscore.results.comparison import Comparison
    from clusterscore.results.report import Report
    from clusterscore.results.sweep import Sweep

MAIN = ["purity", "inverse_purity", "homogeneity", "completeness", "v_measure"]
MAIN += ["rand", "ari", "ami"]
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
    items, classes = counted(report.n, "item"), counted(report.n_classes, "class")
    return Content(
        f"{items}, {classes}, k = {counted(report.k, 'cluster')}",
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
        parts = {"scored": rows.scored, "with no truth label": rows.no_truth}
        parts["dropped as unassigned"] = rows.dropped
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
    rows = []
    for x, score in scores.items():
        chance = ZERO if report.chance(x) == 0 else number(report.chance(x))
        rows.append([MEASURES[x].title, number(score), chance, remarks.get(x, "")])
    return Grid(["", "score", "chance", ""], "<>><", rows), costly


def mixed_clusters(table: Table, top: int) -> Grid:
    which, rows = records.most_mixed(table, top), []
    held = [records.largest_classes(table, j, 3) for j in which.tolist()]
    ends_in_number = any(re.search(r"\d\W?$", str(label)) for some in held for label, _ in some)
    colon = ":" if ends_in_number else ""  # "CD8 40" misreads
    for cluster, largest in zip(records.clusters(table, which), held, strict=True):
        if cluster.misplaced:
            holds = [f"{name(label, 30)}{colon} {count:,}" for label, count in largest]
            if rest := cluster.size - sum(count for _, count in largest):
                holds.append(f"others{colon} {rest:,}")
            facts = f"{cluster.size:,}", number(cluster.purity), ", ".join(holds)
            rows.append([name(cluster.label), *facts])
    return Grid(["Most mixed clusters", "size", "purity", "holds"], "<>><", rows)


def split_classes(table: Table, top: int) -> Grid:
    rows = []
    for x in records.classes(table, records.most_split(table, top)):
        if x.spans > 1:
            spread = number(x.recall), f"{x.spans:,}", f"{x.leads:,}"
            rows.append([name(x.label), f"{x.size:,}", name(x.main_cluster), *spread])
    spread = "share in it", "clusters spanned", "clusters led"
    return Grid(["Most split classes", "size", "main cluster", *spread], "<><>>>", rows)


def _ranking_grid(ranking: "Comparison", top: int | None) -> Grid:
    shown, rows = ranking.clusterings[:top], []
    extra = [x for x in dict.fromkeys([ranking.by, "ari", "ami"]) if x != "purity"]
    places = 4 if any(row.se and row.se < 0.003 for row in shown) else 3  # so that ties can be seen
    for row in shown:
        report = ranking.reports[row.name]
        scores = [report.purity, report.chance("purity"), *(report[x] for x in extra)]
        against = number(row.difference, places), number(row.se, places), "tied" * bool(row.tied)
        if row.name == ranking.best:
            against = "", "", "best"
        rows.append([name(row.name), f"{row.k:,}", *map(number, scores), *against])
    titles = [SHORT.get(x, x) for x in extra]
    headers = ["", "k", "purity", "chance", *titles, "difference", "se", ""]
    last = len(headers) - 1
    spare = [*range(last - 3, 4, -1), last - 1, last - 2]
    return Grid(headers, "<" + ">" * (last - 1) + "<", rows, spare)


def of_comparison(
    ranking: "Comparison", everything: bool = False, top: int | None = None
) -> Content:
    best, m = ranking.reports[ranking.best], len(ranking.clusterings)
    grids, notes = [_ranking_grid(ranking, top)], ranking.notes
    lines = details(ranking.reading, best.coverage, best.selection.policy)
    if top is not None and top < m:
        lines.append(f"The best {top:,} are shown.")
    if everything:
        scores_of_best, costly = score_grid(best, True)
        scores_of_best.headers[0] = name(ranking.best)
        grids, notes = [*grids, scores_of_best], notes + costly
    headline = (
        f"{counted(m, 'clustering')} of {counted(best.n, 'item')}, "
        f"{counted(best.n_classes, 'class')} (purity's floor {number(best.floor)}), "
        f"ranked by {SHORT.get(ranking.by, ranking.by)}"
    )
    return Content(headline, lines, grids, visible(ranking.summary()), _messages(notes))


def of_sweep(curve: "Sweep") -> Content:
    n, best, rows = len(curve.k), curve.best_k, []
    telling = 1, 2, best - 1, best, best + 1, 2 * best, 10 * best, n
    for k in sorted({k for k in telling if 1 <= k <= n}):
        purity, ari, v = (curve[x][k - 1] for x in ("purity", "ari", "v_measure"))
        remark = "best" if k == best else "tied heights" * bool(curve.tied[k - 1])
        rows.append([f"{k:,}", *map(number, (purity, curve.chance_at(k), ari, v)), remark])
    return Content(
        f"{counted(n, 'cut')} of a tree, purity's floor {number(curve.floor)}",
        details(None, curve.coverage),
        [Grid(["k", "purity", "chance", "ARI", "V-measure", ""], ">>>>><", rows)],
        f"ARI is highest at k = {best:,}. Dendrogram purity is {number(curve.dendrogram_purity)}.",
        _messages(curve.notes),
    )
