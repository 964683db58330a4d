"""Lists of clusters and of classes, with what each one holds."""

from collections.abc import Sequence

from clusterscore.display.strings import amount, name, shortened
from clusterscore.display.views import Grid, Heading
from clusterscore.errors import number
from clusterscore.table.worst import Fault, Holding
from clusterscore.verbs import counted_parts
from clusterscore.verbs.evaluate.report import Report

SIZE = Heading("size", "How many items it has, or their total size if the weights are sizes.")
OF_CLUSTERS = [
    SIZE,
    Heading("purity", "The share of the cluster that belongs to its most common class."),
    Heading("holds", "How many of its items are of each class.", "left"),
]
OF_CLASSES = [
    SIZE,
    Heading("best cluster", "The cluster that matches this class best, by F1.", spare=True),
    Heading("recall", "The share of the class that is in its best cluster."),
    Heading("precision", "The share of its best cluster that belongs to this class.", spare=True),
    Heading("F1", "The harmonic mean of that recall and precision. It is 1 for an exact match."),
    Heading("where its items are", "How many of its items are in each cluster.", "left"),
]


def worst(report: Report, title: str, fault: Fault, top: int) -> list[Grid]:
    """The worst groups, if any is wrong."""
    groups = report._selection.worst(fault, top, counted_parts.SHOWN)
    faulty = [
        x
        for x in groups
        if x.spans > 1 or (fault == "unmatched" and x.parts[0].amount < x.parts[0].size)
    ]
    return [grid(title, faulty, fault)] if faulty else []


def grid(title: str, groups: Sequence[Holding], fault: Fault, on_page: bool = False) -> Grid:
    first = Heading(title, align="left")
    if fault == "mixed":
        rows = [[amount(x.size), number(x.parts[0].amount / x.size)] for x in groups]
        return counted_parts.grid(
            [first, *OF_CLUSTERS], rows, groups, counted_parts.OF_CLASSES, on_page
        )
    matches = [group.match for group in groups if group.match]
    names = shortened([name(match.label) for match in matches], 80 if on_page else 14)
    rows = []
    for group, match, label in zip(groups, matches, names, strict=True):
        shares = (
            match.amount / size for size in (group.size, match.size, (group.size + match.size) / 2)
        )
        rows.append([amount(group.size), label, *map(number, shares)])
    return counted_parts.grid(
        [first, *OF_CLASSES], rows, groups, counted_parts.IN_CLUSTERS, on_page
    )
