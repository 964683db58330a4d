"""How often shuffled labels score as well, with both lists of sizes held fixed."""

from collections.abc import Callable
from typing import Any

import numpy as np

from clusterscore.errors import InputError, counted, option
from clusterscore.measures.catalogue import MEASURES, Measure
from clusterscore.table.counted import Table
from clusterscore.table.labels import Coded, Ints
from clusterscore.table.rules import select

MOST, FEWEST = 9_999, 99  # shuffles, when the caller names no number
USUAL_WORK, MAX_WORK = 10**8, 3 * 10**9  # in units of one item shuffled: about 2 s and a minute
MAX_ITEMS = 10**9 - 1  # NumPy's limit for hypergeometric draws
# With the sizes fixed, these order the shuffles alike, and need no chance level for each.
SAME_ORDER = {"ami": "mi", "adjusted_purity": "purity"}


def p_value(measure: Measure, table: Table, shuffles: int | None, rng: Any) -> float:
    if shuffles is not None and (not isinstance(shuffles, int | np.integer) or shuffles < 1):
        raise InputError(f"{option('shuffles', shuffles)} must be a whole number from 1.")
    if table.trivial:
        return 1.0
    measure = MEASURES[SAME_ORDER.get(measure.name, measure.name)]
    k, classes = len(table.clusters.sizes), table.classes.count
    by_cell = 10 * k * classes + 700 * min(k, classes)
    work = 5_000 + min(table.n, by_cell)
    if measure.assignment:
        cells = min(table.n, k * classes)
        work += 50_000 + cells * (20 + min(k, classes) // 20)
    shuffles = shuffles or min(MOST, max(FEWEST, USUAL_WORK // work))
    if table.n > MAX_ITEMS or work * shuffles > MAX_WORK:
        fits = MAX_WORK // work if table.n <= MAX_ITEMS else 0
        advice = f"Ask for {option('shuffles', fits)} or fewer, or use" if fits >= 19 else "Use"
        raise InputError(
            f"{counted(shuffles, 'shuffle')} of {table.n:,} items in {k:,} by {classes:,} groups "
            f"is past the limit for a p-value. {advice} the exact chance level, or a sample."
        )
    draw = _shuffler(table, by_cell < table.n, np.random.default_rng(rng))
    sign = 1 if measure.higher_is_better else -1
    score = sign * measure.score(table)
    bar = score - 1e-12 * abs(score) - 1e-15  # a tie must not be lost to rounding
    as_good = sum(sign * measure.score(draw()) >= bar for _ in range(shuffles))
    return (as_good + 1) / (shuffles + 1)


def _shuffler(table: Table, by_cell: bool, rng: "np.random.Generator") -> Callable[[], Table]:
    """Singletons made from noise are dealt as one last cluster, and split up afterwards."""
    copies, a, b = table.clusters.copies, table.clusters.items, table.classes.sizes
    if pooled := copies is not None and bool((copies > 1).any()):
        a = np.append(a[copies == 1], a[copies != 1].sum())
    clusters, classes = np.arange(len(a)), np.arange(len(b))
    truth, pred = (classes, clusters) if by_cell else (classes.repeat(b), clusters.repeat(a))

    def draw() -> Table:
        if by_cell:
            matrix = _deal(a, b, rng) if len(a) <= len(b) else _deal(b, a, rng).T
            j, i = matrix.nonzero()
            drawn = Table.from_cells(Coded(i, classes), Coded(j, clusters), matrix[j, i])
        else:
            rng.shuffle(truth)
            drawn = Table.from_rows(Coded(truth, classes), Coded(pred, clusters))
        return select(drawn, (), len(a) - 1, "singletons").resolve()[0] if pooled else drawn

    return draw


def _deal(rows: Ints, columns: Ints, rng: "np.random.Generator") -> Ints:
    matrix, left = np.empty((len(rows), len(columns)), np.int64), columns.copy()
    for row, size in zip(matrix, rows, strict=True):
        row[:] = rng.multivariate_hypergeometric(left, size)
        left -= row
    return matrix
