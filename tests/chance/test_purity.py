from math import comb, pi, sqrt

import numpy as np
import oracles
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import hypergeom

from clusterscore.chance import purity


def misplaced(clusters, classes):
    return purity.expected_misplaced(
        *(np.unique(x, return_counts=True) for x in (clusters, classes))
    )


@pytest.mark.parametrize("case", oracles.cases("chance"), ids=lambda case: case["name"])
def test_reference_shapes(case):
    sides = (tuple(np.array(case[key]).T) for key in ("cluster_sizes", "class_sizes"))
    assert abs(1 - purity.expected_misplaced(*sides) - case["expected_purity"]) < case["tolerance"]


@given(st.lists(st.integers(1, 25), min_size=1, max_size=6), st.data())
def test_equals_integer_arithmetic(classes, data):
    n = sum(classes)
    cuts = data.draw(st.sets(st.integers(0, n), max_size=8))
    clusters = np.diff(sorted({0, n, *cuts})).tolist()
    assert abs(misplaced(clusters, classes) - oracles.expected_misplaced(clusters, classes)) < 1e-11


@pytest.mark.parametrize(
    ("clusters", "classes", "tolerance"),
    [
        ([4999, 5001], [5000, 5000], 1e-9),
        ([2, 3, 9995], [4999, 5001], 1e-9),
        (range(1, 141), [4935, 4935], 1e-9),
        (range(2, 2002, 2), [500_500, 500_500], 1e-6),  # even sizes: the ripple of ties adds up
        (range(16_000, 40_000, 200), [1_674_000, 1_674_000], 1e-6),
        ([300_000, 700_000], [499_700, 500_300], 1e-6),
    ],
)
def test_two_classes_equal_the_hypergeometric_sum(clusters, classes, tolerance):
    n, total = sum(classes), 0
    assert sum(clusters) == n
    for a in clusters:
        x = np.arange(
            max(0, a // 2 - 4 * int(sqrt(a)) - 20), min(a, a // 2 + 4 * int(sqrt(a)) + 20) + 1
        )
        total += hypergeom.pmf(x, n, classes[0], a) @ np.minimum(x, a - x)
    assert abs(misplaced(list(clusters), classes) - total / n) < tolerance


@pytest.mark.parametrize("a", [10**6, 10**8, 10**10, 10**12, 2**52])
def test_huge_clusters_reach_the_normal_limit(a):
    n = 2**53
    count, expected = np.array([n // a]), 0.5 - sqrt((1 - a / n) / (2 * pi * a))
    half = a * (n // a) // 2
    found = purity.expected_misplaced((np.array([a]), count), (np.array([half]), np.array([2])))
    assert abs(found - expected) < 1e-7


def test_pairs_among_very_many_classes():
    classes = np.random.default_rng(0).integers(1, 3000, 5000) * 2
    n = int(classes.sum())
    together = sum(comb(int(b), 2) for b in classes) / comb(n, 2)
    found = purity.expected_misplaced(
        (np.array([2]), np.array([n // 2])), np.unique(classes, return_counts=True)
    )
    assert abs(found - (1 - together) / 2) < 1e-9


@pytest.mark.parametrize("skew", [0, 0.3, 1])
def test_stand_in_sizes_agree_with_the_full_sum(skew, monkeypatch):
    rng = np.random.default_rng(1)
    shares = np.arange(1, 151) ** -float(skew)
    clusters, classes = (rng.multinomial(5_000_000, p / p.sum()) for p in (rng.random(150), shares))
    quick = misplaced(clusters, classes)
    monkeypatch.setattr(purity, "condense", lambda sizes, counts, *_, **__: (sizes, counts))
    assert abs(quick - misplaced(clusters, classes)) < 1e-7


def test_adjusted_purity_keeps_its_digits_under_a_dominant_class():
    assert oracles.from_counts([[10**9, 1], [1, 1]]).adjusted_purity == pytest.approx(0, abs=1e-8)
    assert oracles.from_counts([[10**9, 0], [1, 3]]).adjusted_purity == pytest.approx(
        0.75, abs=1e-8
    )
