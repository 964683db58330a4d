"""The heaviest one-to-one matching of a table's clusters and classes."""

from functools import cached_property

import numpy as np

from clusterscore.table.labels import Array, Floats, Ints
from clusterscore.table.scored import Scored
from clusterscore.table.summary import stable_sum

BATCH = 2_000  # cells: small components share a call to the solver
FULL = 8  # a table is full if one of this many entries is a cell
QUICK = 10**9  # groups times cells, in what the shortcut leaves: about a second at worst


class Assignment:
    """Takes the cells that surely belong at once, and solves the rest when asked."""

    def __init__(self, table: Scored, weights: Floats) -> None:
        self._weights = weights
        self._rows = table.clusters.of_cell
        self._columns = table.classes.of_cell
        self._sure: list[Ints] = []
        self._open = np.arange(len(weights))
        self._take_best_if_distinct(table)
        while len(self._open) and self._take_dominant() > len(self._open) // 8:
            pass

    def _take_best_if_distinct(self, table: Scored) -> None:
        """No matching beats the best cell of each group of the smaller side, if those do not
        clash.
        """
        fewer, more = sorted((table.classes, table.clusters), key=len)
        if len(self._open) >= len(fewer) * len(more) / FULL:
            best = fewer.first_largest(self._weights)
            if _are_distinct(more.of_cell[best]):
                self._sure.append(best)
                self._open = self._open[:0]

    def _take_dominant(self) -> int:
        """A cell that outweighs its row's and its column's best other cells together is in
        some best matching. Returns how many cells that closes.
        """
        rows = self._rows[self._open]
        columns = self._columns[self._open]
        weights = self._weights[self._open]
        rivals = _best_other(rows, weights) + _best_other(columns, weights)
        sure = np.flatnonzero(weights >= rivals)
        for side in (rows, columns):  # of tied cells, the first
            sure = sure[np.sort(np.unique(side[sure], return_index=True)[1])]
        self._sure.append(self._open[sure])
        closed = np.isin(rows, rows[sure], kind="table")
        closed |= np.isin(columns, columns[sure], kind="table")
        self._open = self._open[~closed]
        return int(closed.sum())

    @property
    def quick(self) -> bool:
        if len(self._open) ** 2 <= QUICK:
            return True
        return sum(len(part) * self._fewer_groups(part) for part in self._parts) <= QUICK

    def _fewer_groups(self, cells: Ints) -> int:
        return min(len(_dense(side[cells])[1]) for side in (self._rows, self._columns))

    @cached_property
    def _parts(self) -> list[Ints]:
        """The open cells, in lots that share no group and so solve apart."""
        if len(self._open) <= BATCH:
            return [self._open] if len(self._open) else []
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        rows = self._rows[self._open]
        columns = self._columns[self._open] + rows.max() + 1
        graph = coo_array((np.ones(len(rows)), (rows, columns)), (columns.max() + 1,) * 2)
        component = connected_components(graph, directed=False)[1][rows]
        lot = (np.bincount(component).cumsum() // BATCH)[component]
        order = np.argsort(lot, kind="stable")
        return np.split(self._open[order], np.flatnonzero(np.diff(lot[order])) + 1)

    @cached_property
    def cells(self) -> Ints:
        solved = [
            part[_solve(self._rows[part], self._columns[part], self._weights[part])]
            for part in self._parts
        ]
        return np.sort(np.concatenate(self._sure + solved))

    @property
    def total(self) -> float:
        return stable_sum(self._weights[self.cells])


def _best_other(groups: Ints, weights: Floats) -> Floats:
    """For each cell, the heaviest other cell of its group."""
    best, second = np.zeros((2, groups.max() + 1))
    np.maximum.at(best, groups, weights)
    leads = weights == best[groups]
    leads &= np.bincount(groups, leads)[groups] == 1
    np.maximum.at(second, groups, np.where(leads, 0, weights))
    others: Floats = np.where(leads, second[groups], best[groups])
    return others


def _dense(groups: Ints) -> tuple[Ints, Ints]:
    """Groups numbered from 0 without gaps, and the distinct ones."""
    distinct, index = np.unique(groups, return_inverse=True)
    return index, distinct


def _are_distinct(groups: Ints) -> bool:
    return bool(np.bincount(groups).max() == 1)


def of_matrix(weights: Array) -> tuple[Ints, Ints]:
    """The rows and columns of the heaviest matching in a full table."""
    if len(weights) > weights.shape[1]:
        columns, rows = of_matrix(weights.T)
        return rows, columns
    if _are_distinct(best := weights.argmax(axis=1)):
        return np.arange(len(weights)), best
    from scipy.optimize import linear_sum_assignment

    rows, columns = linear_sum_assignment(weights, maximize=True)
    return rows, columns


def _solve(rows: Ints, columns: Ints, weights: Floats) -> Ints:
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    rows, columns = sorted((_dense(rows)[0], _dense(columns)[0]), key=np.max)
    height = rows.max() + 1
    width = columns.max() + 1
    if len(weights) > BATCH and height * width <= FULL * len(
        weights
    ):  # fewer are not worth its import
        matrix = np.zeros((height, width))
        matrix[rows, columns] = weights
        return np.flatnonzero(of_matrix(matrix)[1][rows] == columns)
    # The solver must match every row, so each gets a spare column of its own. It reads a
    # weight of 0 as no edge, so every weight is lifted.
    spare = np.arange(height)
    lift = weights.min()
    i, j = np.array([np.append(rows, spare), np.append(columns, width + spare)], np.int32)
    graph = csr_array((np.append(weights + lift, np.full(height, lift)), (i, j)))
    partner = min_weight_full_bipartite_matching(graph, maximize=True)[1]
    return np.flatnonzero(partner[rows] == columns)
