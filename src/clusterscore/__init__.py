"""Score a clustering against known labels, and say what the score means."""

from clusterscore import metrics
from clusterscore.counting.inputs import count
from clusterscore.counting.memory import from_groups
from clusterscore.errors import InputError
from clusterscore.files.source import read
from clusterscore.measures.catalogue import MEASURES
from clusterscore.results.comparison import Comparison, compare
from clusterscore.results.misplaced import misplaced
from clusterscore.results.report import Report, evaluate
from clusterscore.results.sweep import Sweep, sweep
from clusterscore.table.core import Table

__version__ = "0.1.0"
__all__ = [
    "MEASURES",
    "Comparison",
    "InputError",
    "Report",
    "Sweep",
    "Table",
    "compare",
    "count",
    "evaluate",
    "from_groups",
    "metrics",
    "misplaced",
    "read",
    "sweep",
]
