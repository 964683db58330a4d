from collections import Counter
from itertools import combinations
from math import log
from statistics import fmean
from types import SimpleNamespace

import duckdb
import numpy as np
import oracles
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import codes, labelings
from scipy.sparse import csr_array

import clusterscore as cs
from clusterscore.table import shared_groups

GROUPS = st.lists(st.sets(st.integers(0, 9), min_size=1), min_size=1, max_size=5).map(
    lambda x: [*x, {0}]
)


def of_groups(*sides):
    """As cdlib gives them, so that repeated groups are not taken for items' labels."""
    return cs.overlap(*(SimpleNamespace(communities=side) for side in sides))


TRUTH, PRED = [[0, 1, 2, 3], [3, 4, 5, 6]], [[0, 1, 2], [2, 3, 4, 5, 6]]


def pair_by_pair(truth, pred):
    items = set().union(*truth, *pred)
    n = len(items)

    def shared(groups, x, y):
        return sum(x in group and y in group for group in groups)

    def bcubed(own, other):
        rows = (
            [(shared(own, x, y), shared(other, x, y)) for y in items] for x in set().union(*own)
        )
        return fmean(fmean(min(c, t) / c for c, t in row if c) for row in rows)

    def h(w):
        return -w / n * log(w / n) if w else 0

    def entropy(x):
        return h(len(x)) + h(n - len(x))

    def gain(x, others):
        sides = (
            (y, h(len(x & y)) + h(n - len(x | y)), h(len(x - y)) + h(len(y - x)))
            for y in others
            if x & y
        )
        return max(
            (entropy(x) + entropy(y) - on - off for y, on, off in sides if on > off), default=0
        )

    pairs = [(shared(truth, *pair), shared(pred, *pair)) for pair in combinations(items, 2)]
    t, c = Counter(x for x, _ in pairs), Counter(y for _, y in pairs)
    o, e = fmean(x == y for x, y in pairs), sum(t[m] * c[m] for m in t) / len(pairs) ** 2
    both = (truth, pred), (pred, truth)
    return {
        "omega": (o - e) / (1 - e) if e < 1 else 1,
        "onmi": fmean(sum(gain(x, b) for x in a) for a, b in both)
        / max(sum(map(entropy, a)) for a, _ in both),
        "onmi_lfk": fmean(fmean(gain(x, b) / (entropy(x) or 1) for x in a) for a, b in both),
        "average_f1": fmean(
            fmean(max(2 * len(x & y) / (len(x) + len(y)) for y in b) for x in a) for a, b in both
        ),
        "purity": sum(max(len(x & y) for y in truth) for x in pred) / sum(map(len, pred)),
        "bcubed_precision": bcubed(pred, truth),
        "bcubed_recall": bcubed(truth, pred),
    }


@pytest.mark.parametrize("case", oracles.cases("measures")["overlap"], ids=lambda x: x["name"])
def test_known_values(case):
    covers = cs.overlap(case["truth"], case["pred"])
    assert {name: covers[name] for name in case["scores"]} == pytest.approx(
        case["scores"], abs=1e-12
    )


@given(GROUPS, GROUPS, st.sets(st.integers(0, 3)))
def test_scores_equal_a_pair_by_pair_count(monkeypatch, truth, pred, large):
    """Any groups may be the ones that are counted by pattern."""
    truth = [*truth, {1}]
    monkeypatch.setattr(shared_groups, "_large_groups", lambda _: (np.array(sorted(large), int), 0))
    covers, expected = of_groups(truth, pred), pair_by_pair(truth, pred)
    if not covers._cover.identical:
        assert {name: covers[name] for name in expected} == pytest.approx(expected, abs=1e-12)


@given(GROUPS, GROUPS, st.randoms())
def test_order_and_names_change_nothing(truth, pred, random):
    names = random.sample("abcdefghij", 10)
    renamed = (
        [[names[x] for x in group] for group in random.sample(side, len(side))]
        for side in (truth, pred)
    )
    assert of_groups(*renamed)._all_scores() == pytest.approx(
        of_groups(truth, pred)._all_scores(), abs=1e-14
    )
    assert set(of_groups(truth, truth[::-1])._all_scores().values()) == {1}


@given(labelings())
def test_partitions_score_as_in_evaluate(labels):
    covers, report = cs.overlap(*labels), cs.evaluate(*labels)
    assert covers.omega == pytest.approx(report.ari, abs=1e-12)
    for name in "purity", "inverse_purity", "bcubed_precision", "bcubed_recall", "bcubed_f1":
        assert covers[name] == pytest.approx(report[name], abs=1e-12)


