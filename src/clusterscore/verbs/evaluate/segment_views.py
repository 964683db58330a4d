"""How a report's segments are shown."""

from clusterscore.display.views import Grid, Heading
from clusterscore.errors import counted, number
from clusterscore.measures.catalogue import MEASURES
from clusterscore.verbs.evaluate.report import Report

SCORES = ["purity", "pair_precision", "pair_recall", "bcubed_precision", "bcubed_recall"]


def grid(report: Report, top: int | None) -> Grid:
    """The worst segments, below the whole clustering's scores."""
    shown = report.segments[:top]
    rows = [["(all items)", f"{report.n:,}", *(number(report[name]) for name in SCORES)]]
    for segment in shown:
        label = "(missing)" if segment.label is None else str(segment.label)
        rows.append([label, f"{segment.n:,}", *(number(getattr(segment, name)) for name in SCORES)])
    columns = [
        Heading("Worst segments", align="left"),
        Heading("items", "How many scored items the segment has."),
        *(
            Heading(MEASURES[x].title, MEASURES[x].meaning, spare=x.startswith("bcubed"))
            for x in SCORES
        ),
    ]
    hidden = len(report.segments) - len(shown)
    caption = "The clusters stay whole, so a wrong merge across two segments counts against both."
    return Grid(
        columns,
        rows,
        caption=f"{counted(hidden, 'better segment')} not shown. {caption}" if hidden else caption,
    )
