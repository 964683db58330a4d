"""The same rows by every route give the same table, or the same refusal."""

import csv
import re
from collections import Counter

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clusterscore as cs
from clusterscore.files.text import delimited

TYPES = {"id": pa.int64(), "truth": pa.string(), "pred": pa.int64(), "w": pa.float64()}
ROUTES = ["pandas", "polars", "arrow", "polars-lazy", "duckdb", "csv", "large csv", "parquet"]
CLASSES, CLUSTERS = st.sampled_from(["a", "b", "é", None]), st.sampled_from([0, 1, -1, 2**60, None])
WEIGHTS = st.sampled_from([[1], [0, 1], [1, 2, 7], [0.5, 2, 0], [1, 1, 1, -1, None]])
IDS = st.lists(st.integers(0, 9), min_size=1, max_size=7, unique=True) | st.lists(
    st.none() | st.integers(0, 9), min_size=1, max_size=5
)


@pytest.fixture
def saved(tmp_path, monkeypatch):
    def saved(route, name, columns):
        table = pa.table({key: pa.array(cells, TYPES[key]) for key, cells in columns.items()})
        path = tmp_path / name
        if route == "parquet":
            pq.write_table(table, path)
        elif "csv" in route:
            monkeypatch.setattr(delimited, "SMALL", 0 if "large" in route else 1 << 20)
            with path.open("w", newline="", encoding="utf-8") as file:
                rows = (
                    [("NA" if x is None else x) for x in row]
                    for row in zip(*columns.values(), strict=True)
                )
                csv.writer(file).writerows([list(columns), *rows])
        convert = {
            "pandas": lambda: table.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get),
            "polars": lambda: pl.DataFrame(table),
            "arrow": lambda: table,
            "polars-lazy": lambda: pl.LazyFrame(table),
            "duckdb": lambda: duckdb.from_arrow(table),
        }
        return convert.get(route, lambda: path)()

    return saved


def outcome(*args, **options):
    """A table's rows as text, or the words of a refusal that name no input and no value."""
    try:
        rows = cs.count(*args, **options).to_rows()
    except cs.InputError as error:
        return re.sub(r"(in|of) (the \w+ frame|/[^\s,]+)|[:(].*", "", str(error))
    return Counter((str(truth), str(pred), weight) for truth, pred, weight in rows)


def some(data, values, n):
    return data.draw(st.lists(values, min_size=n, max_size=n))


@settings(max_examples=40)
@given(
    st.data(), st.integers(1, 8), st.none() | WEIGHTS, st.sampled_from([None, "counts", "sizes"])
)
def test_one_input(saved, data, n, weights, weights_are):
    columns = {"truth": some(data, CLASSES, n), "pred": some(data, CLUSTERS, n)}
    options = {}
    if weights:
        columns["w"], options = (
            some(data, st.sampled_from(weights), n),
            {"weights_are": weights_are},
        )
    expected = outcome(columns["truth"], columns["pred"], weights=columns.get("w"), **options)
    if not weights:
        by_hand = Counter(zip(map(str, columns["truth"]), map(str, columns["pred"]), strict=True))
        assert expected == Counter((*cell, count) for cell, count in by_hand.items())
    for route in ROUTES:
        frame = saved(route, "one", columns)
        assert (
            outcome("truth", "pred", data=frame, weights=weights and "w", **options) == expected
        ), route


@settings(max_examples=40)
@given(st.data(), IDS, IDS, st.none() | WEIGHTS)
def test_two_inputs_joined_by_id(saved, data, first_ids, second_ids, weights):
    first = {"id": first_ids, "truth": some(data, CLASSES, len(first_ids))}
    second = {"id": second_ids, "pred": some(data, CLUSTERS, len(second_ids))}
    if weights:
        first["w"] = some(data, st.sampled_from(weights), len(first_ids))
    mixtures = some(data, st.tuples(*[st.sampled_from(ROUTES)] * 2), 4)
    found = {}
    for one, other in [*zip(ROUTES, ROUTES, strict=True), *mixtures]:
        frames = [saved(one, "first", first), saved(other, "second", second)]
        found[one, other] = outcome("truth", "pred", data=frames, id="id", weights=weights and "w")
    expected = found["pandas", "pandas"]
    assert found == dict.fromkeys(found, expected)
    if all(None not in ids and len(set(ids)) == len(ids) for ids in (first_ids, second_ids)):
        truth, pred = (
            dict(zip(x["id"], x[y], strict=True)) for x, y in ((first, "truth"), (second, "pred"))
        )
        assert outcome(truth, pred, weights=first.get("w")) == expected
        if not weights and truth.keys() & pred.keys():
            by_hand = Counter((str(truth.get(id)), str(pred.get(id))) for id in truth | pred)
            assert expected == Counter((*cell, count) for cell, count in by_hand.items())


@pytest.mark.parametrize("route", ROUTES)
def test_misplaced_rows_come_in_the_order_of_their_ids(saved, route):
    columns = {"id": [10, 2, 33, 4, 5, 6, 7], "truth": list("bcdaaaa"), "pred": [0] * 7}
    found = cs.misplaced("truth", "pred", data=saved(route, "one", columns), id="id")
    assert [int(row.id) for row in found] == [2, 10, 33]


@pytest.mark.parametrize("route", ["csv", "large csv"])
def test_a_weight_is_a_plain_number(saved, write, route):
    saved(route, "one", {"id": [1]})
    with pytest.raises(cs.InputError, match="1_000"):
        cs.count("t", "p", data=write("t,p,w\na,1,1_000\n"), weights="w")
