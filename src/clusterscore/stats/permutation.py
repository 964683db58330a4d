"""How often shuffled labels score as well, with both lists of sizes held fixed."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from clusterscore import progress
from clusterscore.errors import InputError, counted, option
from clusterscore.measures.catalogue import MEASURES, Measure
from clusterscore.rules.rows import Rules
from clusterscore.rules.selection import Selection
from clusterscore.table.counted import Table
from clusterscore.table.labels import Coded, Ints
from clusterscore.table.scored import Scored
from clusterscore.table.stack import of_sized_items
from clusterscore.table.summary import Summary
from clusterscore.table.threads import BLOCK, CORES, side_by_side

Seed: TypeAlias = "int | np.random.Generator | None"
Draw: TypeAlias = "Callable[[np.random.Generator], Scored]"

MOST, FEWEST = 9_999, 99  # shuffles, when the caller names no number
USUAL_WORK, MAX_WORK = 10**8, 3 * 10**9  # in units of one item shuffled: about 2 s and a minute
MAX_ITEMS = 10**9 - 1  # NumPy's limit for hypergeometric draws
# With the sizes fixed, these order the shuffles alike, and need no chance level for each.
SAME_ORDER = {"ami": "nmi", "adjusted_purity": "purity"}


def p_value(measure: Measure, table: Summary, shuffles: int | None, rng: Seed) -> float:
    if shuffles is not None and (not isinstance(shuffles, int | np.integer) or shuffles < 1):
        raise InputError(f"{option('shuffles', shuffles)} must be a whole number from 1.")
    if table.trivial:
        return 1.0
    measure = MEASURES[SAME_ORDER.get(measure.name, measure.name)]
    cells = table.details.whole()
    k = len(cells.clusters)
    classes = len(cells.classes)
    by_cell = table.n if cells.items else 10 * k * classes + 700 * min(k, classes)
    work = 5_000 + min(table.n, by_cell)
    if measure.assignment:
        work += 50_000 + min(table.n, k * classes) * (20 + min(k, classes) // 20)
    shuffles = shuffles or min(MOST, max(FEWEST, USUAL_WORK // work))
    if table.n > MAX_ITEMS or work * shuffles > MAX_WORK:
        fits = MAX_WORK // work if table.n <= MAX_ITEMS else 0
        advice = f"Ask for {option('shuffles', fits)} or fewer." if fits >= 19 else ""
        raise InputError(
            f"A p-value from {counted(shuffles, 'permutation')} of {table.n:,} items in {k:,} "
            f"clusters and {classes:,} classes is past the limit, as it would take too long.",
            advice,
            "Compare the score with its chance level instead.",
        )
    draw = _of_sized_items(cells) if cells.items else _of_counts(cells, by_cell < table.n)
    sign = 1 if measure.higher_is_better else -1
    score = sign * measure.score(table)
    bar = score - 1e-12 * abs(score) - 1e-15  # a tie must not be lost to rounding

    def is_as_good(own: "np.random.Generator") -> bool:
        return sign * measure.score(draw(own).summarise()) >= bar

    generator = np.random.default_rng(rng)
    as_good = 0
    at_a_time = CORES if work > BLOCK else 1
    for done in progress.track(range(0, shuffles, at_a_time), "Shuffling"):
        # A stream for each shuffle, so that the number of threads changes nothing.
        streams = generator.spawn(min(at_a_time, shuffles - done)) if work > BLOCK else [generator]
        as_good += sum(side_by_side(is_as_good, streams))
    return (as_good + 1) / (shuffles + 1)


def _of_sized_items(table: Scored) -> Draw:
    assert table.items
    cells = table.items.cell
    sizes = table.items.size
    classes = table.classes.of_cell[cells]
    clusters = table.clusters.of_cell[cells]

    def draw(rng: "np.random.Generator") -> Scored:
        stack = of_sized_items(classes, rng.permutation(clusters)[None], sizes)
        return replace(stack, table_of_class=None)

    return draw


def _of_counts(table: Scored, by_cell: bool) -> Draw:
    """Singletons made from noise are dealt as one last cluster, and split up afterwards."""
    copies = table.cluster_copies
    a = table.clusters.sizes
    b = table.classes.sizes
    if pooled := bool((copies > 1).any()):
        a = np.append(a[copies == 1], copies[copies > 1].sum())
    clusters = np.arange(len(a))
    classes = np.arange(len(b))
    if not by_cell:  # the shorter the codes, the more of them stay in cache
        truth = classes.astype(np.min_scalar_type(len(b))).repeat(b)
        pred = Coded(clusters.repeat(a), clusters)
    rules = Rules(None, len(a) - 1 if pooled else None, "singletons")

    def draw(rng: "np.random.Generator") -> Scored:
        if by_cell:
            matrix = _deal(a, b, rng) if len(a) <= len(b) else _deal(b, a, rng).T
            j, i = matrix.nonzero()
            drawn = Table.from_cells(Coded(i, classes), Coded(j, clusters), matrix[j, i])
        else:
            drawn = Table.from_rows(Coded(rng.permutation(truth), classes), pred)
        return Selection.of(drawn, rules).scored

    return draw


def _deal(rows: Ints, columns: Ints, rng: "np.random.Generator") -> Ints:
    matrix = np.empty((len(rows), len(columns)), np.int64)
    left = columns.copy()
    for row, size in zip(matrix, rows, strict=True):
        row[:] = rng.multivariate_hypergeometric(left, size)
        left -= row
    return matrix
