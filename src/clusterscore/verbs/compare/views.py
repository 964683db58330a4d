"""How a comparison is shown: its ranking, its pictures, its page and its table for a paper."""

import math
from dataclasses import replace

import numpy as np

from clusterscore.display import paper
from clusterscore.display.figures import BLUE, GREY, RED, Curves, Dot, Dots, Figure, Series
from clusterscore.display.views import Grid, Heading, Section, View
from clusterscore.errors import number
from clusterscore.measures import majority
from clusterscore.measures.catalogue import MEASURES
from clusterscore.table.labels import Array
from clusterscore.verbs import presenting, sheets
from clusterscore.verbs.compare import sentences
from clusterscore.verbs.compare.comparison import Comparison
from clusterscore.verbs.compare.ranking import level_for
from clusterscore.verbs.details import what_was_read
from clusterscore.verbs.diff import views as change_views
from clusterscore.verbs.evaluate import views as report_views
from clusterscore.verbs.evaluate.complete import CompleteReport
from clusterscore.verbs.evaluate.report import Report
from clusterscore.verbs.evaluate.sentences import rules_applied
from clusterscore.verbs.evaluate.views import PURITY, K, heading_of

PRINTED = 25  # clusterings
PLOTTED = 30
LISTED = 2_000
DIFFERENCE = Heading("difference", "Its score minus the best one.", spare=True)
SE = Heading("std. error", "The standard error of that difference.", spare=True)


def _grid(ranking: Comparison, top: int | None) -> Grid:
    best = ranking.reports[ranking.best]
    shown = ranking.clusterings[:top]
    has_purity = isinstance(best, CompleteReport)
    usual = (
        ["ari", "ami"]
        if has_purity and not best._selection.summary.has_tiny_classes
        else ["pair_precision", "pair_recall"]
    )
    names = [x for x in dict.fromkeys([ranking.by, *ranking.show, *usual]) if x != "purity"]
    majority.find_chances_together(
        [ranking.reports[row.name]._selection.summary for row in shown if has_purity]
    )
    places = 4 if any(row.se and row.se < 0.003 for row in shown) else 3
    rows: list[list[str]] = []
    for row in shown:
        report = ranking.reports[row.name]
        scores = [report.purity, report.chance("purity")] if has_purity else []
        scores += [report[name] for name in names]
        against = [number(row.difference, places), number(row.se, places)]
        rows.append(
            [row.name, f"{row.k:,}", *map(number, scores), *(against if rows else ["", ""])]
        )
    measures = [heading_of(x, spare=x not in (ranking.by, *ranking.show)) for x in names]
    columns = [
        Heading("clustering", align="left"),
        K,
        *(PURITY if has_purity else []),
        *measures,
        DIFFERENCE,
        SE,
    ]
    captions = [f"The floor of purity is {number(best.floor)}."] if has_purity else []
    if hidden := len(ranking.clusterings) - len(shown):
        captions.append(f"The best {len(shown):,} are shown, and {hidden:,} are left out.")
    return Grid(columns, rows, ranking._verdicts[:top], caption=" ".join(captions))


@presenting.view.register(Comparison)
def view(ranking: Comparison, everything: bool, top: int | None) -> View:
    best = ranking.reports[ranking.best]
    grids = [_grid(ranking, top if top is not None or everything else PRINTED)]
    notes = ranking.notes
    if everything and isinstance(best, CompleteReport):
        scores_of_best, costly = report_views.score_grid(best, True, ranking.best)
        grids.append(scores_of_best)
        notes = notes + costly
    details = what_was_read(best.origin) + rules_applied(best)
    return View(
        sentences.headline(ranking),
        details,
        grids,
        ranking.summary(),
        [note.message for note in notes],
    )


def dots(ranking: Comparison, top: int | None) -> Dots:
    rows = []
    for row, mark in zip(ranking.clusterings[: top or PLOTTED], ranking._verdicts, strict=False):
        interval = None if row.se is None else ranking.reports[row.name].interval(ranking.by)
        ends = (interval.low, interval.high) if interval else None
        rows.append(Dot(f"{row.name} (k = {row.k:,})", row.score, mark, ends))
    title = "The ranking"
    if hidden := len(ranking.clusterings) - len(rows):
        title += f" ({hidden:,} more not shown)"
    axis = MEASURES[ranking.by].title
    if any(row.interval for row in rows):
        axis += ", with 95% confidence intervals"
    description = (
        "Each clustering's score. The test compares two clusterings on the same items, so a "
        "difference can be significant even where their intervals overlap."
    )
    return Dots(title, description, axis, rows)


