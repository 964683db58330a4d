"""The pictures. Each draws on the given axes, or on a new figure sized for what it holds."""

from importlib.util import find_spec

from clusterscore.errors import missing_extra

if not find_spec("matplotlib"):
    raise missing_extra("Plotting", "plot")

from clusterscore.display.plots.canvas import Target
from clusterscore.display.plots.choices import of_comparison, of_sweep
from clusterscore.display.plots.tables import of_report

__all__ = ["Target", "of_comparison", "of_report", "of_sweep"]
