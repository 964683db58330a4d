"""Which methods are tied with the best. docs/benchmark.md has the measured error rates."""

import numpy as np

from clusterscore.stats.interval import LEVEL
from clusterscore.table.labels import Floats, Ints, Mask

FEWEST_DATASETS = 6  # with fewer, even a method that wins them all could do so by chance
FLIPS = 4096


def across_datasets(scores: Floats) -> Mask:
    """Whether each method is tied with the first, given a row of scores for each.

    The signs of whole datasets are flipped, and the largest standardised difference over all
    pairs of methods is the yardstick, as the best was picked on the same data.
    """
    methods, datasets = scores.shape
    if 2**datasets <= FLIPS:
        signs = 1 - 2 * (np.arange(2**datasets)[:, None] >> np.arange(datasets) & 1)
    else:
        signs = np.random.default_rng(0).choice(np.array([-1, 1], np.int8), (FLIPS // 2, datasets))
        signs[0] = 1
    sums = np.concatenate([part @ scores.T for part in np.array_split(signs, 16)])
    largest = np.zeros(len(signs))
    observed = np.zeros(methods)
    for i in range(methods - 1):
        # Dividing by the root of the sum of squares orders the flips as Student's t does.
        scale = np.sqrt(((scores[i] - scores[i + 1 :]) ** 2).sum(axis=1))
        standardised = np.abs(sums[:, [i]] - sums[:, i + 1 :]) / np.where(
            scale > 1e-12, scale, np.inf
        )
        largest = np.maximum(largest, standardised.max(axis=1))
        if i == 0:
            observed[1:] = standardised[0]
    as_large: Floats = (largest[:, None] >= observed - 1e-9).mean(axis=0)
    return as_large > LEVEL


def within_datasets(
    means: Floats, spreads: Floats, runs: Ints, leaders: Ints, tests: int
) -> Floats:
    """For each method and dataset: 1 if its runs are clearly worse than those of that dataset's
    leader, 0 if not, and NaN where either has one run. Welch's test, allowing for all the `tests`.
    """
    from scipy.special import stdtr

    leader = leaders, np.arange(means.shape[1])
    variance = spreads**2 / runs
    others = np.maximum(runs - 1, 1)
    total = variance + variance[leader]
    gap = means[leader] - means
    with np.errstate(divide="ignore", invalid="ignore"):
        # The smaller of the two counts, since Welch's own degrees are too hopeful far in the tail.
        freedom = np.minimum(others, others[leader])
        p = np.where(total > 0, 2 * stdtr(freedom, -np.abs(gap) / np.sqrt(total)), 0)
    is_worse = (gap > 1e-12) & (p < LEVEL / tests)
    return np.where((runs > 1) & (runs[leader] > 1), is_worse, np.nan)
