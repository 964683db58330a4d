"""Rows that were labelled at random within clusters stand for the whole clustering."""

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import labelings

import clusterscore as cs


def labelled_within(rows, sizes):
    """A truth and clusters of these sizes, in which `rows` counts the labelled items by class."""
    truth = []
    for row, size in zip(rows, sizes, strict=True):
        truth += [*np.repeat(range(len(row)), row).tolist(), *[None] * (size - sum(row))]
    return truth, np.repeat(range(len(sizes)), sizes)


WORKED = labelled_within(
    [[8, 1, 1], [0, 10, 0], [0, 0, 0], [0, 5, 5], [0, 0, 3], [0, 0, 0]], [1000, 40, 50, 600, 3, 1]
)


def test_a_worked_example(monkeypatch):
    monkeypatch.setattr("clusterscore.inputs.engine.reduced.MOST_CELLS", 0)
    frame = pd.DataFrame({"t": WORKED[0], "p": WORKED[1]})
    for data in frame, duckdb.from_df(frame):
        report = cs.evaluate("t", "p", data=data, sample="within_clusters")
        interval = report.interval("purity")
        assert [report.k, report.purity, interval.low, interval.high] == pytest.approx(
            [6, 0.704841, 0.333429, 0.882161], abs=1e-4
        )
        assert "cannot show whether classes are split" in report.summary()
        assert report.to_dict()["scores"]["ari"] is None


def test_an_uneven_sample_is_refused_until_it_is_explained():
    sample = labelled_within([[12, 8, 0], [0, 20, 0], [0, 0, 20]], [9000, 500, 500])
    with pytest.raises(cs.InputError, match=r"(?s)20 of 9,000.*within_clusters"):
        cs.evaluate(*sample)
    assert cs.evaluate(*sample, sample="within_clusters").purity == pytest.approx(0.64)
    assert cs.evaluate(*sample, sample="rows").purity == pytest.approx(52 / 60)
    with pytest.raises(cs.InputError, match="uniformly"):
        cs.compare(sample[0], [sample[1]], sample="within_clusters")


@given(st.integers(0, 999), st.sampled_from([3, 300, 5000]), st.sampled_from([0.01, 0.3]))
def test_rows_drawn_uniformly_are_never_called_uneven(seed, k, share):
    rng = np.random.default_rng(seed)
    pred = (k * rng.random(20_000) ** 3).astype(int)
    truth = np.where(rng.random(len(pred)) < share, pred, np.nan)
    assert not cs.evaluate(truth, pred, sample="rows")._selection.census.labelling.is_uneven


@given(labelings(), st.sampled_from([None, "cluster", "singletons", "drop"]))
def test_with_every_row_labelled_the_estimates_are_the_scores(labels, policy):
    truth = [0, 0, *labels[0]]
    pred = [9, 9, *(x - 1 for x in labels[1])]
    whole = cs.evaluate(truth, pred, unassigned=policy)
    report = cs.evaluate(truth, pred, unassigned=policy, sample="within_clusters")
    interval = report.interval("purity")
    assert [interval.low, report.purity, interval.high] == pytest.approx([whole.purity] * 3)
    assert (report.k, report.ari) == (whole.k, pytest.approx(whole.ari))


def test_ari_from_twenty_rows_of_each_cluster_centres_on_the_whole():
    rng = np.random.default_rng(0)
    pred = np.repeat(range(6), [5000, 2000, 300, 100, 50, 50])
    truth = np.where(rng.random(len(pred)) < 0.85, pred % 4, rng.integers(4, size=len(pred)))
    estimates = []
    for _ in range(150):
        chosen = np.concatenate(
            [rng.choice(np.flatnonzero(pred == i), 20, False) for i in range(6)]
        )
        known = np.where(np.isin(np.arange(len(pred)), chosen), truth, np.nan)
        estimates.append(cs.evaluate(known, pred, sample="within_clusters").ari)
    assert np.mean(estimates) == pytest.approx(cs.evaluate(truth, pred).ari, abs=0.03)
