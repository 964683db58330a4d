"""Chance where weights are sizes: the mean over shuffles of the clusters among whole items."""

from collections.abc import Callable
from dataclasses import astuple, is_dataclass
from typing import TypeAlias

import numpy as np

from clusterscore import progress
from clusterscore.measures import bcubed, information, majority, pairs
from clusterscore.table.stack import of_sized_items
from clusterscore.table.summary import Summary, Value, once

Statistic: TypeAlias = Callable[[Summary], Value]

ERROR = 0.001  # the standard error at which to stop
FEWEST, MOST = 8, 20_000  # shuffles
BUDGET = 8 * 10**6  # items dealt in all, unless the fewest shuffles take more
BATCH = 1 << 17  # items dealt at a time
STATISTICS: tuple[Statistic, ...] = (
    majority.purity,
    majority.misplaced,
    majority.inverse_purity,
    pairs.observed,
    bcubed.observed,
    information.observed,
)


def values(table: Summary, statistic: Statistic) -> Value:
    """A statistic of each shuffle."""
    return _shuffles(table)[statistic]


def count_and_error(table: Summary) -> tuple[int, float]:
    """How many shuffles there were, and the largest standard error of their main means."""
    return len(values(table, majority.purity)), _error(_shuffles(table))


@once
def _shuffles(table: Summary) -> dict[Statistic, Value]:
    scored = table.details.whole()
    assert scored.items
    cells, sizes = scored.items.cell, scored.items.size
    classes, clusters = scored.classes.of_cell[cells], scored.clusters.of_cell[cells]
    n, rng = len(sizes), np.random.default_rng(0)
    most = min(MOST, max(FEWEST, BUDGET // n))
    at_a_time = min(max(BATCH // n, 1), 500)
    batches = []
    for done in progress.track(range(0, most, at_a_time), "Shuffling"):
        dealt = rng.permuted(np.tile(clusters, (at_a_time, 1)), axis=1)
        stack = of_sized_items(classes, dealt, sizes).summarise()
        batches.append([statistic(stack) for statistic in STATISTICS])
        found = dict(zip(STATISTICS, map(_joined, zip(*batches, strict=True)), strict=True))
        if done + at_a_time >= max(FEWEST, min(most, 30)) and _error(found) <= ERROR:
            break
    return found


def _joined(batches: tuple[Value, ...]) -> Value:
    if not is_dataclass(first := batches[0]):
        return np.concatenate(batches)
    return type(first)(*map(np.concatenate, zip(*map(astuple, batches), strict=True)))  # type: ignore[misc]


def _error(found: dict[Statistic, Value]) -> float:
    main = found[majority.purity], found[majority.inverse_purity]
    scores = np.array([*main, information.nmi(found[information.observed])])
    return float(scores.std(axis=1, ddof=1).max() / np.sqrt(scores.shape[1]))
