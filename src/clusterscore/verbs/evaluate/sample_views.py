"""How estimates from a sample are shown."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from clusterscore.display.figures import Figure, HeatMap
from clusterscore.display.views import Grid, Heading, Section, View
from clusterscore.errors import counted, number
from clusterscore.measures.catalogue import MEASURES
from clusterscore.stats.interval import limits
from clusterscore.table.worst import Fault
from clusterscore.verbs import presenting
from clusterscore.verbs.evaluate import figures, group_views, views
from clusterscore.verbs.evaluate.from_classes import ClassSampleReport
from clusterscore.verbs.evaluate.from_pairs import JudgedReport
from clusterscore.verbs.evaluate.report import Report
from clusterscore.verbs.evaluate.within_clusters import ClusterSampleReport

ESTIMATE = Heading("estimate", "The estimated score of the whole clustering.")


def estimates(report: Report, names: Iterable[str], heading: Heading = ESTIMATE) -> Grid:
    """Scores with their intervals, and with their chance levels if any has one."""
    intervals = {name: report.interval(name) for name in names}
    has_chance = any(report.chance(name) is not None for name in intervals)
    rows = []
    for name, interval in intervals.items():
        chance = [views.chance_cell(report.chance(name))] if has_chance else []
        rows.append([MEASURES[name].title, number(report[name]), *chance, limits(interval)])
    covers = next(interval.covers for interval in intervals.values() if interval)
    columns = [Heading("measure", align="left"), heading, *([views.CHANCE] if has_chance else [])]
    return Grid([*columns, replace(views.INTERVAL, meaning=covers)], rows)


def _worst(report: Report, title: str, fault: Fault, top: int | None) -> list[Grid]:
    return group_views.worst(report, title, fault, views.TOP if top is None else top)


@presenting.figure.register(ClassSampleReport)
@presenting.figure.register(ClusterSampleReport)
def figure(report: Report, kind: str, top: int | None, order: str = "match") -> Figure:
    picture = figures.heat_map if kind == "table" else figures.make_up
    return picture(
        report._selection.scored, f"The {counted(report.n, 'labelled row')} only", top, order
    )


@presenting.view.register(ClassSampleReport)
def class_view(report: ClassSampleReport, everything: bool, top: int | None) -> View:
    return views.view_of(
        report,
        [
            estimates(report, report._measures),
            *_worst(report, "Worst matched classes", "unmatched", top),
        ],
    )


@presenting.sections.register(ClassSampleReport)
def class_sections(report: ClassSampleReport, top: int | None) -> list[Section]:
    return [
        Section("Estimates", grid=estimates(report, report._measures)),
        Section("Pictures", figures=[figure(report, kind, top) for kind in ("table", "clusters")]),
        views.every_group(report, "Classes", "unmatched", "lowest F1"),
    ]


def _of_clusters(report: ClusterSampleReport, everything: bool) -> Grid:
    usual = ("purity", "ari", "pair_precision", "pair_recall")
    return estimates(report, [name for name in report._measures if everything or name in usual])


@presenting.view.register(ClusterSampleReport)
def cluster_view(report: ClusterSampleReport, everything: bool, top: int | None) -> View:
    return views.view_of(
        report,
        [
            _of_clusters(report, everything),
            *_worst(report, "Mixed clusters (labelled rows)", "mixed", top),
        ],
    )


@presenting.sections.register(ClusterSampleReport)
def cluster_sections(report: ClusterSampleReport, top: int | None) -> list[Section]:
    return [
        Section("Estimates", grid=_of_clusters(report, True)),
        Section("Pictures", figures=[figure(report, kind, top) for kind in ("table", "clusters")]),
        views.every_group(report, "Labelled rows of each cluster", "mixed", "most misplaced items"),
    ]


def _of_judged(report: JudgedReport) -> Grid:
    return estimates(
        report,
        report._measures,
        Heading("of the judged pairs", "Pairs that were not judged count for nothing."),
    )


@presenting.view.register(JudgedReport)
def judged_view(report: JudgedReport, everything: bool, top: int | None) -> View:
    return views.view_of(report, [_of_judged(report)])


@presenting.figure.register(JudgedReport)
def judged_figure(report: JudgedReport, kind: str, top: int | None, order: str = "match") -> Figure:
    hit, wrong, missed, apart = report._outcomes.values()
    description = (
        "How many judged pairs are in the same cluster or in different ones, by their judgement."
    )
    rows = ["judged to match", "judged not to match"]
    return HeatMap(
        "The judged pairs",
        description,
        rows,
        ["together", "apart"],
        np.array([[hit, missed], [wrong, apart]]),
        (2, 2),
        ("Judgement", "Clustering"),
    )


@presenting.sections.register(JudgedReport)
def judged_sections(report: JudgedReport, top: int | None) -> list[Section]:
    return [
        Section("Scores", grid=_of_judged(report), figures=[judged_figure(report, "table", top)])
    ]
