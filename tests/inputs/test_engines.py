"""The same cases on every engine, against the same rows in plain lists and dicts."""

import os
import shutil
import sys

import duckdb
import narwhals as nw
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from oracles import noisy, unnamed

import clusterscore as cs
from clusterscore.inputs.engine import reduced
from clusterscore.inputs.sources import frames as inside

LAZY = ["polars-lazy", "duckdb", "dask", "spark"]
BIG = 2**60
COLUMNS = {
    "id": list(range(8)),
    "text": ["a", "a", "b", None, "b", "東京", "A", "a"],
    "big": [BIG, BIG, BIG + 1, BIG + 1, None, -1, BIG + 2, -1],
    "whole": [BIG, BIG + 1, BIG + 1, BIG, BIG, BIG, BIG + 1, BIG],
    "float": [1.0, 1.0, float("nan"), 2.0, None, -1.0, 2.0, 0.0],
    "^odd 'name\"*$": [True, False] * 4,
    "leiden_0.2": [0, 0, 0, 1, 1, 1, 2, 2],
    "*": [5, 5, 6, 6, 7, 7, 5, 6],
    "weight": [1, 2, 0, 3, 1, 10**12, 1, 2],
}


@pytest.fixture(scope="module")
def dask_client():
    from dask.distributed import Client, LocalCluster

    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster) as client:
        yield client


@pytest.fixture(scope="module")
def spark(need):
    need(shutil.which("java"), "Java, which Spark needs,")
    import pyspark
    from pyspark.sql import SparkSession

    os.environ.update(
        SPARK_LOCAL_IP="127.0.0.1",
        PYSPARK_PYTHON=sys.executable,
        SPARK_HOME=os.path.dirname(pyspark.__file__),
    )
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "2",
    }
    with (
        SparkSession.builder.master("local-cluster[2,1,1024]")
        .config(map=settings)
        .getOrCreate() as session
    ):
        yield session


@pytest.fixture(params=["pandas", "polars", "arrow", *LAZY])
def frame(request):
    """Makes one engine's frame from lists."""
    connection = duckdb.connect()

    def as_pandas(table):  # integers with gaps must not become floats
        columns = {
            n: c.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get if c.null_count else None)
            for n, c in zip(table.column_names, table.columns, strict=True)
        }
        return pd.DataFrame(columns)

    def as_dask(table):
        import dask.dataframe as dd

        request.getfixturevalue("dask_client")
        return dd.from_pandas(as_pandas(table), npartitions=2)

    convert = {
        "pandas": as_pandas,
        "polars": pl.DataFrame,
        "arrow": lambda table: table,
        "polars-lazy": pl.LazyFrame,
        "duckdb": connection.from_arrow,
        "dask": as_dask,
        "spark": lambda table: request.getfixturevalue("spark").createDataFrame(table),
    }[request.param]
    return lambda columns: convert(pa.table(columns))


@pytest.mark.parametrize(
    ("truth", "pred", "weights_are", "policy"),
    [
        ("text", "big", None, "cluster"),
        ("big", "float", "counts", "singletons"),
        ("float", "text", "sizes", "drop"),
        ("^odd 'name\"*$", "leiden_0.2", None, None),
        ("*", "text", "sizes", "singletons"),
    ],
)
def test_reports_are_equal(frame, truth, pred, weights_are, policy):
    options = {"weights_are": weights_are, "unassigned": policy, "ignore": None}
    weights = weights_are and "weight"
    found = cs.evaluate(truth, pred, data=frame(COLUMNS), weights=weights, **options)
    expected = cs.evaluate(COLUMNS[truth], COLUMNS[pred], weights=COLUMNS.get(weights), **options)
    assert unnamed(found) == unnamed(expected)
    assert (found.origin.truth, found.origin.pred) == (truth, pred)


