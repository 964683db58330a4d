"""A ground truth of pairs that were judged to match or not."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.stats import binomtest

import clusterscore as cs

IDS = st.integers(0, 7)
PAIRS = st.dictionaries(st.frozensets(IDS, min_size=2, max_size=2), st.booleans(), min_size=1)


def judged(pairs):
    return cs.judged(*map(list, zip(*map(sorted, pairs), strict=True)), list(pairs.values()))


@given(
    PAIRS,
    st.lists(st.integers(-1, 2), min_size=8, max_size=8),
    st.sampled_from([None, "cluster", "singletons", "drop"]),
)
def test_scores_count_only_the_judged_pairs(pairs, pred, policy):
    clusters = [i + 10 if x < 0 and policy == "singletons" else x for i, x in enumerate(pred)]
    kept = {x: y for x, y in pairs.items() if policy != "drop" or all(pred[i] >= 0 for i in x)}
    assume(kept)
    together = [is_match for (i, j), is_match in kept.items() if clusters[i] == clusters[j]]
    report = cs.evaluate(judged(pairs), pred, unassigned=policy)
    assert (report.n, report.coverage.read) == (len(kept), len(pairs))
    assert report.to_dict()["judged"]["false_negatives"] == sum(kept.values()) - sum(together)
    if together:
        expected = binomtest(sum(together), len(together))
        found = report.interval("pair_precision")
        assert report.pair_precision == expected.statistic
        assert (found.low, found.high) == pytest.approx(expected.proportion_ci(), abs=1e-4)


@given(PAIRS, st.lists(st.tuples(IDS, IDS, st.integers(0, 4)), max_size=12))
def test_a_sweep_equals_scoring_each_cut(pairs, links):
    links = [(*min(map(sorted, pairs)), 2), *links]
    curve = cs.sweep(judged(pairs), cs.links(*zip(*links, strict=True)))
    for cut, threshold in enumerate(curve.threshold):
        report = cs.evaluate(judged(pairs), curve.cut(threshold=threshold))
        assert {name: curve[name][cut] for name in curve.scores} == {
            name: report[name] for name in curve.scores
        }
    assert "of the judged pairs" in curve.summary()
    assert "of the judged pairs" in curve.to_html()


def test_repeats_conflicts_and_missing_judgements():
    report = cs.evaluate(
        cs.judged(list("abca"), list("badc"), [0.9, True, None, 0]), dict.fromkeys("abc", 1)
    )
    assert (report.n, report.coverage.no_truth, report.pair_precision) == (2, 1, 0.5)
    with pytest.raises(cs.InputError, match="both to match and not"):
        cs.judged(list("ab"), list("ba"), [1, 0])
    with pytest.raises(cs.InputError, match="not a judgement"):
        cs.judged(["a"], ["b"], ["unsure"])
    with pytest.raises(cs.InputError, match="was given judged pairs"):
        cs.diff(cs.judged(["a"], ["b"], [1]), dict.fromkeys("ab", 1))


def test_a_comparison_tests_its_lead_on_the_same_pairs():
    ids = np.arange(600)
    truth = cs.judged(ids[:-1], ids[1:], ids[:-1] % 3 < 2)
    ranking = cs.compare(
        truth, {"right": ids // 3, "merged": ids // 6, "nearly": np.minimum(ids // 3, 198)}
    )
    assert [(x.name, x.tied) for x in ranking.clusterings] == [
        ("right", True),
        ("nearly", True),
        ("merged", False),
    ]
    assert "judged pairs" in ranking.summary()
    assert "Pair F1" in ranking.to_html()


def test_splink_s_table_of_labels(tmp_path, run, run_json):
    ids = ["source_dataset_l", "unique_id_l", "source_dataset_r", "unique_id_r"]
    rows = [["a", 1, "b", 1, 1.0], ["a", 2, "b", 1, 0.0], ["a", 2, "b", 2, 1.0]]
    pd.DataFrame(rows, columns=[*ids, "clerical_match_score"]).to_csv(
        labels := tmp_path / "l.csv", index=False
    )
    clusters = pd.DataFrame({"source": list("aabb"), "id": [1, 2, 1, 2], "cluster": [0, 1, 0, 2]})
    clusters.to_csv(result := tmp_path / "r.csv", index=False)
    args = [
        "score",
        labels,
        result,
        *(f"--truth-id={x}" for x in ids),
        "--id",
        "source",
        "--id",
        "id",
    ]
    advice = "--truth-format judged --truth clerical_match_score"
    assert advice in run(*args, "--truth-format", "links")[2]
    scores = run_json(*args, *advice.split())["scores"]
    assert (scores["pair_precision"], scores["pair_recall"]) == (1, 0.5)
