"""How often intervals hold the population's score, and how often equal methods are called worse.

python benchmarks/coverage.py [items] [purity] [clusters] [samples] [judged] [studies]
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
SAMPLED = [f"{x}_{y}" for x in ("pair", "bcubed") for y in ("precision", "recall", "f1")]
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


def holds(interval, value):
    return interval.low - 1e-12 <= value <= interval.high + 1e-12


def spread(title, shares, *more):
    low, median = np.percentile(shares, [0, 50])
    return [
        title,
        str(len(shares)),
        f"{low:.1%}",
        f"{median:.1%}",
        str(sum(x < 0.93 for x in shares)),
        *more,
    ]


def purity_coverage(k, classes, n, mixing, runs):
    """Each cluster's classes are drawn from a Dirichlet law. A large `mixing` makes near ties."""
    rng = np.random.default_rng([k, classes, n, int(10 * mixing)])
    sizes = np.arange(1, k + 1) ** -0.7
    cells = rng.dirichlet(np.full(classes, mixing), k).T * sizes / sizes.sum()
    true = {"purity": cells.max(axis=0).sum(), "inverse_purity": cells.max(axis=1).sum()}
    samples = [report(x.reshape(cells.shape)) for x in rng.multinomial(n, cells.ravel(), runs)]
    return [
        np.mean([holds(x.interval(name), value) for x in samples]) for name, value in true.items()
    ]


def purity(runs=1000):
    cases = product((1, 4, 25, 150), (2, 7, 40), (40, 600, 20_000, 10**7), (0.1, 1, 1000), [runs])
    with Pool() as pool:
        shares = np.array(pool.starmap(purity_coverage, cases, 1))
    table(
        ["Measure", "Settings", "Lowest", "Median", "Under 93%"],
        map(spread, ("Purity", "Inverse purity"), shares.T),
    )


def labelled_rows(design, pred, rng):
    """About 300 rows, drawn in one of the ways that `within_clusters` allows."""
    if design == "`to_label`":
        return [row.id for row in cs.to_label(pred, 300, rng=rng)]
    if design == "Rows drawn uniformly":
        return rng.choice(len(pred), 300, replace=False)
    rows = rng.permutation(len(pred))
    rows = rows[np.argsort(pred[rows], kind="stable")]
    place = np.arange(len(rows)) - np.searchsorted(pred[rows], pred[rows])
    chosen = rng.permutation(np.flatnonzero(np.bincount(pred) > 1))[:30]
    return rows[(place < 10) & np.isin(pred[rows], chosen)]