@pytest.mark.parametrize(
    "ids", [[7, 6, 5, 4, 3, 20, 21, 0], [7.0, 6.0, 5.0, 4.0, 3.0, 20.5, 21.0, 0.0]]
)
def test_joins_with_unmatched_ids_and_weights(frame, ids):
    frames = [frame(COLUMNS), frame({"id": ids, "whole": COLUMNS["whole"]})]
    truth, pred = (dict(zip(keys, COLUMNS["whole"], strict=True)) for keys in (COLUMNS["id"], ids))
    found = cs.count("whole", "whole", data=frames, id="id", weights="weight", weights_are="counts")
    assert found == cs.count(truth, pred, weights=COLUMNS["weight"], weights_are="counts")


def test_composite_ids_and_misplaced_rows(frame):
    truth = {"a": ["x", "x", "y"], "b": [1, 2, 1], "label": ["p", "p", "q"]}
    pred = {"a": ["y", "x", "x"], "b": [1, 2, 1], "bin": [0, 0, 0]}
    [row] = cs.misplaced("label", "bin", data=[frame(truth), frame(pred)], id=["a", "b"])
    assert (row.id, row.truth, row.pred, row.majority) == (("y", 1), "q", 0, "p")


def test_comparisons_are_equal(frame):
    truth, first = noisy(300, 4)
    preds = {"k1": first, "k2": noisy(300, 4, 0.6)[1], "k3": first + 5}
    found = cs.compare("truth", "k*", data=frame({"truth": truth} | preds))
    assert unnamed(found) == unnamed(cs.compare(truth, preds))


@pytest.mark.parametrize(
    ("ids", "cause"),
    [
        ([1, 2, 2], "1 id in the prediction frame is repeated: 2"),
        ([1, 2, None], "id is missing in 1 row"),
        ([7, 8, 9], "No id matches"),
        (["01", "02", "03"], "No id matches"),
    ],
)
def test_bad_ids_are_refused(frame, ids, cause):
    frames = [frame({"id": keys, "label": [0, 0, 1]}) for keys in ([1, 2, 3], ids)]
    with pytest.raises(cs.InputError, match=f"(?s){cause}"):
        cs.count("label", "label", data=frames, id="id")


def test_bad_weights_and_labels_are_refused(frame):
    columns = {
        "a": [0, 0, 1, 1],
        "bad": [-1.0, 0.5, None, float("nan")],
        "huge": [2**62] * 4,
        "text": list("1234"),
    }
    for pred, weights, cause in [
        ("a", "bad", "3 weights"),
        ("a", "huge", r"2\^53"),
        ("a", "text", "4 weights"),
        ("bad", None, "fractional"),
        ("b", None, "no column"),
    ]:
        with pytest.raises(cs.InputError, match=f"(?s){cause}"):
            cs.count("a", pred, data=frame(columns), weights=weights)


@pytest.mark.parametrize("frame", LAZY, indirect=True)
def test_the_engine_aggregates_and_only_cells_are_collected(frame, monkeypatch):
    plans, lengths, collect = [], [], inside.collect

    def watch(lazy):
        native = lazy.to_native()
        if lazy.implementation is nw.Implementation.PYSPARK:
            plans.append(native._jdf.queryExecution().executedPlan().toString())
        elif hasattr(native, "optimize"):
            plans.append(native.optimize(fuse=False).expr.tree_repr())
        else:
            plans.append(native.explain())
        columns = collect(lazy)
        lengths.append(len(columns[0]))
        return columns

    monkeypatch.setattr(inside, "collect", watch)
    frames = [frame({"id": range(5000), "label": labels}) for labels in noisy(5000, 3)]
    assert cs.count("label", "label", data=frames, id="id") == cs.count(*noisy(5000, 3))
    assert max(lengths) == 9
    plan = plans[-1].lower()
    assert "join" in plan or "merge" in plan
    assert "aggregat" in plan or "group" in plan