def test_sampled_chance_is_the_exact_one_on_partitions():
    labels = oracles.noisy(300, 6)
    assert cs.overlap(*labels).chance() == pytest.approx(cs.evaluate(*labels).chance(), abs=0.004)


def test_a_giant_group_is_not_paired_item_by_item():
    rng = np.random.default_rng(0)
    truth, pred = (
        [*np.array_split(rng.permutation(30_000), 1000), np.arange(x)] for x in (20_000, 29_000)
    )
    covers = cs.overlap(truth, pred)
    assert shared_groups.SharedGroups.of(covers._cover).work < 10**7
    assert 0.05 < covers.omega < 0.2


def test_every_form_of_input(write):
    def forms(groups, name):
        rows = [(x, f"g{i}") for i, group in enumerate(groups) for x in group]
        lists = {x: [g for y, g in rows if y == x] for x in range(7)}
        matrix = np.array([[x in group for group in groups] for x in range(7)])
        frame = pd.DataFrame(rows, columns=["id", name])
        files = [
            frame.to_csv(index=False),
            f"id\t{name}\n"
            + "".join(f"{x}\t{' '.join(g[1] for g in y)}\n" for x, y in lists.items()),
        ]
        data = [
            frame,
            duckdb.from_df(frame),
            *(write(text, f"{name}{i}") for i, text in enumerate(files)),
        ]
        data.append(
            cs.read(write("".join(f"{' '.join(map(str, x))}\n" for x in groups), name), groups=True)
        )
        return [
            groups,
            lists,
            pd.Series(lists),
            matrix,
            csr_array(matrix),
            pd.DataFrame(matrix),
        ], data

    (truths, truth_data), (preds, pred_data) = forms(TRUTH, "t"), forms(PRED, "p")
    expected = pytest.approx(cs.overlap(TRUTH, PRED)._all_scores())
    assert all(cs.overlap(x, y)._all_scores() == expected for x in truths for y in preds)
    assert all(
        cs.overlap(data=[x, y], id="id")._all_scores() == expected
        for x in truth_data
        for y in pred_data
    )


def test_the_stated_rules(monkeypatch):
    covers = cs.overlap([[0, 1, 1], [], [2]], {0: 5, 1: [5, 6], 2: -1, 3: []})
    assert (covers.n, covers.n_classes, covers.k, codes(covers)) == (
        4,
        2,
        2,
        {"empty_groups", "repeated_members"},
    )
    assert covers.memberships == {
        "truth": {"several": 0, "none": 1},
        "pred": {"several": 1, "none": 2},
    }
    for pred, cause in (
        ([[]], "no group in pred"),
        (np.full((7, 2), 0.5), "threshold.*evaluate"),
        ([["0"]], "No id matches"),
    ):
        with pytest.raises(cs.InputError, match=f"(?s){cause}"):
            cs.overlap(TRUTH, pred)
    monkeypatch.setattr("clusterscore.measures.overlapping.USUAL_WORK", 1)
    covers = cs.overlap(TRUTH, PRED)
    assert (covers.to_dict()["scores"]["omega"], codes(covers), round(covers.omega, 3)) == (
        None,
        {"costly_pairs"},
        0.507,
    )


def test_score_names_the_verb_and_the_command_takes_it(write, run):
    files = write("1\t1 2\n2\t1\n3\t2\n", "t"), write("1 2\n1 3\n", "p")
    args = *files, "--truth-id", "1", "--pred-format", "groups"
    assert "clusterscore overlap" in run("score", *args)[2]
    assert run("overlap", *args, "--require", "omega==1")[0] == 0


def test_flat_labels_pair_as_in_evaluate(write):
    series = pd.Series([0, 0, 1, 1], [3, 1, 2, 0])
    assert cs.overlap(series, [0, 0, 1, 1]).omega == cs.overlap(series, [[3, 1], [2, 0]]).omega == 1
    assert cs.overlap(cs.read(write("3 1\n2 0\n"), groups=True), [[0, 2], [1, 3]]).omega == 1
    text = pd.DataFrame({"id": ["a"], "group": ["x"]})
    for sides in (
        (series, pd.Series([0, 0, 1, 1])),
        (series, np.eye(4)),
        (text, [["a"]]),
        ("t", "p"),
        (),
    ):
        with pytest.raises(cs.InputError):
            cs.overlap(*sides)
