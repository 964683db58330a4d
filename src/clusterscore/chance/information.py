"""Expected conditional entropies, which give expected MI and AMI. See docs/reference/methods.md."""

import numpy as np

from clusterscore.chance.numerics import condense, surprise
from clusterscore.table.labels import Floats, Ints

PAIRS = 512  # of sizes at a time, so that their terms stay in cache


def expected_conditional_entropies(
    clusters: tuple[Ints, Ints], classes: tuple[Ints, Ints]
) -> tuple[float, float]:
    """E H(class | cluster) and E H(cluster | class), when each side has two groups or more.

    Each side is its distinct sizes, upwards, and how many groups have each. Every term of these
    two sums is positive, so they keep their digits where H - E MI would lose them.
    """
    n = float(clusters[0] @ clusters[1])
    a, a_times = _stand_ins(*clusters, n)
    b, b_times = _stand_ins(*classes, n)
    total = np.zeros(2)
    for start in range(0, len(a) * len(b), PAIRS):
        i, j = np.divmod(np.arange(start, min(start + PAIRS, len(a) * len(b))), len(b))
        total += (_cell_means(a[i], b[j], n) * a_times[i] * b_times[j]).sum(axis=1)
    return float(total[0] / n), float(total[1] / n)


def _stand_ins(sizes: Ints, counts: Ints, n: float) -> tuple[Floats, Floats]:
    smooth = (sizes >= 64) & (sizes < n / 8)
    panel = np.where(smooth, np.log(sizes / 64) // 1.5, np.nan)
    return condense(sizes.astype(float), counts.astype(float), panel, nodes=10)


def _cell_means(a: Floats, b: Floats, n: float) -> Floats:
    """E[x ln(a/x)] and E[x ln(b/x)] for the hypergeometric overlap x of groups of sizes a and b."""
    # Walk along the emptiest cell of the two-by-two table, whose range starts at 0.
    row = np.minimum(a, n - a)
    column = np.minimum(b, n - b)
    mean = row * column / n
    spread = np.sqrt(mean * (1 - row / n) * (n - column) / (n - 1))
    step = np.where(spread < 6, 1, spread // 1.5)  # a stride of 2/3 sd errs by exp(-44)
    low = np.floor(mean - 8 * spread - 10).clip(0)
    high = np.minimum(mean + 8 * spread + 10, np.minimum(row, column))
    terms = ((high - low) // step + 1).astype(np.int64)
    starts = terms.cumsum() - terms
    pair = np.repeat(np.arange(len(a)), terms)
    t = low[pair] + step[pair] * (np.arange(len(pair)) - starts[pair])

    r = row[pair]
    c = column[pair]
    cells = t, r - t, c - t, n - r - c + t
    means = mean, row * (n - column) / n, (n - row) * column / n, (n - row) * (n - column) / n
    cost = sum(surprise(cell, mu[pair]) for cell, mu in zip(cells, means, strict=True))
    weight = np.exp(np.minimum.reduceat(cost, starts)[pair] - cost)

    corner = (2 * (row < a) + (column < b))[pair]  # where the overlap is, after the flips
    x, only_a, only_b = (np.choose(corner ^ flip, cells) for flip in (0, 1, 2))
    values = x * np.log1p(np.stack([only_a, only_b]) / np.where(x > 0, x, 1))
    result: Floats = np.add.reduceat(values * weight, starts, axis=1)
    return result / np.add.reduceat(weight, starts)
