from itertools import permutations
from statistics import fmean

import numpy as np
import oracles
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from oracles import TEN, from_counts, labelings

import clusterscore as cs
from clusterscore import MEASURES


@pytest.mark.parametrize("case", oracles.cases("published"), ids=lambda case: case["name"])
def test_published_tables(case):
    report = from_counts(case["counts"])
    assert {name: report[name] for name in case["scores"]} == pytest.approx(
        case["scores"], abs=1e-12
    )
    assert {name: report.chance(name) for name in case["chance"]} == pytest.approx(
        case["chance"], abs=1e-12
    )
    for name, printed in case["printed"].items():
        assert abs(report[name] - printed) <= max(10 ** -len(str(printed)[2:]), 1e-12)


@given(labelings(groups=4))
def test_scores_equal_their_definitions(labels):
    report = cs.evaluate(*labels)
    assume(not report._selection.summary.trivial)
    expected = oracles.scores(*labels)
    assert set(MEASURES) - set(expected) == {"ari", "ami", "adjusted_purity"}  # tested by shuffling
    assert {name: report[name] for name in expected} == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    ("truth", "pred"),
    [("aaabbc", "xxyyzz"), ("aaaabbb", "xxxxxyz"), ("aabbcd", "xxxyyy"), ("aaab", "wxyz")],
)
def test_chance_is_the_mean_over_all_shuffles(truth, pred):
    report = cs.evaluate(list(truth), list(pred))
    shuffled = [cs.evaluate(list(truth), list(order)) for order in set(permutations(pred))]
    for name in MEASURES:
        if (chance := report.chance(name)) is not None:
            assert chance == pytest.approx(fmean(other[name] for other in shuffled), abs=1e-12), (
                name
            )
    if not report._selection.summary.trivial:
        for adjusted, plain in {"ari": "rand", "ami": "nmi", "adjusted_purity": "purity"}.items():
            mean = fmean(other[plain] for other in shuffled)
            assert report[adjusted] == pytest.approx((report[plain] - mean) / (1 - mean), abs=1e-12)


@given(labelings(), st.randoms())
def test_names_and_row_order_change_nothing(labels, random):
    rows, names = list(zip(*labels, strict=True)), random.sample("abcdefgh", 8)
    random.shuffle(rows)
    before = cs.evaluate(*labels)
    assert cs.evaluate(*zip(*rows, strict=True)).to_dict() == before.to_dict()
    renamed = cs.evaluate([names[t] for t, _ in rows], [9 - p for _, p in rows])
    assert renamed.to_dict()["scores"] == pytest.approx(before.to_dict()["scores"], abs=1e-15)


@given(labelings(), st.randoms())
def test_splitting_never_lowers_purity(labels, random):
    truth, pred = labels
    split = cs.evaluate(truth, [2 * p + random.randrange(2) for p in pred])
    assert split.purity >= cs.evaluate(truth, pred).purity >= split.floor


@given(labelings())
def test_formulas_stay_in_range_without_clipping(labels):
    report = cs.evaluate(*labels)
    for name, measure in MEASURES.items():
        raw = measure.function(measure.family.observed(report._selection.summary))
        for value in (raw, report.chance(name) or 0):
            assert measure.low - 1e-12 <= value <= measure.high + 1e-12, name


@given(labelings())
def test_identical_partitions_are_exactly_perfect(labels):
    report = cs.evaluate(labels[0], [7 - x for x in labels[0]])
    assert {name: report[name] for name in MEASURES if name != "mi"} == {
        name: float(name != "vi") for name in MEASURES if name != "mi"
    }


