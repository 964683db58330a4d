"""Inputs on which two routes once disagreed."""

import inspect
import pickle
import re
import unicodedata

import duckdb
import numpy as np
import pandas as pd
import pytest

import clusterscore as cs
from clusterscore.files.text import delimited
from clusterscore.inputs.engine import executor, reduced


@pytest.fixture
def in_engine(monkeypatch):
    """Makes every file large, and every table too large to fetch."""
    monkeypatch.setattr(delimited, "SMALL", 0)
    monkeypatch.setattr(reduced, "MOST_CELLS", 0)
    monkeypatch.setattr(reduced, "MOST_PARTS", 5)
    monkeypatch.setattr(executor, "MOST_FETCHED_LABELS", 0)


def stacked(**datasets):
    frames = [pd.DataFrame({"t": t, "m": m, "d": name}) for name, (t, m) in datasets.items()]
    return pd.concat(frames, ignore_index=True)


def test_noise_is_judged_within_each_dataset():
    frame = stacked(
        a=([0, 0, 0, 1, 1, 1], [-2, -2, -2, 1, 1, 1]), b=([0, 0, 1, 1], [-7, -7, -8, -8])
    )
    study = cs.benchmark("t", ["m"], data=frame, per="d", unassigned="singletons")
    assert study["ari"].tolist() == [[pytest.approx(6 / 11), 1]]


def test_a_truth_of_plus_and_minus_one_in_each_dataset():
    frame = stacked(**{name: ([-1, -1, 1, 1], [0, 0, 1, 1]) for name in "abc"})
    assert cs.benchmark("t", ["m"], data=frame, per="d")["ari"].tolist() == [[1, 1, 1]]


def test_one_dataset_whose_truth_is_a_sample():
    sample = ["x", "x", None, "y", "y", *[None] * 7], [0, 0, 0, 1, 1, 1, 2, 3, 4, 5, 6, 7]
    frame = stacked(a=sample, b=([f"c{i // 2}" for i in range(40)], np.arange(40) // 2))
    with pytest.raises(cs.InputError, match=r"dataset 'a'.*looks like a sample"):
        cs.benchmark("t", ["m"], data=frame, per="d")


def test_decomposed_ids_in_a_file_and_a_dict(write):
    ids = [unicodedata.normalize("NFD", x) for x in ("café.jpg", "über.jpg", "a.jpg", "b.jpg")]
    path = write("id,t\n" + "".join(f"{id},{x}\n" for id, x in zip(ids, "xxyy", strict=True)))
    assert cs.evaluate("t", dict(zip(ids, [0, 0, 1, 1], strict=True)), data=path, id="id").ari == 1


@pytest.mark.parametrize(
    "pair", [("1.5", "1.50"), ("\uff21\uff22", "AB"), ("t1;t2", "t3"), ("7", "007")]
)
def test_similar_labels_in_a_large_file(write, in_engine, pair):
    rows = [f"{label},0\n" for label in (*pair, "t1", "t2")]
    with pytest.raises(cs.InputError, match="similar="):
        cs.evaluate("t", "p", data=write("t,p\n" + "".join(rows)))


def test_two_large_classes_against_a_cluster_for_each_row(tmp_path, in_engine):
    frame = pd.DataFrame({"t": (np.arange(110) < 30).astype(int), "p": np.arange(110)})
    frame.to_parquet(path := tmp_path / "a.parquet")
    small, large = (str(cs.evaluate("t", "p", data=x)).partition("\n\n")[2] for x in (frame, path))
    assert small == large


def test_a_report_from_an_engine_pickles(in_engine):
    report = cs.evaluate(
        "t", "p", data=duckdb.sql("SELECT range // 3 t, range // 4 p FROM range(60)")
    )
    assert str(pickle.loads(pickle.dumps(report))) == str(report)


@pytest.mark.parametrize("small", [0, 1 << 20])
@pytest.mark.parametrize(
    ("rows", "labels"),
    [
        ('"5\\" disk",0\na\\b,1\nab,2\n', ['5" disk', "a\\b", "ab"]),
        ("a,0\n\xa0\nb,1\n", ["a", "b"]),
        ("a,0, \nb,1\n", ["a", "b"]),
        ('"a\nb" ,1\nc,2\n', ["a\nb", "c"]),
    ],
)
def test_both_text_readers_agree(write, monkeypatch, small, rows, labels):
    monkeypatch.setattr(delimited, "SMALL", small)
    assert [row[0] for row in cs.count("t", "p", data=write("t,p\n" + rows)).to_rows()] == labels


def test_a_row_of_size_zero_in_compare():
    preds = {"a": [0, 0, 0, 1, 1, -1], "b": [0, 0, 1, 1, 1, 1]}
    sizes = [1.5, 0, 1, 1, 1, 1]
    assert cs.compare([0, 0, 0, 1, 1, 1], preds, weights=sizes, unassigned="cluster").best == "a"


def test_a_case_blind_column_in_an_engine():
    engine = duckdb.connect()
    engine.execute("CREATE TABLE d(t VARCHAR COLLATE NOCASE, p INT)")
    engine.execute(
        "INSERT INTO d VALUES ('a', 0), ('A', 0), ('A', 1), ('a', 1), ('b', 2), ('b', 2)"
    )
    assert cs.count("t", "p", data=engine.table("d")) == cs.count(
        list("aAAabb"), [0, 0, 1, 1, 2, 2]
    )


@pytest.mark.parametrize("most", [0, 1 << 20])
def test_a_frame_that_is_sampled_anew_on_each_pass(monkeypatch, most):
    monkeypatch.setattr(executor, "MOST_FETCHED_LABELS", most)
    engine = duckdb.connect()
    engine.execute(
        "CREATE TABLE d AS SELECT range % 5 t, t + (range % 7 = 0)::INT a, a b FROM range(3000)"
    )
    for _ in range(3):
        ranking = cs.compare("t", ["a", "b"], data=engine.sql("FROM d USING SAMPLE 300 ROWS"))
        assert ranking.clusterings[1].difference == 0


def test_ari_with_sizes_is_not_clipped():
    assert cs.evaluate([0, 0, 1], [0, 1, 0], weights=[100.5, 1, 1]).ari == pytest.approx(
        -0.99, abs=1e-3
    )


@pytest.mark.parametrize(
    "verb", [cs.evaluate, cs.compare, cs.benchmark, cs.diff, cs.sweep, cs.overlap]
)
def test_every_option_shows_in_help_with_a_description(verb):
    names = list(inspect.signature(verb).parameters)
    assert {"data", "id", "ignore"} <= set(names)
    assert re.findall(r"(?m)^    (\w+): ", verb.__doc__) == names


def test_results_can_be_inspected():
    report = cs.evaluate(["a", "a", None, "b"], [0, 0, 0, 1], sample="classes")
    assert "pair_f1" in dict(inspect.getmembers(report))
    assert (hasattr(report, "ari"), "ari" in report, "pair_f1" in report) == (False, False, True)


def test_unsigned_labels_on_dask_past_the_limit_on_cells(monkeypatch):
    import dask.dataframe

    monkeypatch.setattr("clusterscore.inputs.engine.reduced.MOST_CELLS", 0)
    frame = pd.DataFrame({"t": [0, 0, 1, 1, 2**63 + 1], "p": [0, 1, 1, 1, 2]}, dtype="uint64")
    lazy = dask.dataframe.from_pandas(frame, npartitions=2)
    assert cs.evaluate("t", "p", data=lazy).to_text() == cs.evaluate("t", "p", data=frame).to_text()
