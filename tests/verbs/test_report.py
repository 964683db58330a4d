from dataclasses import astuple
from math import log

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from oracles import IRIS, TEN, codes, from_counts, labelings, noisy

import clusterscore as cs


def test_iris():
    report = cs.evaluate("species", "k2", data=IRIS)
    assert (report.n, report.k, report.n_classes, report.purity) == (150, 2, 3, 2 / 3)
    assert round(report.ari, 6) == 0.568116


def test_records():
    report = cs.evaluate(*TEN)
    assert astuple(report.clusters[0]) == (
        2,
        5,
        "B",
        0.6,
        2,
        pytest.approx(-0.6 * log(0.6) - 0.4 * log(0.4)),
        0.75,
    )
    assert [astuple(x) for x in report.classes] == [
        ("A", 6, 1, 4 / 6, 2, 1, 0.8, 8 / 11),
        ("B", 4, 2, 0.75, 2, 1, 0.6, 6 / 9),
    ]
    assert report.matching == {1: "A", 2: "B"}


def test_ties_go_to_the_first_label():
    assert cs.evaluate(["b", "a"], [0, 0]).clusters[0].majority == "a"
    assert cs.evaluate(["10", "9"], [0, 0]).clusters[0].majority == "9"


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize("spell", [int, str])
def test_records_go_into_frames(make, spell):
    truth, pred = [spell(i % 7) for i in range(300)], [None, *map(spell, range(299))]
    report = cs.evaluate(truth, pred, unassigned="cluster")
    clusters, classes = make(report.clusters), make(report.classes)
    assert list(clusters.columns) == [
        "label",
        "size",
        "majority",
        "purity",
        "misplaced",
        "entropy",
        "recall",
    ]
    assert clusters["size"].sum() == classes["size"].sum() == 300
    assert (
        classes["label"].sort_values().tolist() == sorted(set(truth))
        if make is pd.DataFrame
        else classes["label"].sort().to_list() == sorted(set(truth))
    )


def test_json_keys():
    keys = "schema n k n_classes floor scores chance coverage clusters classes notes summary"
    found = cs.evaluate(*TEN).to_dict()
    assert list(found) == [
        *keys.split(),
        "truth",
        "pred",
        "weight",
        "rules",
        "se",
        "intervals",
        "segments",
    ]
    assert list(found["scores"]) == list(found["chance"]) == list(cs.MEASURES)
    assert set(cs.MEASURES) <= set(cs.Report.__annotations__)


@pytest.mark.parametrize(
    ("report", "expected"),
    [
        (cs.evaluate(*TEN), ""),
        (cs.evaluate(*noisy(1000, 5)), ""),
        (from_counts([[51, 49], [49, 51]]), "near_floor near_chance"),
        (from_counts([[80], [20]]), "convention near_floor dominant_class"),
        (from_counts([[90, 0], [0, 10]]), ""),
        (from_counts([[88, 2], [1, 9]]), "dominant_class"),
        (cs.evaluate([0, 1] * 20, range(40)), "convention near_chance singletons shattered"),
        (cs.evaluate(np.arange(200) // 100, np.arange(200) // 10), "shattered"),
        (from_counts([[50, 0], [0, 50], [0, 40]]), "unled_classes"),
        (cs.evaluate([0, 0, 1, 1, None], [0, 0, 1, 1, 1]), "hidden_merges"),
        (cs.evaluate([0, 0, 1, 1, None], [0, 0, 1, 1, 2]), ""),
        *(
            (cs.evaluate([a, a, b, b], [0, 0, 1, 1]), "similar_labels")
            for a, b in [("cat", "Cat "), ("é", "e\u0301"), ("1", "1.0"), ("x", "x.")]
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_notes(report, expected):
    assert codes(report) == set(expected.split())


@given(labelings())
def test_misplaced_rows_are_those_that_purity_counts(labels):
    truth, pred = labels
    majority = {x.label: x.majority for x in cs.evaluate(truth, pred).clusters}
    expected = [
        (i, t, p, majority[p])
        for i, (t, p) in enumerate(zip(truth, pred, strict=True), 1)
        if t != majority[p]
    ]
    assert list(map(astuple, cs.misplaced(truth, pred))) == expected


def test_misplaced_rows_follow_the_row_rules():
    truth, pred = ["a", "a", "b", None, "b", "c", "c"], [0, 0, 0, 0, -1, -1, -1]
    assert [row.id for row in cs.misplaced(truth, pred)] == [3, 5]
    assert [row.id for row in cs.misplaced(truth, pred, unassigned="singletons")] == [3]
    for kind in "counts", "sizes":
        found = cs.misplaced(truth, pred, weights=[1, 1, 0, 1, 5, 1, 1], weights_are=kind)
        assert [row.id for row in found] == [6, 7]


def test_a_listing_has_a_column_for_each_level_of_an_index():
    truth = pd.Series(
        list("aab"), pd.MultiIndex.from_product([["s"], [1, 2, 3]], names=["set", "n"])
    )
    assert cs.misplaced(truth, [0, 0, 0]).to_csv().split() == [
        "set,n,class,cluster,majority",
        "s,3,b,0,a",
    ]
