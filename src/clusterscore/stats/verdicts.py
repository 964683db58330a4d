"""Tests of whether a method is worse than the best. See docs/reference/methods.md."""

from collections.abc import Iterator, Sequence
from typing import Literal, TypeAlias

import numpy as np

from clusterscore.inputs.rows import Rows
from clusterscore.measures.catalogue import Measure
from clusterscore.rules.rows import Rules
from clusterscore.rules.selection import Selection
from clusterscore.stats import jackknife
from clusterscore.table.labels import Floats, Ints

Verdict: TypeAlias = Literal[
    "best",
    "not significantly worse",
    "significantly worse",
    "worse on some datasets",
    "not tested",
    "not ranked",
]
FEWEST_DATASETS = 6  # with fewer, even a method that wins them all could do so by chance
FLIPS = 4096
SHARES = ("purity", "inverse_purity", "matched_accuracy")  # of items that are right


def verdict_of(tied: bool | None) -> Verdict:
    if tied is None:
        return "not tested"
    return "not significantly worse" if tied else "significantly worse"


def across_datasets(scores: Floats) -> Floats:
    """Each method's p-value for the claim that it is the best, given its row of scores.

    The statistic is its largest standardised shortfall from another method. The signs of whole
    datasets are flipped.
    """
    sums = np.concatenate([signs @ scores.T for signs in _flips(scores.shape[1])])
    p_values = np.ones(len(scores))
    for j, own in enumerate(scores):
        # Dividing by the root of the sum of squares orders the flips as Student's t does.
        scale = np.sqrt(((scores - own) ** 2).sum(axis=1))
        if (differs := scale > 1e-12).any():
            shortfalls = ((sums[:, differs] - sums[:, [j]]) / scale[differs]).max(axis=1)
            p_values[j] = min(2 * (shortfalls >= shortfalls[0] - 1e-9).mean(), 1)
    return p_values


def _flips(datasets: int) -> Iterator[Ints]:
    """Rows of signs, in lots. The first row flips nothing."""
    if 2**datasets <= FLIPS:
        yield 1 - 2 * (np.arange(2**datasets)[:, None] >> np.arange(datasets) & 1)
        return
    yield np.ones((1, datasets), np.int64)
    rng = np.random.default_rng(0)
    for _ in range(FLIPS // 64):
        yield 1 - 2 * rng.integers(2, size=(64, datasets))


def within_datasets(means: Floats, spreads: Floats, runs: Floats, of_items: Floats) -> Floats:
    """For each method and dataset, the p-value of its shortfall from the first method.

    This is Welch's test on the runs, with the variance from the sampling of items added. It is NaN
    where either method has one run.
    """
    from scipy.special import stdtr

    of_seeds = spreads**2 / runs + spreads[0] ** 2 / runs[0]
    variance = of_seeds + of_items
    gap = means[0] - means
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        # The fewer runs set the degrees of freedom, as Welch's own are too hopeful far in the tail.
        freedom = (np.minimum(runs, runs[0]) - 1) * (variance / of_seeds) ** 2
        p_values = 2 * stdtr(
            np.minimum(np.nan_to_num(freedom, nan=1), 1e9), -gap / np.sqrt(variance)
        )
    return np.where(np.isnan(variance), np.nan, np.where(gap > 1e-12, p_values, 1))


def item_variances(
    by: Measure, rows: Rows, rules: Rules, methods: Sequence[Sequence[int]]
) -> Floats:
    """For each two methods, the variance of their difference from the sampling of the items.

    `rows` are one dataset's, and `methods` lists each one's runs among `rows.preds`. The result is
    NaN where no valid method is known.
    """
    influences = np.zeros((len(methods), len(rows.truth)))
    unpaired = np.zeros(len(methods))
    for i, runs in enumerate(methods):
        for run in runs:
            selection = Selection.of(rows.table(run), rules)
            table = selection.summary
            if by.name in SHARES and not table.items:  # as if the two erred independently
                share = by.score(table)
                unpaired[i] += max(share * (1 - share), 1 / table.n) / table.n / len(runs)
            elif jackknife.why_no_error(by, table):
                unpaired[i] = np.nan
            else:
                cells = selection.cells_of(rows.truth, rows.preds[run])
                values = jackknife.left_out(by, table)
                mean = values @ (selection.scored.amounts * selection.scored.cell_copies) / table.n
                influences[i] += np.where(cells >= 0, values[cells] - mean, 0) / len(runs)
    covariance = influences * (1 if rows.times is None else rows.times) @ influences.T
    own = np.diag(covariance) + unpaired
    variances: Floats = np.maximum(own[:, None] + own - 2 * covariance, 0)
    return variances
