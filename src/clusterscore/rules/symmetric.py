"""The row rules for a table of two clusterings, where neither side is the truth."""

from dataclasses import dataclass, replace

import numpy as np

from clusterscore.errors import InputError, counted, option
from clusterscore.rules.rows import UNSET, Rules
from clusterscore.rules.selection import Selection, entries
from clusterscore.table.counted import Table
from clusterscore.table.groups import Groups
from clusterscore.table.labels import Array, Coded, Ints, Mask, is_none
from clusterscore.table.scored import Scored
from clusterscore.table.weights import MAX_SIZED


@dataclass(frozen=True)
class Shared:
    """The items that both sides have, with old clusters for classes."""

    table: Scored
    cell_of: Ints  # for each counted cell; -1 if it was left out
    added: int
    removed: int
    left_out: int  # ignored, dropped as noise, or on neither side
    noisy: int  # the shared items that are noise on some side
    to_noise: int  # those that are noise only on the new side
    from_noise: int


def shared(counted_table: Table, rules: Rules, gaps_are_noise: bool) -> Shared:
    """A missing label means that the item was added or removed, unless `gaps_are_noise`."""
    old, new = sides = counted_table.classes, counted_table.clusters
    is_noise = [
        rules.no_cluster(x.labels) if gaps_are_noise else rules.noisy(x.labels) for x in sides
    ]
    was_noise = is_noise[0][old.of_cell]
    is_noise_now = is_noise[1][new.of_cell]
    noisy = was_noise | is_noise_now
    not_old = is_none(old.labels)[old.of_cell] & ~was_noise
    not_new = is_none(new.labels)[new.of_cell] & ~is_noise_now
    ignoring = replace(rules, ignore=None if rules.ignore is UNSET else rules.ignore)
    unknown = ignoring.unknown(old.labels)[old.of_cell] | ignoring.unknown(new.labels)[new.of_cell]
    if gaps_are_noise:
        unknown &= ~noisy
    kept = ~unknown & ~(noisy & (rules.unassigned == "drop"))
    masks = not_old & ~not_new, not_new & ~not_old, ~kept, ~unknown & noisy
    added, removed, others, noise = (int(counted_table.counts @ mask) for mask in masks)
    if not kept.any():
        raise InputError("No item has a cluster on both sides, so there is nothing to compare.")

    cells, amounts = entries(counted_table)
    cells, amounts = cells[kept[cells]], amounts[kept[cells]]
    if rules.unassigned == "singletons" and not counted_table.sizes:  # each item by itself
        if noise > MAX_SIZED:
            raise InputError(
                f"There are {counted(noise, 'outlier')}, which is above the limit of "
                f"{MAX_SIZED:,} singletons.",
                f"Use {option('unassigned', 'drop')} or {option('unassigned', 'cluster')}.",
            )
        times = np.where(noisy[cells], amounts, 1)
        cells = cells.repeat(times)
        amounts = (amounts // times).repeat(times)
    (truth, old_names), (pred, new_names) = (
        _regrouped(x, y, cells, rules) for x, y in zip(sides, is_noise, strict=True)
    )
    if counted_table.sizes:
        numbered = Table.from_sized_rows(truth, pred, amounts)
    else:
        numbered = Table.from_rows(truth, pred, amounts)
    selection = Selection.of(numbered, Rules(None, None))
    cell_of = np.full(len(kept), -1)
    cell_of[cells] = selection.cells_of(truth, pred)  # of several singletons, the last
    table = selection.scored
    classes = replace(table.classes, labels=old_names[table.classes.labels])
    clusters = replace(table.clusters, labels=new_names[table.clusters.labels])
    table = replace(table, classes=classes, clusters=clusters)
    empty = counted_table.sizes.empty if counted_table.sizes else 0
    to_noise = int(counted_table.counts @ (kept & is_noise_now & ~was_noise))
    from_noise = int(counted_table.counts @ (kept & was_noise & ~is_noise_now))
    left_out = others - added - removed + empty
    return Shared(table, cell_of, added, removed, left_out, noise, to_noise, from_noise)


def _regrouped(side: Groups, is_noise: Mask, cells: Ints, rules: Rules) -> tuple[Coded, Array]:
    """The numbered cluster of each entry once the policy has applied, and each number's label."""
    codes = side.of_cell[cells]
    names = side.labels
    noise = np.flatnonzero(is_noise[codes])
    if len(noise) and rules.unassigned == "cluster":
        codes[noise] = codes[noise].min()
    elif len(noise) and rules.unassigned == "singletons":
        codes[noise] = len(names) + np.arange(len(noise))
        names = np.append(names, np.full(len(noise), None))
    return Coded(codes, np.arange(len(names))), names
