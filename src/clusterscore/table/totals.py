"""Rows and columns of totals, which must not be scored as groups."""

import re

from clusterscore.errors import InputError, quoted
from clusterscore.table.labels import Array

TOTAL = re.compile(r"(?i)((grand )?totals?|sum|all):?")


def names_total(name: object) -> bool:
    return TOTAL.fullmatch(str(name).strip()) is not None


def may_be_label(name: object) -> bool:
    """pandas calls its totals "All", but ALL is also a leukaemia."""
    return str(name).strip().lower() == "all"


def without_totals(counts: Array, last_row: object, last_column: object, title: str) -> Array:
    """A table of counts without a last row or column that holds totals, given their names."""
    counts = _without_last_row(counts, last_row, title)
    return _without_last_row(counts.T, last_column, title).T


def _without_last_row(counts: Array, name: object, title: str) -> Array:
    if len(counts) < 2 or not names_total(name):
        return counts
    if (counts[:-1].sum(axis=0) == counts[-1]).all():
        return counts[:-1]
    if may_be_label(name):
        return counts
    raise InputError(
        f"In {title}, {quoted(name)} looks like a total, but it is not the sum of the other "
        "counts.",
        "Delete it if it is a total, or rename it if it is a group.",
    )
