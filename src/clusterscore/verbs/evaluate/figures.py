"""Pictures of one table: the groups that matter, with the rest folded."""

from dataclasses import dataclass

import numpy as np

from clusterscore.display.figures import COLOURS, FAINT, GREY, PALE, BarPart, Bars, HeatMap
from clusterscore.display.strings import amount, name
from clusterscore.errors import InputError, counted
from clusterscore.table import worst
from clusterscore.table.labels import Array, Ints
from clusterscore.table.scored import Scored
from clusterscore.table.worst import largest_first

USUAL = 20  # groups along an axis
MOST = 200


@dataclass(frozen=True)
class Excerpt:
    """`amounts` has a row for each class and a column for each cluster, and one more of each for
    all the others.
    """

    classes: Ints
    clusters: Ints
    amounts: Array


def excerpt(table: Scored, top: int | None, order: str, most_classes: int | None = None) -> Excerpt:
    """The largest and the most mixed clusters, the classes that lead them, then large ones."""
    if order not in ("match", "labels"):
        raise InputError(f"A plot's order is 'match' or 'labels', not {order!r}.")
    if top is not None and not 1 <= top <= MOST:
        raise InputError(f"A picture shows from 1 to {MOST} groups, not {top}.")
    shows_faults = most_classes is None  # the bars name their own parts
    most_clusters = top or _usual(len(table.clusters))
    most_classes = most_classes or top or _usual(len(table.classes))
    largest = largest_first(table.clusters.sizes, most_clusters)
    mixed = worst.order(table, "mixed", most_clusters // 2)
    mixed = mixed[table.majorities[mixed] < table.clusters.sizes[mixed]]
    clusters = np.sort(_first_distinct(mixed, largest, most_clusters))
    clusters = clusters[largest_first(table.clusters.sizes[clusters])]
    clusters = clusters[table.cluster_copies[clusters] == 1]
    leaders = table.classes.of_cell[table.majority_cells[clusters]]
    classes = _first_distinct(
        leaders, largest_first(table.classes.sizes, most_classes), most_classes
    )
    if shows_faults and len(classes) < len(table.classes):
        # A merge shows only if its second class has a row too.
        mixed_in = _two_largest_classes(table, mixed[: max(most_classes // 3, 1)])
        classes = _first_distinct(mixed_in, classes, most_classes)
        clusters = clusters[np.isin(leaders, classes)]
        leaders = leaders[np.isin(leaders, classes)]
    if order == "labels":
        classes = np.sort(classes)
        clusters = np.sort(clusters)
    row = _places(classes, len(table.classes))
    if order == "match":  # so that a good clustering is a diagonal
        clusters = clusters[np.argsort(row[leaders], kind="stable")]
    column = _places(clusters, len(table.clusters))
    amounts = np.zeros((len(classes) + 1, len(clusters) + 1), table.amounts.dtype)
    cells = row[table.classes.of_cell], column[table.clusters.of_cell]
    np.add.at(amounts, cells, table.amounts * table.cell_copies)
    return Excerpt(classes, clusters, amounts)


def _two_largest_classes(table: Scored, clusters: Ints) -> Ints:
    found: list[int] = []
    for cluster in clusters.tolist():
        start, end = np.searchsorted(table.clusters.of_cell, [cluster, cluster + 1])
        found += table.classes.of_cell[start + largest_first(table.amounts[start:end], 2)].tolist()
    return np.array(found, np.int64)


def _usual(groups: int) -> int:
    """Folding away only a few groups would save no room."""
    return groups if groups <= USUAL + 2 else USUAL


def _first_distinct(first: Ints, then: Ints, most: int) -> Ints:
    return np.array(list(dict.fromkeys([*first.tolist(), *then.tolist()]))[:most], np.int64)


def _places(chosen: Ints, groups: int) -> Ints:
    places = np.full(groups, len(chosen))
    places[chosen] = np.arange(len(chosen))
    return places


def _names(labels: Array, shown: Ints, groups: int) -> list[str]:
    names = [name(label) for label in labels[shown].tolist()]
    return [*names, counted(groups - len(shown), "other")] if groups > len(shown) else names


def heat_map(table: Scored, title: str, top: int | None, order: str) -> HeatMap:
    part = excerpt(table, top, order)
    down = _names(table.classes.labels, part.classes, len(table.classes))
    across = _names(table.clusters.labels, part.clusters, int(table.cluster_copies.sum()))
    description = (
        "How much of each class (a row) is in each cluster (a column). Darker means more. A "
        "column with several dark entries is a mixed cluster, and a row with several is a split "
        "class."
    )
    amounts = part.amounts[: len(down), : len(across)]
    return HeatMap(
        title, description, down, across, amounts, (len(part.classes), len(part.clusters))
    )


def make_up(table: Scored, title: str, top: int | None, order: str) -> Bars:
    part = excerpt(table, top, order, len(COLOURS))
    colour_of = dict(zip(table.classes.labels[part.classes].tolist(), COLOURS, strict=False))
    names = []
    bars = []
    for cluster in worst.holdings(table, part.clusters, of_clusters=True, parts=8):
        bar: list[BarPart] = []
        for piece in cluster.parts:
            share = piece.amount / cluster.size
            grey = PALE if bar else GREY
            if share > 0.005 or not bar:  # a thinner one would show only its edge
                bar.append(BarPart(name(piece.label), share, colour_of.get(piece.label, grey)))
        names.append(f"{name(cluster.label)} ({amount(cluster.size)})")
        bars.append([*bar, BarPart("", max(1 - sum(x.share for x in bar), 0), FAINT)])
    legend = [(name(label), colour) for label, colour in colour_of.items()]
    if others := len(table.classes) - len(colour_of):
        legend.append((f"{counted(others, 'other class')}, in greys", GREY))
    description = (
        "What each cluster is made of, largest class first. A pure cluster is one block. "
        "Sizes are in brackets, and larger clusters are thicker."
    )
    if left_out := int(table.cluster_copies.sum()) - len(bars):
        title += f"; {counted(left_out, 'cluster')} not shown"
    return Bars(title, description, names, bars, table.clusters.sizes[part.clusters], legend)
