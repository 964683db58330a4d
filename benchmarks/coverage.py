"""How often intervals hold the population's score, and how often equal methods are called worse.

python benchmarks/coverage.py [items] [samples] [studies]
"""

import sys
from collections import defaultdict
from itertools import product
from multiprocessing import Pool

import numpy as np
from workloads import table

import clusterscore as cs

NAMES = [name for name, measure in cs.MEASURES.items() if measure.family.without_one]
GROUPS, ITEMS, SCORES = (3, 8, 20), (400, 1500, 5000), (0.1, 0.5, 0.8, 0.95)
NEAR_CHANCE = (2, 3, 8), (400, 1500), (0, 0.01, 0.03), ("equal", "skewed")
SAMPLED = ("pair_precision", "pair_recall", "pair_f1", "bcubed_f1")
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


def items(runs=2000):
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


def entities(shape, rng, classes=20_000):
    """A truth, and two results that each split 10% of the rows and merge 10% of the classes.

    Even entities have 1 to 5 rows and merge in twos. Skewed ones have up to 300, and form heaps.
    """
    is_even = shape == "even"
    sizes = rng.integers(1, 6, classes) if is_even else rng.zipf(2.2, classes).clip(1, 300)
    truth, preds = np.arange(classes).repeat(sizes), []
    for _ in range(2):
        cluster, merged = np.arange(classes), rng.choice(classes, classes // 10, replace=False)
        heaps = np.arange(len(merged)) // 2 if is_even else rng.zipf(1.3, len(merged)) % 500
        cluster[merged] = classes + heaps
        alone = 2 * classes + np.arange(len(truth))
        preds.append(np.where(rng.random(len(truth)) < 0.9, cluster[truth], alone))
    return truth, preds


def sample_coverage(shape, drawn, m, runs):
    """How often 1.96 errors reach the whole's score, and the better result is called worse."""
    rng = np.random.default_rng([len(shape), len(drawn), m])
    hits = []
    for _ in range(20):
        truth, preds = entities(shape, rng)
        preds.sort(key=lambda pred: -cs.evaluate(truth, pred).pair_f1)
        whole, sizes = cs.evaluate(truth, preds[0]), np.bincount(truth)
        for _ in range(runs // 20):
            chosen = rng.choice(len(sizes), m, replace=False)
            if drawn == "classes_by_size":
                chosen = truth[rng.choice(len(truth), m)]
            labelled = np.where(np.isin(truth, chosen), truth, np.nan)
            ranking = cs.compare(labelled, preds, sample=drawn)
            report = ranking.reports["0"]
            held = [abs(report[x] - whole[x]) <= 1.96 * report.se(x) for x in SAMPLED]
            hits.append([*held, ranking.best == "1" and not ranking.clusterings[1].tied])
    return [shape, f"`{drawn}`", str(m), *(f"{x:.1%}" for x in np.mean(hits, axis=0))]


def samples(runs=1000):
    cases = product(("even", "skewed"), ("classes", "classes_by_size"), (100, 400), [runs])
    with Pool() as pool:
        rows = pool.starmap(sample_coverage, cases, 1)
    titles = [cs.MEASURES[name].title for name in SAMPLED]
    table(["Entities", "Sample", "Classes", *titles, "The better is called worse"], rows)


def study_alarms(methods, datasets, seeds, runs):
    """Methods with one mean, whose spreads over seeds and over 12 datasets differ sixfold."""
    rng, alarms = np.random.default_rng([methods, datasets, seeds]), 0
    truth = np.arange(datasets * 100) % 2
    per = np.arange(datasets * 100) // 100
    for _ in range(runs):
        spreads, preds = rng.uniform(1, 6, methods), {}
        for method, spread in enumerate(spreads):
            suits = rng.normal(0, spread, datasets) if datasets >= 6 else 0
            wrong = 25 + suits + rng.normal(0, spread, (seeds, datasets))
            preds[str(method)] = truth ^ (np.arange(len(truth)) % 100 < wrong.round()[:, per])
        study = cs.benchmark(truth, preds, per=per, by="purity")
        alarms += any(method.tied is False for method in study.methods)
    return [str(methods), str(datasets), str(seeds), f"{alarms / runs:.1%}"]


def studies(runs=500):
    with Pool() as pool:
        rows = pool.starmap(study_alarms, product((2, 20), (1, 3, 12), (1, 10), [runs]), 1)
    table(["Equal methods", "Data sets", "Runs", "Studies with one called worse"], rows)


if __name__ == "__main__":
    for part in sys.argv[1:] or ("items", "samples", "studies"):
        globals()[part]()
