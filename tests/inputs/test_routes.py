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
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import clusterscore as cs
from clusterscore.files.text import delimited
from clusterscore.inputs.engine import reduced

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
        return re.sub(
            r" between .*|(in|of) (the \w+ frame|/[^\s,]+)|[:(].*|\n.*|\.$",
            "",
            str(error),
            flags=re.M,
        )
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


TEXTS = ["a", "A", "b", "b c", "c", "a;b", "é", "7", "7.0", "-1", "-2", "-9", "1.5", "Unknown"]
NUMBERS = [0, 1, 2, 3, 4, -1, -2, -9, 2**60]
LABELS = st.sampled_from([TEXTS, NUMBERS]).flatmap(
    lambda pool: st.lists(st.sampled_from([*pool, None]), min_size=1, max_size=5, unique=True)
)
OPTIONS = st.fixed_dictionaries(
    {"unassigned": st.sampled_from([None, "cluster", "singletons", "drop"])},
    optional={
        "ignore": st.sampled_from([None, -1, "a", 7]),
        "noise": st.sampled_from([None, -2, "b", 0]),
        "sample": st.sampled_from(["rows", "classes"]),
    },
)


def labelled(data):
    """Columns of awkward labels, each with a type of its own."""
    n = data.draw(st.integers(2, 14))
    columns = [some(data, st.sampled_from(data.draw(LABELS)), n) for _ in "tp"]
    assume(all(any(x is not None for x in column) for column in columns))
    return pa.table({"id": range(n), "t": columns[0], "p": columns[1]})


def said(*args, **options):
    """All that a report says, but for where it was read from."""
    try:
        report = cs.evaluate(*args, **options)
    except cs.InputError as error:
        return re.sub(r"/tmp\S+", "the file", str(error))
    scores = {name: x if x is None else round(x, 9) for name, x in report._all_scores()[0].items()}
    return scores, report.notes, report.coverage, report.to_text(width=200).partition("\n\n")[2]


def with_low_limits(patch):
    patch.setattr(delimited, "SMALL", 0)
    patch.setattr(reduced, "MOST_CELLS", 0)
    patch.setattr(reduced, "MOST_PARTS", 2)


@settings(max_examples=30)
@given(st.data(), OPTIONS)
def test_frames_say_the_same_in_memory_and_in_an_engine(data, options):
    table = labelled(data)
    expected = said("t", "p", data=table, **options)
    assert said("t", "p", data=pl.LazyFrame(table), **options) == expected
    with pytest.MonkeyPatch.context() as patch:
        with_low_limits(patch)
        halves = [pl.LazyFrame(table.select(["id", name])) for name in "tp"]
        for frames in duckdb.from_arrow(table), halves:
            assert said("t", "p", data=frames, id="id", **options) == expected


@settings(max_examples=30)
@given(st.data(), OPTIONS, st.sampled_from([None, "merge", "keep"]))
def test_small_and_large_files_say_the_same(tmp_path, data, options, similar):
    pl.DataFrame(labelled(data)).write_csv(path := tmp_path / "labels.csv")
    file = cs.read(path, similar=similar)
    expected = said("t", "p", data=file, **options)
    with pytest.MonkeyPatch.context() as patch:
        with_low_limits(patch)
        assert said("t", "p", data=file, **options) == expected


@settings(max_examples=60)
@given(st.data(), OPTIONS.filter(lambda options: options.get("sample") != "classes"))
def test_a_stack_scores_each_dataset_as_it_would_be_alone(data, options):
    pools = [
        data.draw(st.lists(st.sampled_from([*NUMBERS, None]), min_size=2, max_size=5))
        for _ in "tptp"
    ]
    columns = [pl.Series(some(data, st.sampled_from(pool), 8), dtype=pl.Int64) for pool in pools]
    frames = {
        name: pl.DataFrame({"t": columns[i], "p": columns[i + 1], "d": name})
        for name, i in (("x", 0), ("y", 2))
    }

    def scores(**inputs):
        try:
            study = cs.benchmark("t", ["p"], **inputs, **options)
        except cs.InputError:
            return "refused"
        return study.datasets, study["ari"].round(9).tolist(), study["k"].tolist(), study.notes

    assert scores(data=pl.concat(frames.values()), per="d") == scores(data=frames)


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from(["a", "b", ",", ",", "\n", "\n", '"', " ", "\xa0", "\\"]), max_size=14)
)
def test_both_text_readers_read_any_text_alike(write, pieces):
    path = write("t,p\n" + "a,1\n" * 30 + "".join(pieces) + "\nb,2\n")

    def cells():
        try:
            return cs.count("t", "p", data=cs.read(path, similar="keep")).to_rows()
        except cs.InputError as error:
            return str(error)

    expected = cells()
    with pytest.MonkeyPatch.context() as patch:
        with_low_limits(patch)
        assert cells() == expected