def purity_curves(
    k: Array, purity: Array, chance: tuple[Array, Array], ari: Array, floor: float, best: int
) -> Curves:
    series = [
        Series("Purity", k, purity, BLUE),
        Series("Purity by chance", *chance, BLUE, "dashed"),
        Series("ARI (0 by chance)", k, ari, RED),
        Series("Purity's floor", k[[0, -1]], np.full(2, floor), GREY, "dotted"),
    ]
    description = (
        "Purity and its chance level tend to rise with k, so purity alone cannot choose k."
    )
    axis = f"k, the number of clusters (the best has {best:,})"
    return Curves("Purity and ARI against k", description, axis, series, best)


def against_k(ranking: Comparison) -> Curves:
    reports = ranking.reports.values()
    best = ranking.reports[ranking.best]
    k, purity, chance, ari = np.array(
        sorted((x.k, x.purity, x.chance("purity"), x.ari) for x in reports)
    ).T
    return replace(purity_curves(k, purity, (k, chance), ari, best.floor, best.k), as_points=True)


@presenting.sections.register(Comparison)
def sections(ranking: Comparison, top: int | None) -> list[Section]:
    best = ranking.reports[ranking.best]
    figures: list[Figure] = [dots(ranking, top)]
    if len({row.k for row in ranking.clusterings}) > 1 and isinstance(best, CompleteReport):
        figures.append(against_k(ranking))
    found = [Section("Ranking", grid=_grid(ranking, LISTED), figures=figures)]
    for name, change in ranking._changes().items():
        text = (
            f"Here {ranking.best} is the old clustering and {name} is the new one. "
            f"{change.summary()}"
        )
        found.append(
            Section(f"How {name} differs", [text], change_views.clusters(change, False, 100, True))
        )
        found.append(
            Section(f"The clusters of {name}", grid=change_views.clusters(change, True, 100, True))
        )
    if len(ranking.clusterings) > 1 and not ranking._against_best:
        text = (
            "These clusterings are too large to be set side by side here. To see how one differs "
            f"from {ranking.best}, use diff."
        )
        found.append(Section("How the others differ", [text]))
    own = presenting.sections(best, top)
    own[0] = replace(own[0], title=f"The best: {ranking.best}", text=[best.summary(), *own[0].text])
    return found + own


@presenting.sheet.register(Comparison)
def sheet(ranking: Comparison, names: list[str], wide: bool, style: paper.Style) -> paper.Sheet:
    reports = ranking.reports.values()
    names = ["k", *(name for name in names if name != "k")]
    has_equal_k = len({report.k for report in reports}) == 1
    columns = []
    for name in names:
        values = [_value(report, name) for report in reports]
        column = sheets.column_of(
            name, values, style, sheets.places_for(name, ranking.by, wide, has_equal_k), len(values)
        )
        if name == ranking.by:
            column = [
                replace(x, verdict=verdict)
                for x, verdict in zip(column, ranking._verdicts, strict=True)
            ]
        columns.append(column)
    blocks = [paper.Block("", list(zip(*columns, strict=True)))]
    caption = sheets.caption(
        blocks,
        style,
        f"in {MEASURES[ranking.by].in_prose} (allowing for sampling, but not for seeds)",
        level_for(ranking.reports[ranking.best]),
    )
    return paper.Sheet(
        "Clustering", [*map(sheets.title_of, names)], list(ranking.reports), blocks, caption, style
    )


def _value(report: Report, name: str) -> float:
    if name == "chance":
        return report.chance() or math.nan
    return report.k if name == "k" else report[name]


@presenting.figure.register(Comparison)
def figure(result: Comparison, kind: str, top: int | None) -> Figure:
    return against_k(result) if kind == "k" else dots(result, top)