@pytest.mark.parametrize(
    ("truth", "pred", "zero", "one"),
    [
        (
            "aaab",
            "xxxx",
            "ari ami nmi v_measure adjusted_purity homogeneity",
            "completeness pair_recall",
        ),
        (
            "aaaa",
            "xxxy",
            "ari ami nmi v_measure adjusted_purity completeness",
            "homogeneity purity",
        ),
        (
            "aabb",
            "wxyz",
            "ari ami fowlkes_mallows pair_f1 adjusted_purity",
            "purity pair_precision",
        ),
        (
            "abcd",
            "xxyy",
            "ari ami fowlkes_mallows pair_f1 adjusted_purity",
            "pair_recall completeness",
        ),
    ],
)
def test_conventions(truth, pred, zero, one):
    report = cs.evaluate(list(truth), list(pred))
    assert {report[name] for name in zero.split()} == {0}
    assert {report[name] for name in one.split()} == {1}
    assert all(report.chance(name) == report[name] for name in MEASURES)
    assert "convention" in oracles.codes(report)
    for mean in ("geometric", "min", "max"):
        assert (
            cs.metrics.adjusted_mutual_info_score(list(truth), list(pred), average_method=mean) == 0
        )


def test_ten_items():
    report = cs.evaluate(*TEN)
    assert (report.purity, report.floor) == (0.7, 0.6)
    assert report.chance("purity") == pytest.approx(139 / 210, abs=1e-12)
    assert report.chance("matched_accuracy") is None


@pytest.mark.parametrize("x", [60_000, 10**9, 2**49])
def test_pair_counts_do_not_overflow(x):
    tp, margin, total = 17 * x * x - 5 * x, 25 * x * x - 5 * x, 50 * x * x - 5 * x
    expected = (tp * total - margin**2) / (margin * total - margin**2)
    assert from_counts([[4 * x, x], [x, 4 * x]]).ari == expected


def test_an_unknown_measure_lists_the_known():
    with pytest.raises(cs.InputError, match=r"(?s)no measure called 'f1'.*pair_f1"):
        cs.evaluate(*TEN)["f1"]


@given(
    st.integers(0, 10**6),
    st.integers(2, 30),
    st.integers(2, 30),
    st.sampled_from([0.1, 0.4, 2, 30]),
)
def test_matching_equals_the_dense_solver(seed, rows, columns, rate):
    from scipy.optimize import linear_sum_assignment

    counts = np.random.default_rng(seed).poisson(rate, (rows, columns)) + np.eye(
        rows, columns, dtype=int
    )
    report, best = from_counts(counts), counts[linear_sum_assignment(counts, maximize=True)].sum()
    assert report.matched_accuracy == best / counts.sum()
    assert sum(counts[i, j] for j, i in report.matching.items()) == best
    assert len(set(report.matching.values())) == len(report.matching)


def test_matching_may_leave_groups_out_and_solves_components_apart():
    from scipy.sparse import block_diag

    assert from_counts([[10, 1], [1, 0]]).matched_accuracy == 10 / 12
    assert (
        from_counts(block_diag([[[5, 4], [4, 0]], [[3, 3], [3, 3]]] * 1000)).matched_accuracy
        == 14 / 25
    )


def test_a_costly_matching_is_left_out_until_it_is_asked_for(monkeypatch):
    monkeypatch.setattr("clusterscore.measures.assignment.QUICK", 1)
    report = from_counts([[3, 3], [3, 3]])
    printed = report.to_dict()
    assert printed["scores"]["matched_accuracy"] is None
    assert printed["notes"][-1]["code"] == "costly_matching"
    assert report.matched_accuracy == 0.5


@pytest.mark.parametrize("shape", [(70, 90), (90, 70), (5, 3)])
@pytest.mark.parametrize("diagonal", [0, 2, 50])
def test_full_tables_match_as_sparse_ones_do(shape, diagonal):
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    counts = np.random.default_rng(0).poisson(1.5, shape) + diagonal * np.eye(*shape, dtype=int)
    best = counts[min_weight_full_bipartite_matching(csr_array(counts + 1), maximize=True)].sum()
    truth, pred = (x.ravel().repeat(counts.ravel()) for x in np.indices(shape))
    assert cs.metrics.matched_accuracy_score(truth, pred) == best / counts.sum()
    assert cs.evaluate(truth, pred).matched_accuracy == best / counts.sum()
