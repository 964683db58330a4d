"""Defaults and sentences that must hold on real data."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import IRIS, codes, noisy

import clusterscore as cs

RANKERS = [name for name, measure in cs.MEASURES.items() if measure.ranks_across_k]


@pytest.mark.parametrize(
    ("truth", "label"),
    [([0, 1, 2, -1], -1), (["a", "b", "b", "nan"], "nan"), (["0", "1", "2", "-1.0"], "-1.0")],
)
def test_a_truth_label_that_looks_unknown_needs_a_choice(truth, label):
    with pytest.raises(cs.InputError, match=f"(?s)ignore={label!r}.*ignore=None"):
        cs.evaluate(truth, [0, 1, 1, 1])
    assert [cs.evaluate(truth, [0, 1, 1, 1], ignore=x).n for x in (label, None)] == [3, 4]


@pytest.mark.parametrize("truth", [[-1, 1, -1, 1], [-1, 0, 1, 1], [-2, -1, 0, 1, 2]])
def test_other_negative_classes_are_classes(truth):
    assert cs.evaluate(truth, truth, noise=None).n == len(truth)


def test_the_command_keeps_minus_one_with_an_empty_ignore(write, run, run_json):
    args = "score", write("t,p\n0,0\n1,1\n2,2\n-1,2\n"), "--truth", "t", "--pred", "p"
    assert "--ignore=-1.\n  If it is a real class, use --ignore ''" in run(*args)[2]
    assert [run_json(*args, flag)["n"] for flag in ("--ignore=-1", "--ignore=")] == [3, 4]


def test_hdbscan_s_other_noise_labels():
    truth, pred = [0, 0, 1, 1, 1], [0, 0, -1, -2, -3]
    assert cs.evaluate(truth, pred).k == 4
    assert cs.evaluate(truth, pred, unassigned="drop").n == 2
    assert cs.evaluate(truth, [0, -4, -1, -2, -3], unassigned="drop").n == 4


def test_a_missing_text_among_clusters_needs_a_choice_once_it_matters():
    with pytest.raises(cs.InputError, match="noise='nan'"):
        cs.evaluate([0, 0, 1], ["a", "a", "nan"], unassigned="drop")
    assert cs.evaluate([0, 0, 1], ["a", "a", "nan"], unassigned="drop", noise="nan").n == 2


@given(
    st.sampled_from([(6, 3, 1), (1, 1, 1), (9, 1), (4, 3, 2, 1)]),
    st.integers(1, 12),
    st.integers(2, 8),
    st.integers(0, 99),
)
def test_random_labels_never_beat_pure_clusters_across_k(shares, pieces, k, seed):
    rng = np.random.default_rng(seed)
    truth = rng.choice(len(shares), 600, p=np.array(shares) / sum(shares))
    preds = {
        "random": rng.integers(k, size=600),
        "pure": truth * pieces + rng.integers(pieces, size=600),
    }
    for by in RANKERS:
        try:
            ranking = cs.compare(truth, preds, by=by, ties=False)
            is_draw = by.startswith("exact") and not any(x.score for x in ranking.clusterings)
            assert ranking.best == "pure" or is_draw, by
        except cs.InputError as refusal:
            assert "by='ari'" in str(refusal)
            assert by not in ("ari", "ami")


def test_a_winner_must_beat_one_cluster():
    truth = np.repeat([0, 1, 2], [600, 300, 100])
    preds = {"random": np.arange(1000) % 2, "pure": truth * 9 + np.arange(1000) % 9}
    with pytest.raises(cs.InputError, match=r"one big cluster scores 0\.630"):
        cs.compare(truth, preds, by="pair_f1")


def test_hopeless_candidates_and_copies_do_not_make_a_tie():
    rng, truth = np.random.default_rng(1), noisy(600, 3)[0]
    for follow in np.linspace(0.8, 0.6, 60):
        preds = [
            noisy(600, 3, 0.8)[1],
            np.where(rng.random(600) < follow, truth, rng.integers(3, size=600)),
        ]
        rival = cs.compare(truth, preds).clusterings[1]
        if 2 < -rival.difference / rival.se < 2.5:
            break
    assert rival.tied is False
    more = [*preds, preds[1], *(rng.integers(3, size=600) for _ in range(20))]
    assert cs.compare(truth, more).clusterings[1].tied is False


def test_verdicts_and_intervals_say_what_they_cover():
    truth, good = noisy(500, 3, 0.9)
    ranking, report = cs.compare(truth, [noisy(500, 3, 0.2)[1], good]), cs.evaluate(truth, good)
    assert ranking.best == "1"
    for text in (
        ranking.summary(),
        report.to_html(),
        report.to_dict()["intervals"]["ari"]["covers"],
    ):
        assert "for the sampling of items, but not for random seeds" in text
    twins = cs.compare(truth, {name: good + i for i, name in enumerate("abcdef")})
    assert "have exactly the same" in twins.summary()
    assert twins.notes[0].message.startswith("'a', 'b', 'c', 'd' and 2 more are the same")


def test_a_nearly_perfect_winner_does_not_read_as_perfect():
    truth = np.arange(16_000) % 2
    assert "(0.999)" in cs.compare(truth, {"a": np.append(1, truth[1:])}).summary()


def test_a_swallowed_class_is_shown():
    report = cs.evaluate(["T"] * 500 + ["B"] * 470 + ["rare"] * 30, [0] * 500 + [1] * 500)
    rare = next(x for x in report.classes if x.label == "rare")
    assert (rare.recall, rare.precision, rare.f1) == (1, 0.06, 60 / 530)
    assert report.macro_f1 == pytest.approx((1 + 940 / 970 + 60 / 530) / 3)
    assert (
        report.to_text(top=5)
        .partition("Worst matched classes")[2]
        .splitlines()[1]
        .startswith("rare")
    )


def test_a_report_says_what_it_scored(run, run_json):
    args = "score", IRIS, "--truth", "species", "--pred", "k3"
    found = run_json(*args, "--ignore", "setosa", "--unassigned", "drop")
    assert (found["truth"], found["pred"]) == ("species", "k3")
    assert (found["rules"]["ignore"], found["rules"]["unassigned"]) == (["setosa"], "drop")
    assert "'k3' against 'species'" in run(*args)[1]
    assert "--top takes one value" in run(*args, "--top", "1", "--top", "2")[2]


def test_barcodes_and_gene_counts_are_no_candidates():
    rng, (truth, pred) = np.random.default_rng(0), noisy(400, 5)
    frame = pd.DataFrame({"cell": [f"AC{i}" for i in range(400)], "type": truth, "leiden": pred})
    frame = frame.assign(genes=rng.integers(200, 5000, 400), nFeature_ADT=rng.integers(9, size=400))
    ranking = cs.compare("type", data=frame)
    assert list(ranking.reports) == ["leiden"]
    assert "Skipped the columns 'cell', 'genes', 'nFeature_ADT'" in ranking.reading


def test_tiny_classes_lead_with_pairs():
    truth = np.arange(3000) // 3
    pred = np.where(np.arange(3000) < 30, np.arange(3000) + 5000, np.maximum(truth, 11))
    report = cs.evaluate(truth, pred)
    assert report.summary().endswith(
        "10 of 1,000 classes are split over two or more clusters. 1 of 1,019 clusters mixes two "
        "or more classes."
    )
    scores = str(report).split("\n\n")[2].splitlines()
    assert ("chance" in scores[0], scores[1].startswith("Pair precision")) == (True, True)
    assert ("Rand index" in str(report), codes(report)) == (False, set())
