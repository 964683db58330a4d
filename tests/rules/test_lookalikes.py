"""The check on a join refuses ids that were misread, and lets ids that differ be scored."""

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import clusterscore as cs

KEPT = [f"same{i}" for i in range(20)]
MISREAD = {
    "lost zeros": (["007", "012"], ["7", "12"], "equal as numbers"),
    "floats": (["1", "3"], ["1.0", "3.0"], "equal as numbers"),
    "R's exponent": (["100000"], ["1e+05"], "equal as numbers"),
    "case": (["Ab1", "Cd2"], ["AB1", "CD2"], "case"),
    "mojibake": (["José", "Peña"], ["JosÃ©", "PeÃ±a"], "outside ASCII"),
    "question marks": (["Győr"], ["Gy?r"], "outside ASCII"),
    "accents": (["José"], ["Jose"], "accents"),
    "suffix": (["AAC-1", "GGT-1"], ["AAC", "GGT"], "strip_id='-1'"),
    "folder": (["a.jpg", "b.jpg"], ["img/a.jpg", "img/b.jpg"], "strip_id='img/'"),
    "cut": (
        ["sp|P12345|ALBU_HUMAN", "sp|P22345|HBA1_MOUSE"],
        ["sp|P12345|ALBU_HUMA", "sp|P22345|HBA1_MOUS"],
        "-d 0",
    ),
    "blanks": (["New York", "Los Angeles"], ["New", "York", "Los", "Angeles"], "sep="),
}


def sides(ours, theirs):
    return [pd.DataFrame({"id": KEPT + own, name: 0}) for own, name in ((ours, "t"), (theirs, "p"))]


@pytest.mark.parametrize("kind", MISREAD)
@pytest.mark.parametrize("route", [pd.DataFrame, duckdb.from_df])
@pytest.mark.parametrize("order", [1, -1])
def test_misread_ids_are_refused_until_they_are_said_to_be_exact(kind, route, order):
    *ids, cause = MISREAD[kind]
    options = {"data": [*map(route, sides(*ids[::order]))], "id": "id", "unassigned": "drop"}
    with pytest.raises(cs.InputError, match=f"(?s){cause}.*exact_ids=True"):
        cs.evaluate("t", "p", **options)
    assert cs.evaluate("t", "p", exact_ids=True, **options).n == len(KEPT)


@given(
    st.sampled_from(["r{}", "{}", "patient_{}", "rec-{}-org"]),
    st.sampled_from([0.01, 0.1, 0.4]),
    st.integers(0, 99),
)
def test_records_that_each_side_lacks_are_not_mistaken_for_each_other(form, lacking, seed):
    has = np.random.default_rng(seed).random((2, 1200)) > lacking
    truth, pred = ({form.format(i): i % 3 for i in np.flatnonzero(side)} for side in has)
    assert cs.evaluate(truth, pred, unassigned="drop").n == has.all(axis=0).sum()


def test_r19_is_not_r190():
    assert cs.evaluate("t", "p", data=sides(["r19"], ["r190"]), id="id", unassigned="drop").n == 20


def test_items_numbered_from_zero_and_from_one():
    with pytest.raises(cs.InputError, match="counts from 0"):
        cs.evaluate(dict(enumerate("aabb")), dict(enumerate("xxyy", 1)), unassigned="drop")
