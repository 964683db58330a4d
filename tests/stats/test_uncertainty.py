from itertools import permutations

import numpy as np
import pytest
from oracles import TEN, from_counts, noisy

import clusterscore as cs
from clusterscore.inputs.sources.coding import code
from clusterscore.stats.jackknife import left_out

SMOOTH = [name for name, measure in cs.MEASURES.items() if measure.family.without_one]


@pytest.mark.parametrize("name", [name for name in SMOOTH if name != "ami"])
def test_one_update_for_each_cell_equals_leaving_out_each_item(name):
    truth, pred = noisy(40, 4)
    pred[:6] = -1
    report = cs.evaluate(truth, pred, unassigned="singletons")
    selection = report._selection
    found = left_out(cs.MEASURES[name], selection.summary)[
        selection.cells_of(code(truth), code(pred))
    ]
    expected = [
        cs.evaluate(np.delete(truth, i), np.delete(pred, i), unassigned="singletons")[name]
        for i in range(40)
    ]
    np.testing.assert_allclose(found, expected, atol=1e-12)


@pytest.mark.parametrize(
    ("groups", "n", "follow"), [(3, 400, 0.35), (8, 1500, 0.97), (20, 5000, 0.7)]
)
def test_intervals_cover_the_population(groups, n, follow):
    cells = (follow * np.eye(groups) + (1 - follow) / groups) / groups
    whole, rng = from_counts(np.round(cells * 1e14)), np.random.default_rng(0)
    samples = [
        from_counts(rng.multinomial(n, cells.ravel()).reshape(cells.shape)) for _ in range(500)
    ]
    for name in ("ari", "ami", "bcubed_f1"):
        intervals = [sample.interval(name) for sample in samples]
        assert 0.92 <= np.mean([x.low <= whole[name] <= x.high for x in intervals]) <= 0.98, name


def test_no_interval_where_coverage_is_unknown():
    report = cs.evaluate(*noisy(1000, 4))
    assert [name for name in cs.MEASURES if report.interval(name)] == [
        "purity",
        "inverse_purity",
        *SMOOTH,
    ]
    assert report.interval("ari", 0.99).low < report.interval("ari").low < report.ari
    for labels, name, reason in [
        (noisy(1000, 4), "macro_f1", "no valid method"),
        (TEN, "ari", "too few"),
        (noisy(1000, 400), "ari", "under 10 items"),
        (noisy(400, 20), "nmi", "small counts"),
        (noisy(1000, 4, follow=1), "ari", "end of its range"),
    ]:
        report = cs.evaluate(*labels)
        assert report.interval(name) is None
        assert reason in report.why_no_interval(name)


def test_counts_have_an_interval_and_sizes_have_a_reason():
    labels = noisy(1000, 4)
    assert cs.evaluate(*labels, weights=[1] * 1000).interval() == cs.evaluate(*labels).interval()
    sized = cs.evaluate(*labels, weights=[0.5] * 1000)
    assert (sized.interval(), sized.se(), "sizes" in sized.why_no_interval()) == (None, None, True)


def test_the_interval_allows_for_cells_that_the_sample_missed():
    """Rare errors are spread over many cells, so the plain jackknife is too hopeful."""
    cells = (0.97 * np.eye(20) + 0.03 / 20) / 20
    whole, rng = from_counts(np.round(cells * 1e14)), np.random.default_rng(0)
    samples = (
        from_counts(rng.multinomial(3000, cells.ravel()).reshape(20, 20)) for _ in range(400)
    )
    intervals = [x for sample in samples if (x := sample.interval("nmi"))]
    assert len(intervals) > 300
    assert np.mean([x.low <= whole.nmi <= x.high for x in intervals]) >= 0.92


def test_p_value_of_the_ten_items():
    assert cs.evaluate(*TEN).p_value("purity", rng=0) == pytest.approx(132 / 252, abs=0.015)


@pytest.mark.parametrize("name", ["ami", "vi", "matched_accuracy"])
def test_p_value_equals_brute_force_with_noise_as_singletons(name):
    truth, pred = list("aaabbbc"), [0, 0, 1, 1, 1, -1, -1]
    report, sign = cs.evaluate(truth, pred, unassigned="singletons"), -1 if name == "vi" else 1
    others = [
        cs.evaluate(truth, order, unassigned="singletons")[name]
        for order in set(permutations(pred))
    ]
    exact = np.mean(sign * np.array(others) >= sign * report[name] - 1e-12)
    assert report.p_value(name, shuffles=1500, rng=1) == pytest.approx(exact, abs=0.04)


def test_p_value_by_cells_equals_fishers_test():
    from scipy.stats import fisher_exact

    counts = [[25_100, 24_900], [24_900, 25_100]]
    assert from_counts(counts).p_value("ari", shuffles=2000, rng=0) == pytest.approx(
        fisher_exact(counts)[1], abs=0.03
    )


def test_p_value_is_reproducible_never_zero_and_bounded():
    report = cs.evaluate(*noisy(200, 3, follow=0.1))
    assert report.p_value(shuffles=200, rng=5) == report.p_value(
        shuffles=200, rng=np.random.default_rng(5)
    )
    assert cs.evaluate(*noisy(200, 3)).p_value(shuffles=99, rng=0) == 0.01
    assert from_counts([[5], [5]]).p_value() == 1
    with pytest.raises(cs.InputError, match="past the limit"):
        from_counts([[4 * 10**9, 1], [1, 3 * 10**9]]).p_value()
    with pytest.raises(cs.InputError, match=r"(?s)past the limit.*shuffles="):
        report.p_value(shuffles=10**9)


@pytest.mark.parametrize("groups", [2, 3, 8])
def test_unrelated_labels_are_not_set_apart_from_chance(groups):
    reports = [cs.evaluate(*noisy(400, groups, follow=0, seed=seed)) for seed in range(200)]
    for name in ("ari", "ami"):
        intervals = filter(None, (report.interval(name) for report in reports))
        assert np.mean([x.low <= 0 <= x.high for x in intervals]) >= 0.95
