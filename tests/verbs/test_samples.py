"""A truth that is a sample of whole classes."""

from contextlib import nullcontext

import numpy as np
import oracles
import pytest

import clusterscore as cs


def population(seed=0, classes=3000):
    """Entities of 1 to 5 records, and three results: too eager, good and too shy."""
    rng = np.random.default_rng(seed)
    truth = np.arange(classes).repeat(rng.integers(1, 6, classes))
    alone = classes + np.arange(len(truth))
    preds = {"eager": truth // 3, "good": np.where(rng.random(len(truth)) < 0.95, truth, alone)}
    return truth, preds | {"shy": np.where(rng.random(len(truth)) < 0.6, truth, alone)}


def labelled(truth, classes, seed):
    chosen = np.random.default_rng(seed).choice(truth.max() + 1, classes, replace=False)
    return np.where(np.isin(truth, chosen), truth, np.nan)


@pytest.mark.parametrize("case", oracles.cases("measures")["sample"], ids=lambda x: x["name"])
def test_known_values(case):
    report = cs.evaluate(case["truth"], case["pred"], sample=case["sample"])
    for name, expected in case["scores"].items():
        assert [report[name], report.se(name)] == pytest.approx(expected, abs=1e-12)
    found = report.to_dict()
    assert (found["scores"]["purity"], found["se"]["pair_f1"]) == (None, report.se("pair_f1"))
    with pytest.raises(cs.InputError, match="cannot estimate ari"):
        report["ari"]


def test_an_unstated_sample_is_refused_and_partial_annotation_is_not():
    truth, preds = population()
    some = labelled(truth, 100, 0)
    with pytest.raises(cs.InputError, match=r"(?s)sample='classes'.*sample='rows'"):
        cs.evaluate(some, preds["eager"])
    assert cs.evaluate(some, preds["eager"], sample="rows").pair_precision > 0.9
    cells, clusters = oracles.noisy(2000, 8)
    assert cs.evaluate(np.where(np.arange(2000) % 10, np.nan, cells), clusters).n == 200


@pytest.mark.parametrize("name", ["pair_precision", "pair_f1", "bcubed_precision", "bcubed_f1"])
def test_estimates_centre_on_the_whole_and_errors_match_their_spread(name):
    truth, preds = population()
    reports = [
        cs.evaluate(labelled(truth, 150, x), preds["eager"], sample="classes") for x in range(150)
    ]
    estimates = [report[name] for report in reports]
    assert np.mean(estimates) == pytest.approx(cs.evaluate(truth, preds["eager"])[name], abs=0.004)
    assert np.mean([x.se(name) for x in reports]) == pytest.approx(np.std(estimates), rel=0.2)
    whole = cs.evaluate(truth, preds["eager"])[name]
    assert (
        np.mean([x.interval(name).low <= whole <= x.interval(name).high for x in reports]) >= 0.93
    )


def test_a_comparison_ranks_by_pair_f1_with_paired_errors():
    truth, preds = population()
    ranking = cs.compare(labelled(truth, 100, 0), preds, sample="classes")
    assert (ranking.by, ranking.best) == ("pair_f1", "good")
    assert [x.tied for x in ranking.clusterings] == [True, False, False]
    assert "sampling of classes" in ranking.summary()
    assert "Pair F1" in ranking.to_html()


@pytest.mark.parametrize(
    ("policy", "precision"), [("cluster", 2 / 5), ("singletons", 1), ("drop", 1)]
)
def test_unlabelled_noise_follows_the_policy(policy, precision):
    report = cs.evaluate(
        [0, 0, 0, 0, None, None, None, None],
        [1, 1, -1, -1, -1, -1, None, 2],
        sample="classes",
        unassigned=policy,
    )
    assert report.pair_precision == pytest.approx(precision)


@pytest.mark.parametrize(("unlabelled", "is_refused"), [(4, False), (5, False), (6, True)])
def test_a_sample_is_suspected_once_over_half_of_the_clusters_are_unlabelled(
    unlabelled, is_refused
):
    pred = [*np.arange(10).repeat(3), 9]
    truth = [None if x < unlabelled else x for x in pred[:-1]] + [None]
    with pytest.raises(cs.InputError, match="sample") if is_refused else nullcontext():
        assert cs.evaluate(truth, pred).k == 10 - unlabelled


def test_a_sample_with_no_wrong_merge_is_not_certain():
    pred = np.arange(3000) // 3
    report = cs.evaluate(np.where(pred < 100, pred, np.nan), pred, sample="classes")
    assert report.interval("pair_precision").low == pytest.approx(0.025 ** (1 / 100), abs=1e-5)
    assert "0.964 to 1.000" in str(report)


def test_a_class_that_is_drawn_many_times_is_not_underweighted():
    """A few large classes are merged, and every sample of 1,500 rows finds them all."""
    truth = np.append(np.arange(4).repeat(500), 4 + np.arange(4000).repeat(4))
    pred = np.where(truth < 4, 0, truth)
    drawn = truth[np.random.default_rng(0).choice(len(truth), 1500)]
    labelled = np.where(np.isin(truth, drawn), truth, np.nan)
    estimate = cs.evaluate(labelled, pred, sample="classes_by_size")
    whole = cs.evaluate(truth, pred)
    for name in "pair_precision", "bcubed_precision":
        assert estimate[name] == pytest.approx(whole[name], abs=0.01)


def test_a_large_cluster_that_the_sample_missed_widens_the_interval():
    pred = np.append(np.arange(2).repeat(100), 2 + np.arange(1000).repeat(2))
    truth = np.where((pred == 1) | (pred > 100), np.nan, pred)  # cluster 1 has 45% of the pairs
    assert cs.evaluate(truth, pred, sample="classes").interval("pair_precision").low < 0.55
