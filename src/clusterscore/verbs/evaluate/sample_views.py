"""How estimates from a sample are shown."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from clusterscore.display.figures import Figure, HeatMap
from clusterscore.display.strings import percent
from clusterscore.display.views import Grid, Heading, Section, View
from clusterscore.errors import counted, number
from clusterscore.measures.catalogue import MEASURES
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
        rows.append([MEASURES[name].title, number(report[name]), *chance, views.limits(interval)])
    covers = next(interval.covers for interval in intervals.values() if interval)
    columns = [Heading("", align="left"), heading, *([views.CHANCE] if has_chance else [])]
    return Grid([*columns, replace(views.INTERVAL, meaning=covers)], rows)


def _view(report: Report, headline: str, grids: list[Grid]) -> View:
    details = views.what_was_read(report.origin) + views.rules_applied(report)
    return View(headline, details, grids, report.summary(), [note.message for note in report.notes])


def _worst(report: Report, title: str, fault: Fault, top: int | None) -> list[Grid]:
    return group_views.worst(report, title, fault, views.TOP if top is None else top)


@presenting.figure.register(ClassSampleReport)
@presenting.figure.register(ClusterSampleReport)
def figure(report: Report, kind: str, top: int | None, order: str = "match") -> Figure:
    picture = figures.heat_map if kind == "table" else figures.make_up
    return picture(
        report._selection.scored, f"The {counted(report.n, 'labelled row')} only", top, order
    )


@presenting.summary.register(ClassSampleReport)
def class_summary(report: ClassSampleReport) -> str:
    return (
        f"An estimated {percent(report.pair_precision)} of the pairs that share a cluster are "
        f"true matches ({views.in_percent(report.interval('pair_precision'))}), and "
        f"{percent(report.pair_recall)} of the true matches share a cluster "
        f"({views.in_percent(report.interval('pair_recall'))}). "
        "These are estimates for the whole clustering, with 95% confidence intervals, from a "
        f"sample of {counted(report.n_classes, 'class')}."
    )


@presenting.view.register(ClassSampleReport)
def class_view(report: ClassSampleReport, everything: bool, top: int | None) -> View:
    headline = (
        f"{counted(report.n, 'labelled item')} in {counted(report.n_classes, 'sampled class')}, k "
        f"= {counted(report.k, 'cluster')}"
    )
    return _view(
        report,
        headline,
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


@presenting.summary.register(ClusterSampleReport)
def cluster_summary(report: ClusterSampleReport) -> str:
    sample = report._sample
    sentences = [
        f"Purity at k = {report.k:,} is between "
        f"{views.limits(report.interval('purity')).replace(' to ', ' and ')}, with 95% confidence.",
        f"The estimate from {counted(report.n, 'labelled row')} is {number(report.purity)}, and "
        "such estimates tend to be a little high.",
        f"Random clusters would give an estimate of {number(report.chance('purity'))}, and one "
        f"big cluster {number(report.floor)} (the floor).",
    ]
    if sample.singletons >= 0.01:
        sentences.append(
            f"{percent(sample.singletons)} of the rows are alone in their cluster, and count as "
            "pure."
        )
    if sample.unseen >= 0.01:
        sentences.append(
            f"The interval is wider because {percent(sample.unseen)} of the rows are in clusters "
            "of a size that has no labelled row."
        )
    if not sample.pairs:
        sentences.append("This sample cannot show whether classes are split across clusters.")
    return " ".join(sentences)


def _of_clusters(report: ClusterSampleReport, everything: bool) -> Grid:
    usual = ("purity", "ari", "pair_precision", "pair_recall")
    return estimates(report, [name for name in report._measures if everything or name in usual])


@presenting.view.register(ClusterSampleReport)
def cluster_view(report: ClusterSampleReport, everything: bool, top: int | None) -> View:
    headline = (
        f"{counted(report._sample.every.weight, 'item')}, of which {report.n:,} are labelled, k = "
        f"{counted(report.k, 'cluster')}"
    )
    return _view(
        report,
        headline,
        [
            _of_clusters(report, everything),
            *_worst(report, "Most mixed labelled rows", "mixed", top),
        ],
    )


@presenting.sections.register(ClusterSampleReport)
def cluster_sections(report: ClusterSampleReport, top: int | None) -> list[Section]:
    return [
        Section("Estimates", grid=_of_clusters(report, True)),
        Section("Pictures", figures=[figure(report, kind, top) for kind in ("table", "clusters")]),
        views.every_group(report, "Labelled rows of each cluster", "mixed", "most misplaced items"),
    ]


@presenting.summary.register(JudgedReport)
def judged_summary(report: JudgedReport) -> str:
    x = report._pairs
    sentences = []
    if dropped := report.coverage.dropped:
        sentences.append(
            f"Dropped {counted(dropped, 'judged pair')} in which an id has no cluster."
        )
    if x.in_cluster:
        sentences.append(
            f"Of the judged pairs that share a cluster, {x.in_both:,} of {x.in_cluster:,} are "
            f"true matches (precision {number(report.pair_precision)})."
        )
    else:
        sentences.append("None of the judged pairs shares a cluster.")
    if x.in_class:
        sentences.append(
            f"Of the judged pairs that match, {x.in_both:,} of {x.in_class:,} share a cluster "
            f"(recall {number(report.pair_recall)})."
        )
    else:
        sentences.append("No pair was judged to match.")
    return " ".join(
        [
            *sentences,
            "The scores of all pairs may differ, unless the judged ones were chosen at random.",
        ]
    )


def _of_judged(report: JudgedReport) -> Grid:
    return estimates(
        report,
        report._measures,
        Heading("of the judged pairs", "Pairs that were not judged count for nothing."),
    )


@presenting.view.register(JudgedReport)
def judged_view(report: JudgedReport, everything: bool, top: int | None) -> View:
    headline = f"{counted(report.n, 'judged pair')}, k = {counted(report.k, 'cluster')}"
    return _view(report, headline, [_of_judged(report)])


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
