from collections import Counter

import networkx as nx
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import IRIS, labelings
from sklearn.metrics import adjusted_rand_score

import clusterscore as cs

MIRROR = {"same": "same", "split": "merged", "merged": "split", "regrouped": "regrouped"}


def events(change):
    return {(x.kind, frozenset(x.old), frozenset(x.new), x.items) for x in change.events}


@given(
    st.lists(
        st.tuples(st.integers(0, 4), st.integers(0, 4), st.sampled_from([1, 2, 30, 200])),
        min_size=1,
        max_size=8,
    )
)
def test_events_are_the_connected_links(rows):
    old, new = zip(*((a, b) for a, b, n in rows for _ in range(n)), strict=True)
    cells = Counter(zip(old, new, strict=True))
    links = {(a, b): n for (a, b), n in cells.items() if 10 * n >= min(old.count(a), new.count(b))}
    expected = set()
    for nodes in nx.connected_components(nx.Graph((("old", a), ("new", b)) for a, b in links)):
        olds, news = (frozenset(x for side, x in nodes if side == own) for own in ("old", "new"))
        kind = [["same", "split"], ["merged", "regrouped"]][len(olds) > 1][len(news) > 1]
        kept = sum(n for (a, _), n in links.items() if a in olds)
        if kind == "same" and 2 * kept < sum(map(old.count, olds)):
            kind = "dissolved"
        elif kind == "same" and 2 * kept < sum(map(new.count, news)):
            kind = "gathered"
        expected.add((kind, olds, news, kept))
    change = cs.diff(old, new)
    assert (events(change), change.strays) == (expected, len(old) - sum(links.values()))
    assert {(x.label, y): n for x in change.old_clusters for y, n in x.parts} == cells
    assert {(y, x.label): n for x in change.new_clusters for y, n in x.parts} == cells
    assert change.ari == pytest.approx(adjusted_rand_score(old, new))
    assert len(cs.moved(old, new)) == len(old) - sum(
        max(n for (a, _), n in cells.items() if a == x) for x in set(old)
    )


@given(labelings(groups=3), st.sampled_from([None, "cluster", "singletons", "drop"]))
def test_both_sides_have_one_noise_rule(labels, policy):
    old, new = ([0, *(x - 1 for x in side)] for side in labels)
    there, back = (cs.diff(*sides, unassigned=policy) for sides in ((old, new), (new, old)))
    assert (there.ari, there.strays, there.n) == (back.ari, back.strays, back.n)
    assert events(there) == {(MIRROR[kind], b, a, n) for kind, a, b, n in events(back)}
    assert (cs.diff(old, old, unassigned=policy).ari, cs.moved(old, old, unassigned=policy)) == (
        1,
        [],
    )
    if policy == "singletons":
        apart = ([100 + i if x < 0 else x for i, x in enumerate(side)] for side in (old, new))
        assert there.ari == pytest.approx(adjusted_rand_score(*apart))


def test_added_and_removed_ids_in_an_engine():
    old = pl.LazyFrame({"id": [1, 2, 3, 4], "c": ["a", "a", "b", "b"]})
    new = pl.LazyFrame({"id": [5, 6, 3, 2, 1], "c": [7, 7, 7, 7, 7]})
    change = cs.diff("c", "c", data=[old, new], id="id")
    assert change.summary() == (
        "Of 2 old clusters, 2 merged (into 1 new cluster). 2 items were added. 1 item was removed."
    )


def test_sizes_decide_the_links_and_items_are_counted():
    change = cs.diff([0, 0, 0, 1], [0, 0, 1, 1], weights=[50, 50, 0.5, 100])
    assert (change.strays, [x.items for x in change.events]) == (1, [2, 1])


def test_the_command(run, run_json, tmp_path):
    args = "diff", IRIS, "--old", "k2", "--new", "k3"
    assert run_json(*args)["events"][0] == {
        "kind": "split",
        "old": ["0"],
        "new": ["0", "2"],
        "items": 100,
    }
    assert (
        run(
            *args,
            "--id",
            "flower",
            "--moved",
            path := tmp_path / "moved.csv",
            "--require",
            "strays<1",
        )[0]
        == 0
    )
    assert (path.read_text().splitlines()[0], len(path.read_text().splitlines())) == (
        "flower,old,new,successor",
        37,
    )


@pytest.mark.parametrize("new", [[-1, -1, 1, 1], [-1, -2, 1, 1]])
def test_items_that_became_noise_have_moved(new):
    assert [row.id for row in cs.moved(list("aabb"), new, unassigned="singletons")] == [1, 2]


@pytest.mark.parametrize(("leaving", "strays"), [(9, 9), (10, 0)])
def test_a_tenth_of_a_cluster_is_a_link(leaving, strays):
    old = [0] * 100 + [1] * 200
    assert cs.diff(old, [0] * (100 - leaving) + [1] * (200 + leaving)).strays == strays


@pytest.mark.parametrize("stayed", [0, 120])
def test_a_cluster_that_lost_most_of_its_items_dissolved(stayed):
    old = np.repeat(np.arange(12), 1000)
    new = np.concatenate([np.zeros(stayed, int), np.arange(1000 - stayed) % 11 + 1, old[1000:]])
    change = cs.diff(old, new)
    worst = change.old_clusters[0]
    assert (worst.label, worst.kind, sum(n for _, n in worst.parts)) == (0, "dissolved", 1000)
    assert (change.splits, change.merges, cs.diff(new, old).merges) == (1, 0, 1)
    assert "1 dissolved" in change.summary()


def test_the_rows_that_a_merge_moves(write, run, tmp_path):
    args = "diff", write("id,a,b\nu,1,1\nv,1,1\nw,2,1\n"), "--old", "a", "--new", "b", "--id", "id"
    code = run(
        *args, "--moved", path := tmp_path / "moved.csv", "--merges", "--require", "merges<1"
    )[0]
    assert (code, path.read_text().splitlines()[1:]) == (1, ["w,2,1,1"])
