import pickle
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import cells, labelings, noisy

import clusterscore as cs

FORMAT_1 = (
    "800495e6000000000000008c0c636c757374657273636f7265948c055461626c659493942981947d94288c06"
    "666f726d6174944b018c07636c6173736573945d94288c0161948c0162944e658c08636c757374657273945d"
    "94284affffffff4b018a09000000000000000040658c0563656c6c7394436002000000000000000000000000"
    "0000000100000000000000000000000000000000000000000000000100000000000000010000000000000002"
    "000000000000000200000000000000030000000000000000000000000100000100000000000000948c06636f"
    "70696573944e8c087765696768746564948875622e"
)


@pytest.mark.parametrize(
    ("groups", "scale", "shift", "dtype"),
    [
        (10, 1, 0, "int64"),
        (100, 1, -1, "int32"),
        (200, 1, -100, "int8"),
        (250, 1, 0, "uint8"),
        (30, 1, 2**62, "int64"),
        (1000, 1, 0, "int64"),
        (200_000, 1, -7, "int64"),
        (50_000, 2**45 + 1, -(2**62), "int64"),
        (10, 1, 0, "float64"),
    ],
)
@pytest.mark.parametrize("ordered", [False, True])
def test_long_arrays_equal_a_counter(groups, scale, shift, dtype, ordered):
    truth, pred = ((x * scale + shift).astype(dtype) for x in noisy(400_000, groups))
    truth = np.sort(truth) if ordered else truth
    assert cells(cs.count(truth, pred)) == Counter(zip(truth.tolist(), pred.tolist(), strict=True))


@pytest.mark.parametrize("rare", [-1, 10, 2**40])
def test_a_label_that_a_sample_misses_is_counted(rare):
    truth, pred = noisy(400_000, 10)
    pred[300_001] = rare
    assert cells(cs.count(truth, pred)) == Counter(zip(truth.tolist(), pred.tolist(), strict=True))


@given(labelings(), st.integers(0, 24), st.sampled_from([int, str, lambda x: x or None]))
def test_shards_add_up_to_the_whole(labels, cut, spell):
    truth, pred = ([spell(x) for x in side] for side in labels)
    shards = [cs.count(truth[part], pred[part]) for part in (slice(cut), slice(cut, None))]
    assert sum(shards) == shards[1] + shards[0] == cs.count(truth, pred)


@given(labelings())
def test_pickles_and_exported_cells_read_back(labels):
    table = cs.count([x or None for x in labels[0]], [str(x) for x in labels[1]])
    truth, pred, counts = zip(*table.to_rows(), strict=True)
    assert pickle.loads(pickle.dumps(table)) == cs.count(truth, pred, weights=counts) == table


def test_a_table_saved_in_format_1_opens():
    table = pickle.loads(bytes.fromhex(FORMAT_1))
    assert cells(table) == {("a", 1): 3, ("a", 2**70): 1, (None, -1): 2, ("b", 1): 2**40}
    assert table.weights_are == "counts"


def test_a_report_pickles():
    report = cs.evaluate([0, 0, 1, 1, 1], [0, 0, -1, -1, 1], unassigned="singletons")
    expected = report.to_dict()
    assert pickle.loads(pickle.dumps(report)).to_dict() == expected


def test_axes_are_named_and_a_crosstab_keeps_its_labels():
    counts = [[3, 0], [1, 2], [0, 4], [0, 0]]
    assert cs.Report(cs.Table.from_counts(counts, rows="classes")).purity == 0.7
    assert cs.Report(cs.Table.from_counts(counts, rows="clusters")).purity == 0.9
    truth, pred = list("aabc"), [7, 7, -1, 7]
    assert cs.Table.from_counts(pd.crosstab(truth, pred), rows="classes") == cs.count(truth, pred)


@pytest.mark.parametrize(
    ("counts", "cause"),
    [
        ([[3, -1]], "negative"),
        ([[2.5, 1]], "fractional"),
        ([[2**53, 1]], r"2\^53"),
        ([[2**70]], r"2\^53"),
        ([[10**400]], r"2\^53"),
        ([1, 2], "2-D"),
        ([[0, 0]], "empty"),
    ],
)
def test_bad_counts(counts, cause):
    with pytest.raises(cs.InputError, match=f"(?s){cause}"):
        cs.Report(cs.Table.from_counts(counts, rows="classes"))


def test_sums_past_the_limit_or_of_other_label_types_are_refused():
    table = cs.Table.from_counts([[2**53]], rows="classes")
    with pytest.raises(cs.InputError, match=r"2\^53"):
        table + table
    with pytest.raises(cs.InputError, match="mix numbers"):
        cs.count([1], [1]) + cs.count(["1"], [1])


def test_a_table_is_read_only_and_its_inputs_are_untouched():
    truth = np.array([1, 0, 1])
    with pytest.raises(ValueError, match="read-only"):
        cs.count(truth, truth, weights=truth).counts[0] = 5
    assert truth.flags.writeable
    assert truth.tolist() == [1, 0, 1]


@pytest.mark.parametrize("crowd", [0, 70_000, 450_000])
def test_a_cell_that_outgrows_a_short_counter_is_counted(crowd):
    truth, pred = noisy(500_000, 300)
    truth[20_000 : 20_000 + crowd] = pred[20_000 : 20_000 + crowd] = 7  # past the sample
    assert cells(cs.count(truth, pred)) == Counter(zip(truth.tolist(), pred.tolist(), strict=True))


@pytest.mark.parametrize("name", ["All", "Grand Total"])
def test_a_crosstab_s_totals_are_left_out(name):
    sides = pd.Series(list("aab")), pd.Series(list("xyy"))
    crosstab = pd.crosstab(*sides, margins=True, margins_name=name)
    assert cs.Table.from_counts(crosstab, rows="classes") == cs.count(*sides)


def test_numpy_scalars_are_counts():
    table = cs.Table.from_counts([[np.int64(1), np.float32(2)], [np.True_, 0]], rows="classes")
    assert table == cs.Table.from_counts([[1, 2], [1, 0]], rows="classes")
