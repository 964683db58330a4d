"""The groups that are most wrong, and what each one holds."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from clusterscore.table.labels import Array, Ints, Label
from clusterscore.table.scored import Scored
from clusterscore.table.tally import sum_by

# Clusters by what is outside their majority; classes by what is outside their main cluster;
# or classes by their F1. Ties go to the label that is first in order.
Fault: TypeAlias = Literal["mixed", "split", "unmatched"]


@dataclass(frozen=True, slots=True)
class Part:
    """A group of the other side, and how much of it is in this one."""

    label: Label
    amount: float
    size: float


@dataclass(frozen=True, slots=True)
class Holding:
    label: Label
    size: float
    spans: int  # how many groups of the other side it meets
    parts: list[Part]  # the largest of them
    f1: float | None = None  # of a class


def largest_first(values: Array, top: int | None = None) -> Ints:
    """The places of the `top` largest values; equal ones stay in order."""
    places = np.arange(len(values))
    if top is not None and 0 < top < len(values):
        bar = np.sort(values)[-top]  # a partition is slow where most values are equal
        places = np.append(np.flatnonzero(values > bar), np.flatnonzero(values == bar)[:top])
    return places[np.argsort(-values[places], kind="stable")][:top]


def order(table: Scored, fault: Fault, top: int | None = None) -> Ints:
    if fault == "mixed":
        return largest_first(table.clusters.sizes - table.majorities, top)
    if fault == "split":
        return largest_first(table.classes.sizes - table.main_parts, top)
    return largest_first(-table.best_f1[1], top)


def holdings(table: Scored, which: Ints, of_clusters: bool, parts: int) -> list[Holding]:
    """Some groups, each with its largest `parts`."""
    own, other = (table.clusters, table.classes) if of_clusters else (table.classes, table.clusters)
    place = np.full(len(own), -1)
    place[which] = np.arange(len(which))
    cells = np.flatnonzero(place[own.of_cell] >= 0)
    cells = cells[np.lexsort((-table.amounts[cells], place[own.of_cell[cells]]))]
    owner = place[own.of_cell[cells]]
    is_copied = table.copies is not None and not of_clusters
    copies = table.cell_copies[cells] if is_copied else np.ones(len(cells), np.int64)
    spans = sum_by(owner, copies, len(which)).tolist()
    shown = np.arange(len(cells)) - np.searchsorted(owner, owner) < parts
    cells, others = cells[shown], other.of_cell[cells[shown]]
    columns = other.labels[others], table.amounts[cells], other.sizes[others]
    held: list[list[Part]] = [[] for _ in which]
    for i, *part in zip(owner[shown].tolist(), *(x.tolist() for x in columns), strict=True):
        held[i].append(Part(*part))
    f1 = [None] * len(which) if of_clusters else table.best_f1[1][which].tolist()
    return list(
        map(Holding, own.labels[which].tolist(), own.sizes[which].tolist(), spans, held, f1)
    )
