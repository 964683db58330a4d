"""How often intervals hold the population's score, and how often equal methods are called worse.

python benchmarks/coverage.py [runs]
"""

import sys
from collections import defaultdict
from itertools import product
from multiprocessing import Pool

import numpy as np

import clusterscore as cs

NAMES = [name for name, measure in cs.MEASURES.items() if measure.family.without_one]
GROUPS, ITEMS, SCORES = (3, 8, 20), (400, 1500, 5000), (0.1, 0.5, 0.8, 0.95)
NEAR_CHANCE = (2, 3, 8), (400, 1500), (0, 0.01, 0.03), ("equal", "skewed")
SHAPES = ("equal", "skewed", "neighbours")


def report(counts):
    return cs.Report(cs.Table.from_counts(counts, rows="classes"))


def population(groups, ari, shape):
    """Cell probabilities with that ARI. Errors go anywhere, or only to a class's neighbours."""
    sizes = np.ones(groups) if shape == "equal" else np.arange(1, groups + 1) ** -0.7
    sizes /= sizes.sum()
    own = np.eye(groups)
    near = sum(np.roll(own, shift, 1) for shift in (-1, 0, 1)) / 3
    errors = near if shape == "neighbours" else np.tile(sizes, (groups, 1))
    low, high = 0, 1
    for _ in range(20):
        follow = (low + high) / 2
        cells = sizes[:, None] * (follow * own + (1 - follow) * errors)
        whole = report(np.round(cells * 1e14))
        low, high = (follow, high) if whole.ari < ari else (low, follow)
    return cells, whole


def coverage(groups, n, ari, shape, runs):
    cells, whole = population(groups, ari, shape)
    rng = np.random.default_rng([groups, n, int(100 * ari), SHAPES.index(shape)])
    hits = defaultdict(list)
    for _ in range(runs):
        sample = report(rng.multinomial(n, cells.ravel()).reshape(cells.shape))
        for name in NAMES:
            if found := sample.interval(name):
                hits[name].append(found.low <= whole[name] <= found.high)
    return hits


def false_alarms(methods, groups, n, follow, runs):
    rng, alarms = np.random.default_rng([methods, groups, n]), 0
    for _ in range(runs):
        truth = rng.integers(groups, size=n)
        noisy = np.where(
            rng.random((methods, n)) < follow, truth, rng.integers(groups, size=(methods, n))
        )
        alarms += not all(row.tied for row in cs.compare(truth, list(noisy)).clusterings)
    return alarms / runs


def main(runs):
    grid = list(product(GROUPS, ITEMS, SCORES, SHAPES))
    contests = list(product((2, 25), [(3, 400, 0.5), (8, 1500, 0.7), (20, 5000, 0.9)]))
    with Pool() as pool:
        results = pool.starmap(coverage, [(*case, runs) for case in grid], 1)
        near = pool.starmap(coverage, [(*case, runs) for case in product(*NEAR_CHANCE)], 1)
        alarms = pool.starmap(false_alarms, [(m, *case, runs) for m, case in contests], 1)
    print("| Measure | Settings with an interval | Lowest | Median | Highest | Outside 92-98% |")
    print("|---|--:|--:|--:|--:|--:|")
    for name in NAMES:
        found = {
            case: np.mean(hits[name])
            for case, hits in zip(grid, results, strict=True)
            if len(hits[name]) >= runs / 2
        }
        outside = {case: round(x, 3) for case, x in found.items() if not 0.92 <= x <= 0.98}
        figures = " | ".join(f"{x:.1%}" for x in np.percentile(list(found.values()), [0, 50, 100]))
        print(f"| `{name}` | {len(found)} | {figures} | {len(outside)} |")
        if outside:
            print(name, *(f"{case}: {x}" for case, x in outside.items()), file=sys.stderr)
    found = [np.mean(x) for hits in near for x in hits.values() if len(x) >= runs / 2]
    print("\nNear chance: lowest {:.1%}, median {:.1%}".format(*np.percentile(found, [0, 50])))
    print("\n| Equal methods | Groups | Items | Runs with one called worse |\n|--:|--:|--:|--:|")
    for (methods, (groups, n, _)), share in zip(contests, alarms, strict=True):
        print(f"| {methods} | {groups} | {n:,} | {share:.1%} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2000)
