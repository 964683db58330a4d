"""Score a clustering against known labels, and say what the score means."""

from clusterscore import metrics
from clusterscore.errors import InputError
from clusterscore.files.file import read
from clusterscore.inputs.dataset import count
from clusterscore.inputs.memory import from_groups
from clusterscore.measures.catalogue import MEASURES
from clusterscore.results.comparison import Comparison, compare
from clusterscore.results.misplaced import misplaced
from clusterscore.results.report import Report, evaluate
from clusterscore.results.sweep import Sweep, sweep
from clusterscore.table.counted import Table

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
