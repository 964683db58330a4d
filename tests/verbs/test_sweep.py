from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.cluster import AgglomerativeClustering
from sklearn.datasets import load_iris

import clusterscore as cs

POINTS = st.lists(
    st.tuples(st.integers(0, 12), st.sampled_from(["a", "b", "c", None])), min_size=1, max_size=14
)


@given(POINTS, st.sampled_from(["single", "average", "centroid"]))
def test_a_sweep_equals_scoring_each_cut(points, method):
    x, truth = zip((0, "a"), *points, strict=True)
    tree = linkage(np.array(x, float)[:, None], method)
    curve = cs.sweep(truth, tree)
    for k in curve.k:
        report = cs.evaluate(truth, curve.cut(k))
        assert len(set(curve.cut(k))) == k
        assert {name: values[k - 1] for name, values in curve.scores.items()} == pytest.approx(
            {name: report[name] for name in curve.scores}, abs=1e-12
        )
        assert curve.chance_at(k) == pytest.approx(report.chance("purity"), abs=1e-12)
        if not curve.tied[k - 1] and method != "centroid" and k < len(x):
            assert cs.evaluate(fcluster(tree, tree[-k, 2], "distance"), curve.cut(k)).ari == 1

    shares, cuts = [], [curve.cut(k) for k in curve.k[::-1]]
    for i, j in combinations(range(len(x)), 2):
        if truth[i] and truth[i] == truth[j]:
            cut = next(cut for cut in cuts if cut[i] == cut[j])
            under = [t for t, c in zip(truth, cut, strict=True) if c == cut[i] and t]
            shares.append(under.count(truth[i]) / len(under))
    assert curve.dendrogram_purity == pytest.approx(np.mean(shares or [1]))


def test_iris_from_scikit_learn():
    x, y = load_iris(return_X_y=True)
    curve = cs.sweep(y, AgglomerativeClustering(linkage="average").fit(x))
    assert (curve.best_k, round(curve["ari"][1], 6), curve.chance[1], curve.chance[150]) == (
        3,
        0.568116,
        pytest.approx(1 / 3),
        1,
    )


def test_the_best_k_is_not_an_accident_of_tied_heights():
    curve = cs.sweep(list("aabb"), [[0, 1, 1, 2], [2, 3, 1, 2], [4, 5, 1, 4]])
    assert (curve.tied.tolist(), curve["ari"][1], curve.best_k) == (
        [False, True, True, False],
        1,
        1,
    )


@pytest.mark.parametrize(
    ("tree", "cause"),
    [
        ([[0, 1, 1, 2]], "a full tree"),
        ([[0, 1, 1, 2], [0, 3, 2, 3]], "more than once"),
        ([[0, 4, 1, 2], [1, 2, 2, 3]], "does not exist"),
        ([[0, 1.5, 1, 2], [2, 3, 2, 3]], "does not exist"),
        ([[0, 1, np.nan, 2], [2, 3, 2, 3]], "height"),
        ([[0, 1, 1, 2], [2, 3, 2, 7]], "sizes"),
        ([0, 1, 2], "linkage matrix"),
        (AgglomerativeClustering(), "fitted"),
    ],
)
def test_malformed_trees(tree, cause):
    with pytest.raises(cs.InputError, match=f"(?s){cause}"):
        cs.sweep([0, 0, 1], tree)


def test_an_ignored_value_that_matches_nothing_is_noted():
    assert "had no effect" in str(cs.sweep(["a", "b"], [[0, 1, 1, 2]], ignore="c"))


def test_a_tree_has_heights_json_and_a_command(write, run_json, tmp_path):
    tree = [[0, 1, -4e-16, 2], [2, 3, 0.9, 3]]
    np.save(path := tmp_path / "tree.npy", tree)
    found = run_json("sweep", write("a\na\nb\n"), path)
    assert (found["threshold"], found["best_k"], found["scores"]["pair_f1"]) == (
        [0.9, 0, 0],
        2,
        [0.5, 1, 0],
    )


def test_a_file_of_links_is_not_taken_for_a_tree(tmp_path):
    (tmp_path / "links.csv").write_text("left,right,score\na,b,0.9\nb,c,0.2\n")
    with pytest.raises(cs.InputError, match="has no ids"):
        cs.sweep([0, 0, 1], tmp_path / "links.csv")
