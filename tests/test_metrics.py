import inspect

import numpy as np
import pytest
from hypothesis import assume, given
from oracles import labelings, noisy
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris
from sklearn.metrics import cluster as theirs
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV, KFold

from clusterscore import InputError, metrics

SHARED = [name for name in metrics.__all__ if hasattr(theirs, name)]
OPTIONS = [
    *((name, {}) for name in SHARED),
    *(
        (f"{name}_mutual_info_score", {"average_method": mean})
        for name in ("normalized", "adjusted")
        for mean in ("min", "max", "geometric")
    ),
    ("v_measure_score", {"beta": 2.5}),
    ("homogeneity_completeness_v_measure", {"beta": 0.3}),
    ("contingency_matrix", {"eps": 0.5}),
    ("contingency_matrix", {"dtype": np.float32}),
]


@given(labelings(40))
def test_equals_scikit_learn(labels):
    assume(all(1 < len(set(side)) < len(side) - 1 for side in labels))
    for name, options in OPTIONS:
        ours, expected = (getattr(module, name)(*labels, **options) for module in (metrics, theirs))
        assert type(ours) is type(expected) or type(ours) is float
        np.testing.assert_allclose(ours, expected, atol=1e-10, err_msg=name)


def test_every_argument_of_scikit_learn_is_taken():
    assert len(SHARED) == 12
    for name in SHARED:
        ours, expected = (
            inspect.signature(getattr(module, name)).parameters for module in (metrics, theirs)
        )
        assert list(ours) == [x for x in expected if expected[x].default != "deprecated"], name


def test_matrices_in_and_out():
    truth, pred = ["10", "9", "9", "b"], ["2", "10", "10", "2"]
    sparse = metrics.contingency_matrix(truth, pred, sparse=True)
    assert (sparse != theirs.contingency_matrix(truth, pred, sparse=True)).nnz == 0
    for given_as in (sparse, sparse.toarray(), sparse.toarray() / 7):
        found = metrics.mutual_info_score(None, None, contingency=given_as)
        assert found == pytest.approx(theirs.mutual_info_score(truth, pred))


@pytest.mark.parametrize("name", ["purity", "inverse_purity", "matched_accuracy", "bcubed_f1"])
def test_weights_give_one_score_however_they_are_read(name):
    function, (truth, pred) = getattr(metrics, f"{name}_score"), noisy(50, 4)
    weights = np.arange(50) % 3
    expected = function(truth.repeat(weights), pred.repeat(weights))
    for scale in 1, 0.37:
        assert function(truth, pred, sample_weight=weights * scale) == pytest.approx(expected)


def test_a_weighted_grid_search_picks_what_scikit_learn_picks():
    x, y = load_iris(return_X_y=True)
    weights, folds = (
        np.random.default_rng(0).integers(1, 50, 150),
        KFold(3, shuffle=True, random_state=0),
    )
    found = []
    for module in metrics, theirs:
        scorer = make_scorer(module.adjusted_mutual_info_score)
        search = GridSearchCV(
            KMeans(random_state=0), {"n_clusters": [3, 8]}, scoring=scorer, cv=folds
        )
        with pytest.warns(UserWarning, match="sample_weight"):
            found.append(search.fit(x, y, sample_weight=weights).cv_results_["mean_test_score"])
    np.testing.assert_allclose(*found)


@pytest.mark.parametrize("name", metrics.__all__)
def test_missing_labels_are_refused(name):
    function = getattr(metrics, name)
    for labels in ([[1, None], [1, 2]], [[1, 2], [1, np.nan]], [[], []]):
        with pytest.raises(InputError, match=r"missing|empty"):
            function(*labels)


def test_works_as_a_scorer():
    x, y = load_iris(return_X_y=True)
    model = KMeans(3, random_state=0, n_init=10).fit(x)
    assert make_scorer(metrics.purity_score)(model, x, y) == pytest.approx(134 / 150)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("v_measure_score", {"beta": -1}),
        ("adjusted_mutual_info_score", {"average_method": "x"}),
        ("contingency_matrix", {"eps": 1, "sparse": True}),
    ],
)
def test_bad_options_are_named(name, options):
    with pytest.raises(InputError, match=next(iter(options))):
        getattr(metrics, name)([0, 1], [0, 1], **options)
