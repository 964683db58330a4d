"""A summary must not claim more than the data shows."""

import numpy as np
import pytest

import clusterscore as cs


def test_no_pairs_is_not_perfect_precision():
    in_twos, alone = np.arange(100) // 2, np.arange(100)
    assert "precision is undefined" in cs.evaluate(in_twos, alone).summary()
    assert "100%" not in cs.evaluate(alone, in_twos).summary()


def test_the_floor_of_a_sample_counts_the_singletons():
    pred = np.array([0] * 40 + [1] * 20 + list(range(2, 142)))
    truth = np.where(np.arange(200) % 2, pred, np.nan)
    assert cs.evaluate(truth, pred, sample="within_clusters").floor == pytest.approx(0.2)


def test_new_outliers_are_a_change():
    assert "50 items left a cluster" in cs.diff([0] * 50 + [1] * 50, [0] * 50 + [-1] * 50).summary()


def test_overlap_says_what_purity_ignores():
    covers = cs.overlap([0] * 50 + [1] * 50, [0] * 5 + [-1] * 90 + [1] * 5)
    assert "ignores the 90 items" in covers.summary()


def test_a_rival_with_gaps_is_shown_as_it_was_scored():
    truth = [0] * 30 + [1] * 30
    page = cs.compare(
        truth, {"a": truth, "b": [None] * 10 + truth[10:]}, unassigned="singletons"
    ).to_html()
    assert "10 items left a cluster" in page
    assert "were removed" not in page


def test_a_linked_id_is_never_an_outlier_word():
    truth = {"none": 0, "b": 0, "c": 1, "d": 1}
    assert cs.evaluate(truth, cs.links(["none", "c"], ["b", "d"]), unassigned="drop").n == 4


def test_a_study_whose_first_run_is_empty_prints():
    assert "m has a mean ARI of 1.000" in str(
        cs.benchmark([0, 0, 1, 1], {"m": [[None] * 4, [0, 0, 1, 1]]})
    )


def test_a_sweep_says_when_no_link_is_best():
    truth = dict(zip("abcdef", [0, 1, 2, 3, 4, 4], strict=True))
    curve = cs.sweep(truth, cs.links(["a", "c"], ["b", "d"], [0.9, 0.8]), by="bcubed_f1")
    assert [note.code for note in curve.notes] == ["no_links_better"]
    assert "0.909" in curve.notes[0].message
