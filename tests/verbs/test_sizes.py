"""Weights that are sizes: each row is one item, however large."""

import pickle
from itertools import combinations, permutations

import numpy as np
import oracles
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import labelings

import clusterscore as cs

CASES = oracles.cases("measures")
SIZES = {"weights_are": "sizes"}
TRUTH, PRED, WEIGHTS = list("aaabbc"), [0, 0, 1, 1, -1, -1], [9, 1, 2.5, 4, 1, 3]


@pytest.mark.parametrize("case", CASES["sizes"] + CASES["element_centric"], ids=lambda x: x["name"])
def test_known_values(case):
    options = {"weights": case["weights"], **SIZES} if "weights" in case else {}
    report = cs.evaluate(case["truth"], case["pred"], **options)
    assert {name: report[name] for name in case["scores"]} == pytest.approx(
        case["scores"], abs=1e-12
    )


@given(labelings(10, 3), st.randoms())
def test_a_pair_weighs_the_product_of_its_sizes(labels, random):
    sizes = [random.uniform(0.1, 50) for _ in labels[0]]
    pairs = [
        (t == u, p == q, v * w)
        for (t, p, v), (u, q, w) in combinations(zip(*labels, sizes, strict=True), 2)
    ]
    agreeing, total = sum(w for x, y, w in pairs if x == y), sum(w for *_, w in pairs)
    assert cs.evaluate(*labels, weights=sizes, **SIZES).rand == pytest.approx(
        agreeing / total if pairs else 1
    )


def test_chance_and_p_values_shuffle_whole_items():
    report = cs.evaluate(TRUTH, PRED, weights=WEIGHTS)
    every = [cs.evaluate(TRUTH, order, weights=WEIGHTS) for order in set(permutations(PRED))]
    for name in "purity", "inverse_purity", "nmi", "pair_f1", "bcubed_recall":
        assert report.chance(name) == pytest.approx(np.mean([x[name] for x in every]), abs=0.005)
    assert report.ami == pytest.approx(
        (report.nmi - report.chance("nmi")) / (1 - report.chance("nmi"))
    )
    exact = np.mean([x.purity >= report.purity - 1e-12 for x in every])
    assert report.p_value(shuffles=1500, rng=0) == pytest.approx(exact, abs=0.04)


@pytest.mark.parametrize("skew", [1, 3])
def test_random_clusters_average_zero(skew):
    rng = np.random.default_rng(0)
    truth, sizes = rng.integers(4, size=120), rng.lognormal(0, skew, 120)
    reports = [cs.evaluate(truth, rng.permutation(truth), weights=sizes) for _ in range(150)]
    for name in "ari", "ami":
        scores = [report[name] for report in reports]
        assert abs(np.mean(scores)) < 3 * np.std(scores) / 150**0.5


def test_a_singleton_is_one_item_and_every_row_is_counted():
    report = cs.evaluate([*TRUTH, "a"], [*PRED, 0], weights=[*WEIGHTS, 0], unassigned="singletons")
    assert (report.n, report.k, report.weight) == (6, 4, 20.5)
    assert (report.coverage.read, report.coverage.dropped) == (7, 1)
    assert all(
        words in report.to_text(width=300)
        for words in ("items' sizes", "permutations", "total size")
    )


def test_a_cluster_s_recall_counts_dropped_rows():
    report = cs.evaluate(TRUTH, PRED, weights=WEIGHTS, unassigned="drop")
    assert {x.label: x.recall for x in report.clusters} == {0: 10 / 12.5, 1: 4 / 5}


def test_tables_add_pickle_and_ignore_row_order():
    whole = cs.count(TRUTH, PRED, weights=WEIGHTS)
    parts = [cs.count(TRUTH[i::2], PRED[i::2], weights=WEIGHTS[i::2], **SIZES) for i in (1, 0)]
    added = pickle.loads(pickle.dumps(sum(parts)))
    truth, pred, sizes = zip(*whole.to_rows()[::-1], strict=True)
    assert added == whole == cs.count(truth, pred, weights=sizes)
    assert cs.Report(added).to_dict() == cs.Report(whole).to_dict()
    with pytest.raises(cs.InputError, match="cannot be added"):
        whole + cs.count(TRUTH, PRED)


def test_only_ambiguous_weights_are_refused():
    with pytest.raises(cs.InputError, match=r"(?s)weights_are='sizes'.*weights_are='counts'"):
        cs.count([0, 0, 1], [0, 0, 1], weights=[2, 3, 4])
    assert cs.count([0, 0, 1], [0, 1, 1], weights=[2, 3, 4]).n == 9
    assert cs.count([0, 0, 1], [0, 0, 1], weights=[1, 0, 1]).n == 2
    with pytest.raises(cs.InputError, match="must be whole"):
        cs.count([0], [0], weights=[0.5], weights_are="counts")


def test_ari_shows_its_own_chance_where_two_items_have_nearly_all_the_size():
    truth, sizes = [0, 0, 1, 1, 2, 2, 3], [1e6, 1e6, 1, 1, 1, 1, 0.5]
    mean = np.mean([cs.evaluate(truth, x, weights=sizes).ari for x in set(permutations(truth))])
    assert mean > 0.1
    assert cs.evaluate(truth, truth[::-1], weights=sizes).chance("ari") == pytest.approx(
        mean, abs=0.01
    )


def test_the_largest_part_of_a_class_of_outliers_is_its_largest_item():
    options = {"weights": [1.5, 2, 3, 7], "unassigned": "singletons"}
    assert "has 7 of its 10" in cs.evaluate(list("aacc"), [0, 0, -1, -1], **options).summary()
