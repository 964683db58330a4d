"""The groups that are most wrong, and what each one holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, TypeAlias, TypeVar

import numpy as np

from clusterscore.table.groups import Groups
from clusterscore.table.labels import Array, Ints, Label, is_none
from clusterscore.table.scored import Scored
from clusterscore.table.tally import sum_by

# Clusters by what is outside their majority; classes by what is outside their main cluster;
# or classes by their F1. Ties go to the label that is first in order.
Fault: TypeAlias = Literal["mixed", "split", "unmatched"]
T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Part:
    """A group of the other side, and how much of it is in this one."""

    label: Label
    amount: float
    size: float
    groups: int = 1  # singletons that were made from noise are one part


@dataclass(frozen=True, slots=True)
class Holding:
    label: Label
    size: float
    spans: int  # how many groups of the other side it meets
    parts: list[Part]  # the largest of them
    match: Part | None = None  # for a class, the cluster that fits it best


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
    owner = place[own.of_cell[cells]]
    others = other.of_cell[cells]
    is_copied = table.copies is not None and not of_clusters
    copies = table.cell_copies[cells] if is_copied else np.ones(len(cells), np.int64)
    amounts = table.amounts[cells]
    matches: Sequence[Part | None] = [None] * len(which)
    if not of_clusters:
        f1 = 2 * amounts / (own.sizes[which][owner] + other.sizes[others])
        best = Groups(which, owner, which).first_largest(f1)
        matches = _as_parts(other, others[best], amounts[best], np.ones(len(best), np.int64))
    spans = sum_by(owner, copies, len(which)).tolist()
    owner, *largest = largest_parts(other, owner, others, amounts * copies, copies, parts)
    held = by_owner(_as_parts(other, *largest), owner)
    return list(
        map(Holding, own.labels[which].tolist(), own.sizes[which].tolist(), spans, held, matches)
    )


def largest_parts(
    side: Groups, owner: Ints, others: Ints, amounts: Array, copies: Ints, most: int
) -> tuple[Ints, Ints, Array, Ints]:
    """Some cells, cut down to each owner's largest. Those of nameless groups become one."""
    if (nameless := is_none(side.labels[others])).sum() > 1:
        keys = owner * len(side) + np.where(nameless, others[nameless].max(), others)
        keys, merged = np.unique(keys, return_inverse=True)
        owner, others = np.divmod(keys, len(side))
        amounts = sum_by(merged, amounts, len(keys))
        copies = sum_by(merged, copies, len(keys))
    order = np.lexsort((-amounts, owner))
    order = order[np.arange(len(order)) - np.searchsorted(owner[order], owner[order]) < most]
    return owner[order], others[order], amounts[order], copies[order]


def by_owner(parts: list[T], owner: Ints) -> list[list[T]]:
    """A list for each owner, from parts that are in order of their owner."""
    edges = np.searchsorted(owner, np.arange(owner.max(initial=-1) + 2)).tolist()
    return [parts[start:end] for start, end in pairwise(edges)]


def _as_parts(side: Groups, which: Ints, amounts: Array, groups: Ints) -> list[Part]:
    return list(
        map(Part, *(x.tolist() for x in (side.labels[which], amounts, side.sizes[which], groups)))
    )
