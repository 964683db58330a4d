"""How much of a group's largest cell may be due to chance. See docs/reference/methods.md."""

import numpy as np

from clusterscore.table.groups import Groups
from clusterscore.table.labels import Array, Floats, Ints
from clusterscore.table.summary import Value
from clusterscore.table.threads import blocks


def against(top: Value, cell: Value) -> Value:
    """What one cell adds to the luck of its group's `top` cell. It also takes SQL columns."""
    return cell / (top - cell + (top + cell) ** 0.5 / 2)


def uncapped(top: Value, against_all: Value) -> Value:
    """A group's luck, from the sum over all its cells. It can be no more than `top`."""
    return 1 / top + against_all - against(top, top)


def of_groups(groups: Groups, tops: Array, amounts: Array, copies: Ints | None = None) -> Floats:
    tops = tops.astype(float)
    totals = np.zeros(len(groups))
    for block in blocks(range(len(amounts))):
        owner = groups.of_cell[block]
        terms = against(tops.take(owner), amounts[block].astype(float))
        np.add.at(totals, owner, terms if copies is None else terms * copies[block])
    luck: Floats = np.minimum(tops, uncapped(tops, totals))
    return luck