@pytest.mark.parametrize("frame", LAZY, indirect=True)
def test_the_limit_on_cells(frame, monkeypatch):
    data = frame({"a": range(30), "b": range(30)})
    monkeypatch.setattr(inside, "FEW", 5)
    assert cs.count("a", "b", data=data).n == 30
    monkeypatch.setattr(inside, "MAX_FETCHED", 20)
    with pytest.raises(cs.InputError, match=r"(?s)30 distinct pairs.*limit of 20"):
        cs.count("a", "b", data=data)


def test_wide_duckdb_integers_stay_exact():
    relation = duckdb.sql(
        f"SELECT {2**100}::HUGEINT + range AS a, 'x'::ENUM('x') AS b FROM range(2)"
    )
    assert cs.count("a", "b", data=relation) == cs.count([2**100, 2**100 + 1], ["x", "x"])


def test_lazy_frames_need_ids_and_then_join_across_engines():
    lazy, other = pl.LazyFrame({"id": [1], "a": [1]}), duckdb.sql("SELECT 1 AS id, 1 AS a")
    with pytest.raises(cs.InputError, match="no fixed order"):
        cs.count("a", "a", data=[lazy, lazy], by_order=True)
    elsewhere = duckdb.connect().sql("SELECT 1 AS id, 1 AS a")
    for data in [lazy, other], [other, elsewhere]:
        assert cs.count("a", "a", data=data, id="id") == cs.count([1], [1])


def test_fractional_ids_join(frame):
    frames = [frame({"id": ids, "label": [0, 1]}) for ids in ([0.5, 1.5], [1.5, 0.5])]
    assert cs.count("label", "label", data=frames, id="id") == cs.count([0, 1], [1, 0])


def test_a_total_of_exactly_two_to_the_53(frame):
    assert (
        cs.count("a", "a", data=frame({"a": [0, 1], "w": [2**53 - 1, 1]}), weights="w").n == 2**53
    )


def test_duckdb_columns_are_told_apart():
    both = duckdb.sql("FROM (VALUES (0, 0), (0, 1), (1, 0), (1, 1))").project(
        '#1 AS topic, #2 AS "Topic"'
    )
    assert cs.evaluate("topic", "Topic", data=both).ari == -0.5
    joined = duckdb.sql(
        "SELECT * FROM (SELECT range id, range % 2 t FROM range(4)) a "
        "JOIN (SELECT range id, range // 2 p FROM range(4)) b ON a.id = b.id"
    )
    assert cs.evaluate("t", "p", data=joined).ari == -0.5
    moments = duckdb.sql("SELECT make_timestamp_ns(range) AS t, 1 AS p FROM range(3)")
    assert cs.evaluate("t", "p", data=moments).n_classes == 3


