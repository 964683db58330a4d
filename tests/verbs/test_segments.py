from collections import Counter
from statistics import fmean

import duckdb
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import TEN

import clusterscore as cs

ROWS = st.lists(
    st.tuples(st.integers(0, 3), st.integers(-1, 3), st.sampled_from("xy")), min_size=1, max_size=20
)


@given(ROWS, st.sampled_from([pd.DataFrame, duckdb.from_df]))
def test_segments_equal_a_count_over_their_items(rows, route):
    frame = route(pd.DataFrame(rows, columns=["t", "p", "land"]))
    report = cs.evaluate("t", "p", data=frame, segments="land", unassigned="singletons")
    rows = [(t, 10 + i if p < 0 else p, land) for i, (t, p, land) in enumerate(rows)]
    cells = Counter((t, p) for t, p, _ in rows)
    classes, clusters, _ = map(Counter, zip(*rows, strict=True))
    for segment in report.segments:
        own = [(t, p) for t, p, land in rows if land == segment.label]
        assert segment.n == len(own)
        assert segment.bcubed_recall == pytest.approx(
            fmean(cells[t, p] / classes[t] for t, p in own)
        )
        if partners := sum(clusters[p] - 1 for _, p in own):
            assert segment.pair_precision == pytest.approx(
                sum(cells[x] - 1 for x in own) / partners
            )
    assert sum(x.n * x.purity for x in report.segments) == pytest.approx(report.n * report.purity)


def test_one_segment_of_items_with_sizes_is_the_whole():
    report = cs.evaluate(*TEN, weights=[0.5, *range(1, 10)], segments=["all"] * 10)
    for name in "purity", "pair_precision", "pair_recall", "bcubed_precision":
        assert getattr(report.segments[0], name) == pytest.approx(report[name])


def test_a_merge_across_segments_counts_against_both(write, run, run_json):
    args = (
        "score",
        write("t,p,land\n1,1,d\n1,1,d\n2,1,f\n2,1,f\n"),
        "--truth",
        "t",
        "--pred",
        "p",
        "--segments",
        "land",
    )
    assert [x["pair_precision"] for x in run_json(*args)["segments"]] == [1 / 3, 1 / 3]
    assert "Worst segments" in run(*args)[1]


def test_numbers_for_a_tracker():
    logged = cs.evaluate(*TEN).to_metrics(prefix="val/")
    assert (logged["val/k"], logged["val/purity"]) == (2, 0.7)
    assert {type(value) for value in logged.values()} == {int, float}


def test_a_summary_starts_with_what_was_dropped():
    summary = cs.evaluate(list("aabbc"), [0, 0, -1, -1, 1], unassigned="drop").summary()
    assert summary.startswith("2 of 5 labelled items (40%) had no cluster")
    assert "every item of the class 'b'" in summary
