from datetime import datetime
from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from oracles import codes

import clusterscore as cs

ROWS = st.lists(
    st.tuples(
        st.sampled_from(["a", "b", "c", "?", None]),
        st.sampled_from([0, 1, 2, -1, None]),
        st.integers(0, 3),
    ),
    max_size=20,
)


@given(ROWS, st.sampled_from(["cluster", "singletons", "drop"]))
def test_rules_equal_editing_the_rows_by_hand(rows, policy):
    every = [(t, p) for t, p, weight in rows for _ in range(weight)]
    known = [(t, p) for t, p in every if t not in ("?", None)]
    loose = [t for t, p in known if p in (-1, None)]
    edited = [(t, p) for t, p in known if p not in (-1, None)]
    edited += [
        (t, 10 + i * (policy == "singletons")) for i, t in enumerate(loose) if policy != "drop"
    ]
    assume(edited)
    truth, pred, weights = zip(*rows, strict=True)
    found = cs.evaluate(
        truth,
        pred,
        weights=weights,
        weights_are="counts",
        sample="rows",
        ignore="?",
        unassigned=policy,
    ).to_dict()
    expected = cs.evaluate(*zip(*edited, strict=True)).to_dict()
    for key in ("n", "k", "n_classes", "floor", "scores", "chance"):
        assert found[key] == pytest.approx(expected[key], abs=1e-12)
    for key, field in (("clusters", "size"), ("classes", "spans"), ("classes", "leads")):
        assert sorted(x[field] for x in found[key]) == sorted(x[field] for x in expected[key])
    assert found["coverage"] == {
        "read": len(every),
        "scored": len(edited),
        "no_truth": len(every) - len(known),
        "dropped": len(known) - len(edited),
        "unassigned": len(loose),
    }


def test_noise_is_one_cluster_until_told_and_the_note_gives_the_other_scores():
    truth, pred = [0] * 4 + [1] * 4 + [2] * 4, [0, 0, 0, -1, 1, 1, 1, -1, -1, -1, -1, -1]
    report = cs.evaluate(truth, pred)
    assert report.ari == cs.evaluate(truth, pred, noise=None).ari == pytest.approx(0.4554, abs=1e-4)
    assert all(part in report.notes[0].message for part in ("50%", "0.421", "1.000"))
    assert "noise" not in codes(cs.evaluate(truth, pred, unassigned="cluster"))


def test_singletons_from_huge_weights_cost_no_memory():
    report = cs.evaluate([0, 0, 1], [0, -1, -1], weights=[10**12] * 3, unassigned="singletons")
    assert report.to_dict()["k"] == 2 * 10**12 + 1
    assert (report.purity, report.matching, len(report.clusters)) == (1, {0: 0}, 3)


@pytest.mark.parametrize("label", [-1, -1.0, "-1", "-1.0", "\u22121", "-1e0"])
def test_values_match_as_numbers(label):
    other = "3" if isinstance(label, str) else 3
    for noise in (-1, "-1", np.int64(-1), [-1.0]):
        assert cs.evaluate([0, 1], [label, other], noise=noise).coverage.unassigned == 1


def test_a_value_that_matches_nothing_gets_a_note_unless_it_is_the_default():
    labels = [0, 0, 1, 1]
    assert codes(cs.evaluate(labels, labels)) == set()
    for options in ({"noise": -1}, {"ignore": "x"}, {"ignore": 0.5}, {"noise": 2**70}):
        assert codes(cs.evaluate(labels, labels, **options)) == {"unmatched_value"}


@pytest.mark.parametrize(
    ("truth", "pred", "options", "cause"),
    [
        ([0, 1, 1], [0, None, None], {}, "missing for 2 of 3 rows.*unassigned='drop'"),
        ([0, 1], [-1, -1], {"unassigned": "drop"}, "Nothing is left"),
        ([None, None], [0, 1], {}, "Nothing is left"),
        ([], [], {}, "empty"),
        ([0], [0], {"unassigned": "keep"}, "not one of"),
    ],
)
def test_refusals(truth, pred, options, cause):
    with pytest.raises(cs.InputError, match=f"(?s){cause}"):
        cs.evaluate(truth, pred, **options)


def test_noise_as_singletons_on_every_input_of_four_items():
    for truth, pred in product(product("abc", repeat=3), product([-1, 0, 1], repeat=4)):
        apart = [10 + i if label == -1 else label for i, label in enumerate(pred)]
        found = cs.evaluate(("a", *truth), pred, unassigned="singletons")
        expected = cs.evaluate(("a", *truth), apart)
        assert (found.purity, found.ari) == (expected.purity, expected.ari)


def test_values_match_labels_of_their_own_kind():
    days = [datetime(2020, 1, day) for day in (1, 1, 2)]
    for truth in (days, np.array(days, "M8[s]"), np.array(days, "M8[ns]")):
        for day in (days[0], np.datetime64(days[0], "ns"), "2020-01-01"):
            assert cs.evaluate(truth, [0, 0, 1], ignore=day).n == 1
    assert cs.evaluate([b"x", b"y"], [0, 1], ignore=[b"x", float("nan")]).n == 1
    assert cs.evaluate([0, 1], [True, False], noise=False).coverage.unassigned == 1
    assert cs.evaluate([0, 1], [1, 0], noise=False).coverage.unassigned == 0


@pytest.mark.parametrize("value", [False, 0])
def test_booleans_with_gaps_are_ignored_in_any_order(value):
    for truth in permutations([float("nan"), True, False, False]):
        assert cs.evaluate(truth, [0] * 4, ignore=value).n == 1
