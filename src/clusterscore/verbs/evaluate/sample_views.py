"""How estimates from a sample are shown."""

from clusterscore.display.figures import Figure
from clusterscore.display.views import Grid, Heading, Section, View
from clusterscore.errors import counted, number
from clusterscore.measures.catalogue import MEASURES
from clusterscore.verbs import presenting
from clusterscore.verbs.evaluate import figures, group_views, views
from clusterscore.verbs.evaluate.from_classes import ClassSampleReport


@presenting.summary.register(ClassSampleReport)
def summary(report: ClassSampleReport) -> str:
    return (
        f"From {counted(report.n_classes, 'sampled class')}, an estimated {views._pairs(report)} "
        f"(k = {report.k:,})."
    )


def _estimates(report: ClassSampleReport) -> Grid:
    rows = [[MEASURES[x].title, number(report[x]), number(report.se(x))] for x in report._measures]
    columns = [
        Heading("", align="left"),
        Heading("estimate", "Of the whole clustering's score."),
        views.SE,
    ]
    return Grid(
        columns, rows, caption="Errors cover the sampling of classes, and can be too small."
    )


@presenting.view.register(ClassSampleReport)
def view(report: ClassSampleReport, everything: bool, top: int | None) -> View:
    grids = [_estimates(report)]
    groups = report._selection.worst(
        "unmatched", views.TOP if top is None else top, group_views.SHOWN
    )
    if faulty := [group for group in groups if group_views.is_faulty(group, "unmatched")]:
        grids.append(group_views.grid("Worst matched classes", faulty, "unmatched"))
    headline = (
        f"{counted(report.n, 'item')}, {counted(report.n_classes, 'sampled class')}, k = "
        f"{counted(report.k, 'cluster')}"
    )
    details = views.what_was_read(report.origin) + views.rules_applied(report)
    return View(headline, details, grids, report.summary(), [note.message for note in report.notes])


@presenting.figure.register(ClassSampleReport)
def figure(report: ClassSampleReport, kind: str, top: int | None, order: str = "match") -> Figure:
    title = f"The labelled rows of {counted(report.n_classes, 'sampled class')}"
    picture = figures.heat_map if kind == "table" else figures.make_up
    return picture(report._selection.scored, title, top, order)


@presenting.sections.register(ClassSampleReport)
def sections(report: ClassSampleReport, top: int | None) -> list[Section]:
    return [
        Section("Scores", grid=_estimates(report)),
        Section("Pictures", figures=[figure(report, kind, top) for kind in ("table", "clusters")]),
        views._every_group(report, "Classes", "unmatched", "lowest F1"),
    ]
