from collections import Counter
from math import sqrt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import labelings
from scipy.stats import beta

import clusterscore as cs
from clusterscore.stats import binomial


@given(
    st.floats(0.001, 0.999),
    st.sampled_from([1, 2.5, 30, 1e4, 1e9]),
    st.sampled_from([0.5, 0.95, 0.999]),
)
def test_binomial_limits_equal_scipy_s(share, n, level):
    x = share * n
    low, high = beta.ppf([(1 - level) / 2, (1 + level) / 2], [x, x + 1], [n - x + 1, n - x])
    found = binomial.low(share, n, level), binomial.high(share, n, level)
    assert found == pytest.approx((low, high), abs=1e-4 * (high - low))


def test_binomial_limits_of_huge_counts_equal_the_normal_ones():
    """SciPy's own quantiles lose digits here."""
    half = 1.959964 * sqrt(0.8 * 0.2 / 1e15)
    found = binomial.low(0.8, 1e15, 0.95), binomial.high(0.8, 1e15, 0.95)
    assert found == pytest.approx((0.8 - half, 0.8 + half), rel=0, abs=1e-4 * 2 * half)


@given(labelings(60), st.booleans())
def test_the_interval_follows_its_formula(labels, is_inverse):
    truth = labels[0]
    apart = [x if x else 100 + i for i, x in enumerate(labels[1])]
    inner, outer = (apart, truth) if is_inverse else (truth, apart)
    right = sure = 0
    for group in set(outer):
        t, *others = sorted(
            Counter(x for x, y in zip(inner, outer, strict=True) if y == group).values(),
            reverse=True,
        )
        right += t
        sure += t - min(t, 1 / t + sum(u / (t - u + sqrt(t + u) / 2) for u in others))
    n = len(truth)
    low = beta.ppf(0.025, sure, n - sure + 1) if sure else 0
    high = beta.ppf(0.975, right + 1, n - right) if right < n else 1
    report = cs.evaluate(*labels, noise=0, unassigned="singletons")
    found = report.interval("inverse_purity" if is_inverse else "purity")
    assert (found.low, found.high) == pytest.approx((low, high), abs=1e-4)


def test_it_holds_the_true_purity_where_the_sample_s_is_far_too_high():
    rng = np.random.default_rng(0)
    shares = rng.dirichlet(np.full(5, 3), 20) / 20
    true = shares.max(axis=1).sum()
    held = 0
    for counts in rng.multinomial(200, shares.ravel(), 100):
        found = cs.Report(cs.Table.from_counts(counts.reshape(20, 5), rows="clusters")).interval(
            "purity"
        )
        held += found.low <= true <= found.high
    assert held >= 93
