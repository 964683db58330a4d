"""Files in which rows could go unread are refused, and the advice gives every row."""

import pandas as pd
import pytest

import clusterscore as cs


def test_a_header_that_was_sorted_into_the_rows(write):
    rows = ["ant,0", "bee,0", "wasp,1", "yak,2"] * 5
    with pytest.raises(cs.InputError, match="on line 11, but there are rows of data above"):
        cs.count("species", "k", data=write("\n".join(sorted([*rows, "species,k"]))))
    titled = "\n".join(["site,Kew", "year,1936", "species,k", *rows])
    assert cs.count("species", "k", data=write(titled)).n == 20


def test_a_first_row_of_counts_that_runs_in_order(write):
    path = write("cat,1,2,3\ndog,9,0,1\nfox,0,8,1\n")
    with pytest.raises(cs.InputError, match="names or counts"):
        cs.count(data=cs.read(path, matrix="classes"))
    assert cs.count(data=cs.read(path, matrix="classes", header=False)).n == 25


def test_a_text_part_beside_parquet_parts(tmp_path):
    frame = pd.DataFrame({"t": [0, 1], "p": [0, 1]})
    frame.to_parquet(tmp_path / "part-0.parquet")
    frame.to_csv(tmp_path / "part-1.csv")
    with pytest.raises(cs.InputError, match=r"part-1\.csv is not one"):
        cs.count("t", "p", data=tmp_path)
