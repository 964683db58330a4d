"""Arrays and stores from other programs, and the formats that are only recognised."""

import shutil
import sqlite3

import duckdb
import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.io
import zarr
from oracles import cells

import clusterscore as cs

COLUMNS = {"y": ["cat", "cat", "horse"], "p": [1, 2, 2]}
EXPECTED = {("cat", "1"): 1, ("cat", "2"): 1, ("horse", "2"): 1}
WRITERS = {
    "npz": lambda path: np.savez(path, **COLUMNS, features=np.zeros((3, 4)), other=[1, 2]),
    "mat": lambda path: scipy.io.savemat(
        path, COLUMNS | {"features": np.zeros((3, 4)), "other": [1, 2]}
    ),
    "feather": lambda path: (
        pd.DataFrame(COLUMNS).astype({"y": "category", "p": float}).to_feather(path)
    ),
}


@pytest.mark.parametrize("form", WRITERS)
def test_named_arrays(tmp_path, form):
    WRITERS[form](path := tmp_path / f"labels.{form}")
    assert cells(cs.count("y", "p", data=path)) == EXPECTED
    if form != "feather":
        for name, cause in ("features", "shape"), ("other", "lengths"):
            with pytest.raises(cs.InputError, match=cause):
                cs.count("y", name, data=path)


def test_an_npz_archive_is_never_unpickled(tmp_path):
    np.savez(path := tmp_path / "a.npz", y=np.array([{}, {}]), p=[1, 2])
    with pytest.raises(cs.InputError, match="pickle"):
        cs.count("y", "p", data=path)


def test_a_modality_with_some_of_the_cells_in_another_order(tmp_path):
    tables = {"obs": ("uvwx", {"y": [1, 1, 2, 2]}), "mod/rna/obs": ("xvu", {"leiden": [9, 8, 7]})}
    with h5py.File(path := tmp_path / "a.h5mu", "w") as file:
        for place, (index, columns) in tables.items():
            for name, values in (columns | {"_index": np.array(list(index), "S1")}).items():
                file[f"{place}/{name}"] = values
            file[place].attrs.update({"_index": "_index", "column-order": list(columns)})
    found = cells(cs.count("y", "rna:leiden", data=path))
    assert set(found) == {("1", "7"), ("1", "8"), ("2", None), ("2", "9")}


@pytest.mark.parametrize("inside", [".", "cells.zarr"])
def test_a_zipped_zarr_store(tmp_path, inside):
    obs = zarr.open_group(tmp_path / "top" / inside, mode="w").create_group("obs")
    obs.attrs.update({"_index": "_index", "column-order": ["y", "p"]})
    for name in "_index", "y", "p":
        obs[name] = np.arange(3)
    path = shutil.make_archive(tmp_path / "cells", "zip", tmp_path / "top")
    assert cs.evaluate("y", "p", data=path).k == 3


def test_an_unread_format_is_named_with_a_route_that_works(tmp_path):
    frame = pd.DataFrame(COLUMNS)
    frame.to_stata(tmp_path / "Stata")
    frame.to_pickle(tmp_path / "pickle")
    frame.to_sql("labels", sqlite := sqlite3.connect(tmp_path / "SQLite"))
    with duckdb.connect(tmp_path / "DuckDB") as engine:
        engine.from_df(frame).create("labels")
    for name in "Stata", "pickle", "SQLite", "DuckDB":
        with pytest.raises(cs.InputError, match=f"is a {name}"):
            cs.count("y", "p", data=tmp_path / name)
    with duckdb.connect(tmp_path / "DuckDB") as engine:
        for data in (
            pd.read_stata(tmp_path / "Stata"),
            pd.read_sql("select * from labels", sqlite),
            engine.table("labels"),
        ):
            assert cs.count("y", "p", data=data).n == 3
    sqlite.close()


def test_rttm_turns_are_scored_only_when_their_fields_are_named(write, run, run_json):
    turn = "SPEAKER rec 1 {}.00 4.50 <NA> <NA> {} <NA> <NA>\n"
    files = [
        write("".join(turn.format(5 * i, x) for i, x in enumerate(who)), who)
        for who in ("ABAB", "xxyy")
    ]
    advice = "--truth 8 --pred 8 --weight 5 --by-order"
    assert advice in run("score", *files)[2]
    assert run_json("score", *files, *advice.split())["scores"]["purity"] == 0.5
