"""One self-contained HTML page for a report or a comparison."""

import io
import re
import warnings
from collections.abc import Callable
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from clusterscore.display import content
from clusterscore.display.strings import name
from clusterscore.errors import missing_extra
from clusterscore.measures.catalogue import MEASURES

try:
    import jinja2
    import matplotlib
    from markupsafe import Markup
    from matplotlib.figure import Figure
except ImportError:
    raise missing_extra("The HTML page", "plot") from None

from clusterscore.display import notebook, plots

if TYPE_CHECKING:
    from clusterscore.results.comparison import Comparison
    from clusterscore.results.report import Report

Picture = tuple[Markup, str]  # inline SVG, and its caption

TOP = 10
CAPTIONS = {
    "table": "Where each class's items went. A good clustering is a dark diagonal.",
    "clusters": "What each cluster is made of, largest class first. A pure cluster is one block.",
    "ranking": (
        "Each candidate's score. Ties are judged on differences over the same items, "
        "so intervals can overlap without a tie."
    ),
    "k": "Purity and its chance level tend to rise with k, so purity alone cannot choose k.",
}


def of_report(report: "Report") -> str:
    return _render(content.of_report(report), report, [])


def of_comparison(ranking: "Comparison") -> str:
    kinds = ["ranking"] + ["k"] * (len({row.k for row in ranking.clusterings}) > 1)
    figures = [_figure(plots.of_comparison, ranking, kind) for kind in kinds]
    lead, best = content.of_comparison(ranking, top=100), ranking.reports[ranking.best]
    return _render(lead, best, figures, name(ranking.best))


def _render(
    lead: content.Content, report: "Report", figures: list[Picture], best: str | None = None
) -> str:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    environment.filters["table"] = lambda grid: Markup(notebook.table(grid))  # it escapes each cell
    template = files("clusterscore.display").joinpath("page.html").read_text("utf-8")
    own = content.of_report(report)
    everything, costly = content.score_grid(report, True)
    return environment.from_string(template).render(
        lead=lead,
        lead_figures=figures,
        best=best,
        own=own,
        figures=[_figure(plots.of_report, report, kind) for kind in ("table", "clusters")],
        mixed=content.mixed_clusters(report.table, TOP),
        split=content.split_classes(report.table, TOP),
        coverage=report.coverage,
        everything=everything,
        costly=costly,
        measures=MEASURES.values(),
    )


def _figure(draw: Callable[[Any, str, plots.Target], Any], result: Any, kind: str) -> Picture:
    """The browser draws the text, so that it can be in any script."""
    svg = io.StringIO()
    settings: Any = {"svg.fonttype": "none", "svg.hashsalt": kind, "text.usetex": False}
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        ax = draw(result, kind, lambda size: Figure(size, layout="constrained").add_subplot())
        nothing = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        ax.figure.savefig(svg, format="svg", metadata=nothing)
    box, body = re.split(r'<svg [^>]*(viewBox="[^"]*")[^>]*>', svg.getvalue(), maxsplit=1)[1:]
    return Markup(f'<svg role="img" aria-label="{kind} plot" {box}>{body}'), CAPTIONS[kind]