def records(spell):
    """Entities of three records, with splits, merges, noise and unlabelled rows."""
    rng = np.random.default_rng(0)
    truth = np.arange(300) // 3
    pred = np.where(rng.random(300) < 0.8, truth, rng.integers(-2, 130, 300))
    pred[::17] = -1
    columns = {"truth": [None if i % 29 == 0 else spell(x) for i, x in enumerate(truth.tolist())]}
    return columns | {
        "pred": [*map(spell, pred.tolist())],
        "other": [*map(spell, (truth // 2).tolist())],
    }


@pytest.fixture
def no_cells(monkeypatch):
    """Forces the summary on a small input, and fails if its cells are fetched."""
    monkeypatch.setattr(reduced, "MOST_CELLS", 0)
    monkeypatch.setattr(inside, "MAX_FETCHED", 120)


def same_words(found, expected):
    return found.to_text(width=200).splitlines()[1:] == expected.to_text(width=200).splitlines()[1:]


@pytest.mark.parametrize("frame", LAZY, indirect=True)
@pytest.mark.parametrize(("spell", "policy"), [(int, "singletons"), (str, "cluster")])
def test_a_summary_from_the_engine_gives_the_same_report(frame, no_cells, spell, policy):
    columns, options = records(spell), {"unassigned": policy, "ignore": 7}
    found = cs.evaluate("truth", "pred", data=frame(columns), **options)
    expected = cs.evaluate(columns["truth"], columns["pred"], **options)
    assert same_words(found, expected), f"{found}\n{expected}"
    scores = {name: score for name, score in found._all_scores()[0].items() if score is not None}
    assert (len(scores), scores) == (
        27,
        pytest.approx({name: expected[name] for name in scores}, abs=1e-12),
    )
    with pytest.raises(cs.InputError, match=r"(?s)limit of 120.*Matching"):
        found["matched_accuracy"]


@pytest.mark.parametrize("policy", [None, "cluster", "singletons", "drop"])
@pytest.mark.parametrize("form", ["csv", "parquet", "floats"])
def test_a_large_file_gives_the_same_page_and_ranking(tmp_path, monkeypatch, policy, form):
    frame, path = (
        pd.DataFrame(records(int), dtype=float if form == "floats" else "Int64"),
        tmp_path / "x",
    )
    if form == "csv":
        path.write_text(frame.to_csv(index=False, na_rep="NA").replace("\n1,", "\n 1 ,"))
    else:
        frame.to_parquet(path)

    def results():
        report = cs.evaluate("truth", "pred", data=path, unassigned=policy)
        ranking = cs.compare("truth", ["pred", "other"], data=path, unassigned="cluster")
        return str(report), report.to_html(), report.clusters, str(ranking), round(report.nca, 12)

    expected = results()
    monkeypatch.setattr(reduced, "MOST_CELLS", 0)
    monkeypatch.setattr("clusterscore.files.text.delimited.SMALL", 0)
    assert results() == expected


@pytest.mark.parametrize("frame", LAZY, indirect=True)
def test_a_sample_fetches_only_its_own_clusters(frame, no_cells):
    columns = records(int)
    columns["truth"] = [x if x and x % 10 == 0 else None for x in columns["truth"]]
    with pytest.raises(cs.InputError, match="looks like a sample"):
        cs.evaluate("truth", "other", data=frame(columns))
    found = cs.evaluate("truth", "other", data=frame(columns), sample="classes")
    assert unnamed(found) == unnamed(
        cs.evaluate(columns["truth"], columns["other"], sample="classes")
    )


def test_a_large_file_is_checked_as_a_small_one_is(write, monkeypatch):
    monkeypatch.setattr(reduced, "MOST_CELLS", 0)
    monkeypatch.setattr("clusterscore.files.text.delimited.SMALL", 0)
    for rows, cause in [
        ("a,1\nA,2\n", "differ only in case"),
        ("0,1\n1,1\n2,1\n-1,1\n", "often means that the class is not known"),
        ("a,1\nb,NA\n", "missing for 1 of 2 rows.*'b'"),
    ]:
        with pytest.raises(cs.InputError, match=f"(?s){cause}"):
            cs.evaluate("t", "p", data=write("t,p\n" + rows))


@pytest.mark.parametrize("frame", LAZY, indirect=True)
def test_a_summary_of_floats_and_booleans(frame, no_cells):
    columns = {"t": [0.0, 0.0, 1.0, float("nan"), 2.0], "p": [True, True, False, False, True]}
    options = {"noise": False, "unassigned": "drop", "ignore": 2}
    assert (
        cs.evaluate("t", "p", data=frame(columns), **options).coverage
        == cs.evaluate(*columns.values(), **options).coverage
    )


@pytest.mark.parametrize("frame", ["polars-lazy", "duckdb", "dask"], indirect=True)
def test_a_summary_of_unsigned_labels(frame, no_cells):
    truth, pred = (np.array(x, np.uint64) + np.uint64(2**63) for x in noisy(60, 4))
    found = cs.evaluate("t", "p", data=frame({"t": truth, "p": pred}))
    assert same_words(found, cs.evaluate(truth, pred))
