"""Slow, plain references that share no code with the package, and the tests' common inputs."""

import json
from collections import Counter
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import cache
from itertools import combinations, permutations
from math import comb, log, sqrt
from pathlib import Path

import numpy as np
from hypothesis import strategies as st

import clusterscore as cs

ROOT = Path(__file__).parent.parent
IRIS = str(ROOT / "examples" / "iris.csv")
TEN = list("AAAAAABBBB"), [1, 1, 1, 1, 2, 2, 1, 2, 2, 2]
HOSTILE = [
    "<b>x</b>",
    "=1+1",
    "$5_to_$10",
    "[red]x",
    "東京",
    "a\x1b[31mb",
    "_hidden",
    "</svg><script>",
]


def cases(name):
    return json.loads((ROOT / "tests" / "data" / f"{name}.json").read_text("utf-8"))


def labelings(most=24, groups=5):
    rows = st.lists(
        st.tuples(st.integers(0, groups), st.integers(0, groups)), min_size=1, max_size=most
    )
    return rows.map(lambda rows: tuple(map(list, zip(*rows, strict=True))))


def noisy(n, groups, follow=0.7, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.integers(groups, size=n)
    return truth, np.where(rng.random(n) < follow, truth, rng.integers(groups, size=n))


def from_counts(counts):
    return cs.Report(cs.Table.from_counts(counts, rows="classes"))


def cells(table):
    return {(truth, pred): count for truth, pred, count in table.to_rows()}


def codes(result):
    return {note.code for note in result.notes}


def scores(truth, pred):
    """Each measure that needs no chance level, from its definition, item by item."""
    n, both, classes, clusters = (
        len(truth),
        Counter(zip(truth, pred, strict=True)),
        Counter(truth),
        Counter(pred),
    )
    same = [(t == u, p == q) for (t, p), (u, q) in combinations(zip(truth, pred, strict=True), 2)]
    tp, in_class, in_cluster = (
        same.count((True, True)),
        sum(x for x, _ in same),
        sum(y for _, y in same),
    )
    h_class, h_cluster, h_both = (
        -sum(x / n * log(x / n) for x in c.values()) for c in (classes, clusters, both)
    )
    mi = h_class + h_cluster - h_both
    precision = sum(both[t, p] / clusters[p] for t, p in zip(truth, pred, strict=True)) / n
    recall = sum(both[t, p] / classes[t] for t, p in zip(truth, pred, strict=True)) / n
    size = max(len(classes), len(clusters))

    def best(weight):
        options = permutations([*clusters, *[None] * (size - len(clusters))], len(classes))
        return max(
            sum(weight(t, p) for t, p in zip(classes, option, strict=True)) for option in options
        )

    e = sum(map(min, sorted(classes.values())[::-1], sorted(clusters.values())[::-1])) / n
    exact = [n for (t, p), n in both.items() if n == classes[t] == clusters[p]]
    return {
        "exact_precision": len(exact) / len(clusters),
        "exact_recall": len(exact) / len(classes),
        "exact_f1": 2 * len(exact) / (len(classes) + len(clusters)),
        "exact_accuracy": sum(exact) / n,
        "purity": sum(max(both[t, p] for t in classes) for p in clusters) / n,
        "inverse_purity": sum(max(both[t, p] for p in clusters) for t in classes) / n,
        "best_match_f1": sum(
            b / n * max(2 * both[t, p] / (b + a) for p, a in clusters.items())
            for t, b in classes.items()
        ),
        "macro_f1": sum(
            max(2 * both[t, p] / (b + a) for p, a in clusters.items()) for t, b in classes.items()
        )
        / len(classes),
        "element_centric": sum(
            both[t, p] / max(classes[t], clusters[p]) for t, p in zip(truth, pred, strict=True)
        )
        / n,
        "matched_accuracy": best(lambda t, p: both[t, p]) / n,
        "nca": (best(lambda t, p: both[t, p] / classes[t]) - 1) / (len(classes) - 1),
        "pair_sets_index": max(
            0, (best(lambda t, p: both[t, p] / max(classes[t], clusters[p])) - e) / (size - e)
        ),
        "rand": sum(x == y for x, y in same) / len(same),
        "pair_precision": tp / in_cluster,
        "pair_recall": tp / in_class,
        "pair_f1": 2 * tp / (in_class + in_cluster),
        "pair_jaccard": tp / (in_class + in_cluster - tp),
        "fowlkes_mallows": tp / sqrt(in_class * in_cluster),
        "mi": mi,
        "nmi": 2 * mi / (h_class + h_cluster),
        "homogeneity": mi / h_class,
        "completeness": mi / h_cluster,
        "v_measure": 2 * mi / (h_class + h_cluster),
        "vi": h_both - mi,
        "bcubed_precision": precision,
        "bcubed_recall": recall,
        "bcubed_f1": 2 * precision * recall / (precision + recall),
    }


def expected_misplaced(cluster_sizes, class_sizes):
    """1 - expected purity as a fraction: F(m) is a coefficient in a product of polynomials."""
    n, wanted = sum(class_sizes), Counter(cluster_sizes)
    top, total = max(wanted), Fraction(0)
    for m in range(top):
        ways = np.array([1], object)
        for b in class_sizes:
            ways = np.convolve(ways, np.array([comb(b, t) for t in range(min(m, b) + 1)], object))[
                : top + 1
            ]
        total += sum(
            Fraction(c * ways[a], comb(n, a)) for a, c in wanted.items() if m < a < len(ways)
        )
    return total / n


def ami(counts):
    """AMI under each mean, from the textbook sum in 60 digits."""
    with localcontext(prec=60):
        ln = cache(lambda x: Decimal(x).ln())
        b, a = (Counter(np.sum(counts, axis).tolist()) for axis in (1, 0))
        n = int(np.sum(counts))
        h1, h2 = (ln(n) - sum(c * x * ln(x) for x, c in side.items()) / n for side in (a, b))
        observed = sum(x * ln(x) for x in np.ravel(counts).tolist() if x)
        chance = Decimal(0)
        for x, cx in a.items():
            for y, cy in b.items():
                low, weight, total, mass = max(0, x + y - n), Decimal(1), 0, 0
                for t in range(low, min(x, y) + 1):
                    total, mass = total + (weight * t * ln(t) if t else 0), mass + weight
                    weight = weight * (x - t) * (y - t) / ((t + 1) * (n - x - y + t + 1))
                chance += cx * cy * total / mass
        mi, emi = (h1 + h2 - ln(n) + s / n for s in (observed, chance))
        means = {
            "arithmetic": (h1 + h2) / 2,
            "geometric": (h1 * h2).sqrt(),
            "min": min(h1, h2),
            "max": max(h1, h2),
        }
        return {name: float((mi - emi) / (mean - emi)) for name, mean in means.items()}


def unnamed(result):
    """A result's JSON, without the names of the columns that it came from."""
    found = result.to_dict()
    return found | {"truth": None, "pred": None, "rules": found["rules"] | {"weights": None}}
