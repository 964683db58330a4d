"""Measures that credit a cluster only if it is identical to a class."""

from clusterscore.table.labels import Mask
from clusterscore.table.summary import Summary, Value


def _is_exact(table: Summary) -> Mask:
    """Which cells are a whole cluster and a whole class."""
    a, b = table.details.margins
    is_exact: Mask = (table.cells.sizes == a) & (table.cells.sizes == b)
    return is_exact


def precision(table: Summary) -> Value:
    return table.cells.total(_is_exact(table)) / table.clusters.count


def recall(table: Summary) -> Value:
    return table.cells.total(_is_exact(table)) / table.classes.count


def f1(table: Summary) -> Value:
    return 2 * table.cells.total(_is_exact(table)) / (table.clusters.count + table.classes.count)


def accuracy(table: Summary) -> Value:
    return table.mean(_is_exact(table).astype(float))
