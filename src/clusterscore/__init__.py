"""Score a clustering against known labels, and say what the score means."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from clusterscore import metrics
    from clusterscore.errors import InputError
    from clusterscore.files.file import File, read
    from clusterscore.inputs.sources.containers import from_groups
    from clusterscore.inputs.sources.judged import Judged
    from clusterscore.inputs.sources.links import Links
    from clusterscore.inputs.sources.pairs import judged, links
    from clusterscore.measures.catalogue import MEASURES
    from clusterscore.measures.overlapping import OVERLAP_MEASURES
    from clusterscore.table.counted import Table
    from clusterscore.verbs.benchmark.function import benchmark
    from clusterscore.verbs.benchmark.study import Study
    from clusterscore.verbs.compare.comparison import Comparison
    from clusterscore.verbs.compare.function import compare
    from clusterscore.verbs.count import count
    from clusterscore.verbs.diff.change import Change
    from clusterscore.verbs.diff.function import diff
    from clusterscore.verbs.evaluate.function import evaluate
    from clusterscore.verbs.evaluate.report import Report
    from clusterscore.verbs.labelling import to_label
    from clusterscore.verbs.listing import misplaced, moved
    from clusterscore.verbs.overlap.covers import Covers
    from clusterscore.verbs.overlap.function import overlap
    from clusterscore.verbs.sweep.curve import Sweep
    from clusterscore.verbs.sweep.function import sweep

__version__ = "0.3.0"
__all__ = [
    "MEASURES",
    "OVERLAP_MEASURES",
    "Change",
    "Comparison",
    "Covers",
    "File",
    "InputError",
    "Judged",
    "Links",
    "Report",
    "Study",
    "Sweep",
    "Table",
    "benchmark",
    "compare",
    "count",
    "diff",
    "evaluate",
    "from_groups",
    "judged",
    "links",
    "metrics",
    "misplaced",
    "moved",
    "overlap",
    "read",
    "sweep",
    "to_label",
]

# Names load on first use, so that the command starts at once and imports only its own verb.
_HOMES = {
    "errors": ["InputError"],
    "files.file": ["File", "read"],
    "inputs.sources.containers": ["from_groups"],
    "verbs.count": ["count"],
    "inputs.sources.links": ["Links"],
    "inputs.sources.pairs": ["judged", "links"],
    "inputs.sources.judged": ["Judged"],
    "measures.catalogue": ["MEASURES"],
    "measures.overlapping": ["OVERLAP_MEASURES"],
    "verbs.diff.change": ["Change"],
    "verbs.diff.function": ["diff"],
    "verbs.compare.comparison": ["Comparison"],
    "verbs.compare.function": ["compare"],
    "verbs.overlap.covers": ["Covers"],
    "verbs.overlap.function": ["overlap"],
    "verbs.labelling": ["to_label"],
    "verbs.listing": ["misplaced", "moved"],
    "verbs.evaluate.report": ["Report"],
    "verbs.evaluate.function": ["evaluate"],
    "verbs.benchmark.study": ["Study"],
    "verbs.benchmark.function": ["benchmark"],
    "verbs.sweep.curve": ["Sweep"],
    "verbs.sweep.function": ["sweep"],
    "table.counted": ["Table"],
}

if not TYPE_CHECKING:  # so that a misspelt name is still a type error

    def __getattr__(name):
        if name == "metrics":
            return import_module("clusterscore.metrics")
        for home, names in _HOMES.items():
            if name in names:
                globals()[name] = getattr(import_module(f"clusterscore.{home}"), name)
                return globals()[name]
        raise AttributeError(f"module 'clusterscore' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
