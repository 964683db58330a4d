import csv
import io
import shlex

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest

import clusterscore as cs
from clusterscore.files.text import delimited
from clusterscore.inputs.sources import frames

N = 3000
RNG = np.random.default_rng(0)
PRED = (60 * RNG.random(N) ** 2).astype(int)
TRUTH = np.where(RNG.random(N) < 0.8, PRED % 5, RNG.integers(5, size=N))
PURITY = cs.evaluate(TRUTH, PRED).purity
AWKWARD = ["{:05}", "={}+1", "MARCH{}", "{}-1", "'t {}", "1234567890123{}", "é{}"]


def filled(sheet):
    """Most of its rows labelled, and then sorted. The text of a row gives away its position."""
    frame = pd.read_csv(io.StringIO(sheet.lstrip("\ufeff")), dtype=str)
    frame["class"] = [f"c{TRUTH[int(text.split()[1])]}" for text in frame["text"]]
    frame.loc[frame.index[-40:], "class"] = None
    return frame.sort_values("class")


def result(ids=None):
    frame = pd.DataFrame({"text": [f"post {i}" for i in range(N)], "cluster": PRED})
    return (
        frame if ids is None else frame.assign(key=[ids[i % len(ids)].format(i) for i in range(N)])
    )


@pytest.mark.parametrize("ids", ["named", "index", "none"])
@pytest.mark.parametrize("saved_as", ["csv", "xlsx"])
@pytest.mark.parametrize("small", [0, 1 << 20])
def test_the_printed_command_scores_the_filled_sheet(
    run, run_json, tmp_path, monkeypatch, ids, saved_as, small
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(delimited, "SMALL", small)
    result(AWKWARD if ids == "named" else None).to_csv("result.csv", index=ids == "index")
    named = ["--id", "key"] if ids == "named" else []
    _, sheet, advice = run(
        "to-label", "result.csv", "--pred", "cluster", "--rows", 300, "--seed", 1, *named
    )
    assert "cluster" not in sheet
    frame = filled(sheet)
    getattr(frame, "to_csv" if saved_as == "csv" else "to_excel")(f"sheet.{saved_as}", index=False)
    command = shlex.split(advice.splitlines()[-1].replace("sheet.csv", f"sheet.{saved_as}"))
    found = run_json(*command[1:])
    interval = found["intervals"]["purity"]
    assert found["n"] == len(frame) - 40
    assert interval["low"] < PURITY < interval["high"] < interval["low"] + 0.3
    again = cs.evaluate(f"sheet.{saved_as}", "cluster", data="result.csv", sample="within_clusters")
    assert again.purity == pytest.approx(found["scores"]["purity"])


def test_a_spreadsheet_can_change_no_id_and_run_no_text():
    frame = result(AWKWARD).assign(text="=1+1")
    _, *rows = csv.reader(io.StringIO(cs.to_label("cluster", data=frame, id="key").to_csv()))
    assert all(id[0] in "'é" and text == "'=1+1" for id, _, text in rows)


@pytest.mark.parametrize(
    "form", [np.asarray, np.ndarray.tolist, pd.Series, lambda x: dict(enumerate(x.tolist()))]
)
def test_labels_in_memory(form, write):
    rows = cs.to_label(form(PRED), 400, rng=0)
    sheet = {row.id: TRUTH[row.id] for row in rows}
    path = write(
        rows.to_csv().partition("\r")[0] + "".join(f"\n{id},{x}" for id, x in sheet.items())
    )
    known = np.where(np.isin(np.arange(N), list(sheet)), TRUTH, np.nan)
    found = [
        cs.evaluate(x, form(PRED), sample="within_clusters").interval("purity")
        for x in (sheet, path)
    ]
    assert 360 < len(sheet) == len(rows) < 440
    assert found == [cs.evaluate(known, PRED, sample="within_clusters").interval("purity")] * 2


@pytest.mark.parametrize("lazy", [duckdb.from_df, pl.LazyFrame])
def test_only_sizes_and_labelled_rows_leave_an_engine(lazy, tmp_path, monkeypatch):
    frame = result(["r{}"])
    rows = cs.to_label("cluster", 300, data=lazy(frame), id="key", rng=0)
    assert all(row.cells == {"text": f"post {row.id[1:]}"} for row in rows)
    filled(rows.to_csv()).to_csv(path := tmp_path / "sheet.csv", index=False)
    expected = cs.evaluate(path, "cluster", data=frame, sample="within_clusters")
    monkeypatch.setattr(frames, "MAX_FETCHED", N // 4)
    found = cs.evaluate(path, "cluster", data=lazy(frame), sample="within_clusters")
    assert (found.interval("purity"), found.coverage) == (
        expected.interval("purity"),
        expected.coverage,
    )


def test_every_row_of_a_cluster_is_as_likely_and_singletons_are_left_out():
    pred = np.repeat(range(42), [200, *[4] * 40, 1])
    drawn = [row.id for seed in range(400) for row in cs.to_label(pred, 90, rng=seed)]
    shares = np.bincount(drawn, minlength=len(pred)) / 400
    assert shares[-1] == 0
    assert shares[:-1] == pytest.approx(np.full(360, 0.25), abs=0.09)
    assert {pred[row.id] for row in cs.to_label(pred, noise=0, unassigned="drop")} == set(
        range(1, 41)
    )
