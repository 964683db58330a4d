"""Write chance.json: lists of sizes, with a chance purity found without the package's shortcuts.

python tests/data/make_chance.py      # several minutes
"""

import json
import sys
from pathlib import Path

import numpy as np
from scipy.stats import binom

SMALL = [  # cluster sizes, and class sizes
    ([5, 5], [4, 6]),
    ([50, 100], [50] * 3),
    ([20] * 50, [200, 800]),
    ([20] * 50, [100] * 10),
    ([10] * 10, [20] * 5),
    ([1] * 9 + [91], [20] * 5),
    ([1, 2, 3, 94], [5, 5, 20, 30, 40]),
    ([2] * 300, [3] * 200),
]
LARGE = [  # items; then the number of groups and their skew, for the clusters and the classes
    (10**4, 20, 0.8, 10, 0),
    (10**6, 100, 0.4, 100, 0),
    (10**6, 1000, 0.7, 1000, 0.7),
    (10**7, 10, 0, 10, 0),
    (10**7, 3, 1, 3, 0),
    (10**7, 100, 1, 100, 0),
    (10**7, 1000, 0.3, 1000, 0),
    (5 * 10**6, 10**6, 0.7, 10**6, 0.7),
    (10**9, 100, 0.4, 20, 0),
]
ANGLES = 40  # with three classes or more, the others add under 1e-9 to a share


def largest_count(a, classes, times):
    """E[the largest class count in a cluster of a], by the identity in
    docs/reference/methods.md.
    """
    n = classes @ times
    p = a / n
    points = 2 * int(7 * np.sqrt(a * (1 - p)) + 20) + 1
    theta = 2 * np.pi / points * np.arange(min(points // 2 + 1, ANGLES))
    reach = 9 * np.sqrt(classes * p * (1 - p)) + 25
    low, high = int(max(classes[-1] * p - reach[-1], 0)), int(classes[-1] * p + reach[-1])
    below = np.ones((high - low + 1, len(theta)), complex)  # for each m: every count is at most m
    for b, count, own in zip(classes, times, reach, strict=True):
        x = np.arange(int(max(b * p - own, 0)), int(b * p + own) + 1)
        terms = binom.pmf(x, b, p)[:, None] * np.exp(1j * np.outer(x - b * p, theta))
        places = np.arange(low, high + 1) - x[0]
        below *= terms.cumsum(axis=0)[places.clip(0, len(x) - 1)] ** count
    at_most = below.real @ np.where(theta > 0, 2, 1)
    return low + (1 - at_most / at_most[-1]).sum()


def by_transform(clusters, classes):
    total = sum(count * largest_count(a, *np.array(classes).T) for a, count in clusters)
    return total / sum(a * count for a, count in clusters)


def profile(sizes):
    return np.transpose(np.unique([x for x in sizes if x], return_counts=True)).tolist()


def cases():
    sys.path.append(str(Path(__file__).parents[1]))
    from oracles import expected_misplaced

    for clusters, classes in SMALL:
        exact = float(1 - expected_misplaced(clusters, classes))
        yield profile(clusters), profile(classes), exact, 1e-9
    rng = np.random.default_rng(0)

    def drawn(n, groups, skew):
        shares = np.arange(1, groups + 1) ** -float(skew)
        return profile(rng.multinomial(n, shares / shares.sum()))

    for n, *shape in LARGE:
        clusters, classes = drawn(n, *shape[:2]), drawn(n, *shape[2:])
        yield clusters, classes, round(by_transform(clusters, classes), 9), 1e-6


if __name__ == "__main__":
    lines = []
    for clusters, classes, purity, tolerance in cases():
        n, k = np.prod(clusters, axis=1).sum(), np.sum(clusters, axis=0)[1]
        case = {"name": f"{n} items, {k} clusters, {np.sum(classes, axis=0)[1]} classes"}
        case |= {"cluster_sizes": clusters, "class_sizes": classes}
        lines.append(json.dumps(case | {"expected_purity": purity, "tolerance": tolerance}))
    Path(__file__).with_name("chance.json").write_text("[\n" + ",\n".join(lines) + "\n]\n")
