import datetime
import subprocess
import sys
from collections import Counter
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from oracles import cells

import clusterscore as cs


class Tensor:
    def __init__(self, values):
        self.values = np.array(values)

    def __array__(self, dtype=None, copy=None):
        return self.values


def two_dictionaries(values):
    return pa.chunked_array(
        [
            pa.array(part, pa.array(values).type).dictionary_encode()
            for part in (values[:2], values[2:])
        ]
    )


ANY = {
    "list": list,
    "tuple": tuple,
    "iterator": iter,
    "objects": lambda v: np.array(v, object),
    "pandas objects": lambda v: pd.Series(v, dtype=object),
    "pandas nullable": lambda v: pd.Series(pd.array(v)),
    "pandas categorical": lambda v: pd.Series(pd.array(v)).astype("category"),
    "pandas arrow": lambda v: pd.Series(pd.arrays.ArrowExtensionArray(pa.array(v))),
    "pandas index": lambda v: pd.Index(pd.array(v)),
    "pandas frame": lambda v: pd.DataFrame({"x": pd.array(v)}),
    "polars": pl.Series,
    "arrow": pa.array,
    "arrow chunks": two_dictionaries,
    "masked": lambda v: np.ma.array(
        [v[0] if x is None else x for x in v], mask=[x is None for x in v]
    ),
}
COMPLETE = {
    "array": np.array,
    "column": lambda v: np.array(v).reshape(-1, 1),
    "nested column": lambda v: [[x] for x in v],
    "strided": lambda v: np.repeat(v, 2)[::2],
    "big-endian": lambda v: np.array(v).astype(np.array(v).dtype.newbyteorder(">")),
    "pandas": pd.Series,
    "tensor": Tensor,
}
LABELS = {
    "small": [3, 3, -1, 0, 3],
    "64-bit": [2**60 + 1, 2**60, 2**60, -(2**62), 2**60 + 1],
    "floats": [2.0, 2.0, -0.0, 0.0, 1e15],
    "text": ["b", "b", "01", "1", "東京 "],
    "bools": [True, True, False, True, False],
}


def check(values, container):
    pred = [i % 2 for i in range(len(values))]
    assert cells(cs.count(container, pred)) == Counter(zip(values, pred, strict=True))


@pytest.mark.parametrize("make", (ANY | COMPLETE).values(), ids=ANY | COMPLETE)
@pytest.mark.parametrize("values", LABELS.values(), ids=LABELS)
@pytest.mark.parametrize("times", [1, 300])
def test_containers(make, values, times):
    check(values * times, make(values * times))


@pytest.mark.parametrize("make", ANY.values(), ids=ANY)
@pytest.mark.parametrize("values", LABELS.values(), ids=LABELS)
def test_missing_labels(make, values):
    check([*values, None], make([*values, None]))


@pytest.mark.parametrize(
    ("values", "container"),
    [
        ([5, 2**63 + 1, 2**63 + 2], list),
        ([2**64 - 1, 2**64 - 2, 0], lambda v: np.array(v, np.uint64)),
        ([2**63 - 1, 2**63 - 2], np.array),
        ([-(2**31), 2**31 - 1, 0], lambda v: np.array(v, np.int32)),
        ([1.0, 2**53 + 1, 2**53], list),
        ([1, 1.0, True, Decimal(2), 2], list),
        ([1e300, 2.0], np.array),
        (["a", "a\0", "a"], list),
        (["a", "a\0", "a"], lambda v: pd.Series(v, dtype=object)),
        (["a", "a\0", "a"], lambda v: pd.Series(v, dtype="string[python]")),
        (["a", "b"], lambda v: np.array(v, "S")),
        (["a", "b"], lambda v: np.array(v, "T" if np.__version__ >= "2" else "U")),
        (["a", "b", None], lambda v: pl.Series(v, dtype=pl.Categorical)),
        (["a", "b", None], lambda v: pl.Series(v, dtype=pl.Enum(["z", "b", "a"]))),
        (["a", "c"], lambda v: pd.Categorical(v, categories=list("dcba"))),
        (["a", None, None, None], lambda _: ["a", float("nan"), pd.NA, pd.NaT]),
        ([1, None], lambda _: pl.Series([1.0, float("nan")])),
        ([1, None], lambda _: np.array([1, np.nan], np.float16)),
        (["2020-01-01", None], lambda v: np.array(v, "datetime64[D]")),
        (["2020-01-01"], lambda _: [datetime.date(2020, 1, 1)]),
    ],
)
def test_labels_are_equal_only_when_exactly_equal(values, container):
    check(values, container(values))


@pytest.mark.parametrize("extra", [[], [None, None], [-1, -2]], ids=["text", "gaps", "one hash"])
def test_a_long_list_of_mostly_distinct_labels(extra):
    spell = int if -1 in extra else str
    values = [None, *(spell(i % 100_003) for i in range(140_000)), *extra]
    check(values, values)


def test_fixed_width_text_survives_a_hash_collision(monkeypatch):
    monkeypatch.setattr("clusterscore.inputs.sources.coding.GOLDEN", np.uint64(1))
    check(["abcd", "cdab"] * 600, np.array(["abcd", "cdab"] * 600))


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ([0.5, 1], "fractional"),
        (np.array([1, np.inf]), "fractional"),
        (pd.Series([0.5, 1], dtype="Float64"), "fractional"),
        ([1, "1"], "mix numbers"),
        (2 * np.eye(2), "one-dimensional"),
        ([[0, 1], [2, 3]], "one-dimensional"),
        ([(0, 1), (2, 3)], "one-dimensional"),
        ([{0}, {1}], "one-dimensional"),
        (pd.DataFrame(2 * np.eye(2)), "one-dimensional"),
        ([object(), object()], "whole numbers or text"),
        ("ab", "data="),
        ({1, 2}, "sequence"),
        (None, "sequence"),
        ([1, 2, 3], "lengths differ"),
    ],
)
def test_refusals(labels, cause):
    with pytest.raises(cs.InputError, match=f"(?s){cause}"):
        cs.evaluate(labels, [0, 1])


def test_the_default_report_loads_nothing_heavier_than_numpy():
    heavy = {"scipy", "pandas", "duckdb", "narwhals", "matplotlib", "jinja2", "pyarrow"}
    script = (
        "import sys, clusterscore as cs; report = cs.evaluate([0, 0, 1] * 40, [0, 1, 1] * 40);"
        f"str(report); report._repr_html_(); print({heavy} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