def cluster_coverage(design, k, skew, quality, runs):
    rng = np.random.default_rng([len(design), k, int(10 * skew), len(quality)])
    shares = np.arange(1, k + 1) ** -float(skew)
    pred = rng.choice(k, 20_000, p=shares / shares.sum())
    follows = {
        "nearly pure": np.full(k, 0.98),
        "mixed": rng.uniform(0.2, 0.9, k),
        "a few bad": np.where(rng.random(k) < 0.1, 0.1, 1),
        "large ones bad": np.where(np.arange(k) <= k // 50, 0.3, 0.97),
    }[quality]
    truth = np.where(
        rng.random(len(pred)) < follows[pred], pred % 12, rng.integers(12, size=len(pred))
    )
    true = cs.evaluate(truth, pred).purity
    found = []
    for _ in range(runs):
        sheet = {int(row): truth[row] for row in labelled_rows(design, pred, rng)}
        interval = cs.evaluate(sheet, pred, sample="within_clusters").interval("purity")
        found.append([holds(interval, true), interval.high - interval.low])
    return np.mean(found, axis=0)


def clusters(runs=300):
    rows = []
    for design in "`to_label`", "Ten rows from each of 30 clusters", "Rows drawn uniformly":
        qualities = "nearly pure", "mixed", "a few bad", "large ones bad"
        with Pool() as pool:
            found = np.array(
                pool.starmap(
                    cluster_coverage,
                    product([design], (15, 400, 8000), (0, 1), qualities, [runs]),
                    1,
                )
            )
        rows.append(spread(design, found[:, 0], f"{found[:, 1].mean():.2f}"))
    table(["Sample", "Settings", "Lowest", "Median", "Under 93%", "Mean width"], rows)


def judged_coverage(n, matches, error, runs):
    """Pairs of which a share `matches` match, and a share `error` are wrongly together or apart."""
    rng = np.random.default_rng([n, int(100 * matches), int(100 * error)])
    hit = matches * (1 - error)
    precision = hit / (hit + (1 - matches) * error)
    true = [precision, 1 - error, 2 / (1 / precision + 1 / (1 - error))]
    left = np.arange(n)
    found = []
    for _ in range(runs):
        is_match = rng.random(n) < matches
        together = is_match ^ (rng.random(n) < error)
        sample = cs.evaluate(
            cs.judged(left, left + n, is_match), np.append(left, np.where(together, left, left + n))
        )
        found.append(
            [holds(sample.interval(name), x) for name, x in zip(SAMPLED, true, strict=False)]
        )
    return np.mean(found, axis=0)


def judged(runs=1000):
    with Pool() as pool:
        shares = np.array(
            pool.starmap(
                judged_coverage, product((30, 600), (0.1, 0.6), (0.01, 0.1, 0.3), [runs]), 1
            )
        )
    table(
        ["Of the judged pairs", "Settings", "Lowest", "Median", "Under 93%"],
        map(spread, ("Precision", "Recall", "F1"), shares.T),
    )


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
    """How often an interval holds the whole's score, and the better result is called worse."""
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
            held = [holds(report.interval(x), whole[x]) for x in SAMPLED]
            hits.append([*held, ranking.best == "1" and not ranking.clusterings[1].tied])
    return [shape, f"`{drawn}`", str(m), *(f"{x:.1%}" for x in np.mean(hits, axis=0))]


def samples(runs=1000):
    cases = product(("even", "skewed"), ("classes", "classes_by_size"), (100, 400, 2000), [runs])
    with Pool() as pool:
        rows = pool.starmap(sample_coverage, cases, 1)
    titles = [cs.MEASURES[name].title for name in SAMPLED]
    table(["Entities", "Sample", "Classes", *titles, "The better is called worse"], rows)


def study_alarms(methods, datasets, seeds, runs):
    """Methods with one mean, whose spreads over seeds and over 12 datasets differ sixfold.

    Then the first is made worse by 8 errors in 100 items, to see how often that is found.
    """
    rng = np.random.default_rng([methods, datasets, seeds])
    items = np.arange(datasets * 1000)
    truth = items % 2
    per = items // 1000
    verdicts = []
    for _ in range(runs):
        wrong = []
        for sd in rng.uniform(1, 6, methods):
            suits = rng.normal(0, sd, datasets) if datasets >= 6 else 0
            wrong.append(25 + suits + rng.normal(0, sd, (seeds, datasets)))
        found = []
        for handicap in 0, 8:
            errors = [x + (0 if i else handicap) for i, x in enumerate(wrong)]
            preds = {str(i): truth ^ (items % 1000 < 10 * x[:, per]) for i, x in enumerate(errors)}
            study = cs.benchmark(truth, preds, per=per, by="purity")
            found.append(next(x.tied is False for x in study.methods if x.name == "0"))
        verdicts.append(found)
    return [
        str(methods),
        str(datasets),
        str(seeds),
        *(f"{x:.1%}" for x in np.mean(verdicts, axis=0)),
    ]


def studies(runs=300):
    cases = product((2, 7), [(1, 5), (3, 5), (6, 1), (12, 1), (12, 5)])
    with Pool() as pool:
        rows = pool.starmap(study_alarms, [(methods, *case, runs) for methods, case in cases], 1)
    table(
        ["Methods", "Datasets", "Runs", "A best one is called worse", "A worse one is found"], rows
    )


if __name__ == "__main__":
    for part in sys.argv[1:] or ("items", "purity", "clusters", "samples", "judged", "studies"):
        globals()[part]()
