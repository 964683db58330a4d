"""Plain functions that return a float, under scikit-learn's names and arguments.

Change `from sklearn.metrics import ...` to `from clusterscore.metrics import ...`. A float cannot
say that rows were left out, so a missing label is refused, and -1 is a label like any other.
docs/reference/scikit-learn.md lists the deliberate differences.
"""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from clusterscore.errors import InputError, counted
from clusterscore.inputs.dataset import open_dataset
from clusterscore.inputs.memory import on_plain_arrays
from clusterscore.inputs.options import Given, Labels, Options
from clusterscore.inputs.plan.planning import Request
from clusterscore.measures import assignment, information, pairs
from clusterscore.measures.catalogue import MEASURES
from clusterscore.rules.rows import Rules
from clusterscore.rules.selection import Selection
from clusterscore.table.counted import Table
from clusterscore.table.labels import Array, Coded, is_none
from clusterscore.table.scored import Scored
from clusterscore.table.summary import Histogram, Summary
from clusterscore.table.tally import dense, sum_by, tally
from clusterscore.table.threads import BLOCK, side_by_side

__all__ = [
    "adjusted_mutual_info_score",
    "adjusted_purity_score",
    "adjusted_rand_score",
    "bcubed_f1_score",
    "completeness_score",
    "contingency_matrix",
    "fowlkes_mallows_score",
    "homogeneity_completeness_v_measure",
    "homogeneity_score",
    "inverse_purity_score",
    "matched_accuracy_score",
    "mutual_info_score",
    "normalized_mutual_info_score",
    "pair_confusion_matrix",
    "purity_score",
    "rand_score",
    "v_measure_score",
]


def _summary(truth: Labels, pred: Labels, sizes: Labels = None) -> Summary:
    table = on_plain_arrays(_count, truth, pred) if sizes is None else None
    if table is None:
        options = Options(weights=sizes, weights_are=None if sizes is None else "sizes")
        with open_dataset(Request(truth, pred, options)) as dataset:
            table = dataset.rows([0]).table(ordered=False)
    return _complete(table)


def _count(truth: Coded, pred: Coded) -> Table:
    return Table.from_rows(truth, pred, ordered=False)


def _pairs(truth: Labels, pred: Labels) -> pairs.Pairs:
    return on_plain_arrays(_count_pairs, truth, pred) or pairs.observed(_summary(truth, pred))


def _count_pairs(truth: Coded, pred: Coded) -> pairs.Pairs:
    """Pairs need only sums, so counters serve as they are, empty ones and all."""
    if not len(truth) or not truth.labels.dtype.kind == pred.labels.dtype.kind == "i":
        return pairs.observed(_complete(_count(truth, pred)))
    if (counts := dense(pred, truth)) is not None:
        matrix = counts.astype(np.int64, copy=False).reshape(len(pred.labels), -1)
        return pairs.among(*map(Histogram, (matrix.ravel(), matrix.sum(1), matrix.sum(0))))
    j, i, counts = tally(pred, truth)
    sides = (j, counts, len(pred.labels)), (i, counts, len(truth.labels))
    sizes = side_by_side(lambda side: sum_by(*side), sides, len(counts) > BLOCK)
    return pairs.among(*map(Histogram, (counts, *sizes)))


def _matrix(truth: Coded, pred: Coded) -> Array | None:
    """The contingency table of integer labels, if it is small or full. It may have empty groups."""
    if not len(truth) or not truth.labels.dtype.kind == pred.labels.dtype.kind == "i":
        return None
    counts = dense(pred, truth, rows_per_entry=0.5)
    return None if counts is None else counts.reshape(len(pred.labels), -1)


def _complete(table: Table) -> Summary:
    if not table.n:
        raise InputError("The input is empty: there are no rows to score.")
    for name, groups in (("labels_true", table.classes), ("labels_pred", table.clusters)):
        if missing := groups.labels.dtype == object and int(groups.sizes @ is_none(groups.labels)):
            raise InputError(
                f"The label is missing in {counted(missing, 'row')} of {name}.",
                "Use clusterscore.evaluate, which can leave such rows out and counts them.",
            )
    if table.sizes:
        return Selection.of(table, Rules(None, None)).summary
    return Scored(table.classes, table.clusters, table.counts).summarise()


def _mean(average_method: str) -> str:
    if average_method not in information.MEANS:
        choices = ", ".join(map(repr, information.MEANS))
        raise InputError(f"average_method={average_method!r} is not one of {choices}.")
    return average_method


def _v_measure(table: Summary, beta: float) -> float:
    if not 0 <= beta < np.inf:
        raise InputError(f"beta={beta!r} must be a finite number of 0 or more.")
    return MEASURES["v_measure"].score(table, beta=beta)


def purity_score(
    labels_true: Labels, labels_pred: Labels, *, sample_weight: Labels = None
) -> float:
    """The share of the items that belong to their cluster's most common class.

    The truth comes first: swapping the arguments gives inverse purity.

    >>> purity_score(["a", "a", "b", "b"], [0, 0, 0, 1])
    0.75

    Splitting never lowers it, so a search over k must not use it. Use `adjusted_rand_score`.

    >>> purity_score(["a", "a", "b", "b"], [0, 1, 2, 3])
    1.0
    """
    return MEASURES["purity"].score(_summary(labels_true, labels_pred, sample_weight))


def inverse_purity_score(
    labels_true: Labels, labels_pred: Labels, *, sample_weight: Labels = None
) -> float:
    """The share of items in their class's main cluster. Merging never lowers it."""
    return MEASURES["inverse_purity"].score(_summary(labels_true, labels_pred, sample_weight))


def adjusted_purity_score(labels_true: Labels, labels_pred: Labels) -> float:
    """(purity - chance) / (1 - chance). Pure fragments score 1, so it cannot choose k."""
    return MEASURES["adjusted_purity"].score(_summary(labels_true, labels_pred))


def matched_accuracy_score(
    labels_true: Labels, labels_pred: Labels, *, sample_weight: Labels = None
) -> float:
    """Accuracy under the best one-to-one matching of clusters to classes."""
    matrix = (
        None if sample_weight is not None else on_plain_arrays(_matrix, labels_true, labels_pred)
    )
    if matrix is not None:
        return int(matrix[assignment.of_matrix(matrix)].sum()) / int(matrix.sum())
    return MEASURES["matched_accuracy"].score(_summary(labels_true, labels_pred, sample_weight))


def bcubed_f1_score(
    labels_true: Labels, labels_pred: Labels, *, sample_weight: Labels = None
) -> float:
    """The harmonic mean of each item's mean precision and mean recall."""
    return MEASURES["bcubed_f1"].score(_summary(labels_true, labels_pred, sample_weight))


def rand_score(labels_true: Labels, labels_pred: Labels) -> float:
    """The share of pairs of items that are rightly together or rightly apart."""
    return float(pairs.rand(_pairs(labels_true, labels_pred)))


def adjusted_rand_score(labels_true: Labels, labels_pred: Labels) -> float:
    """The Rand index, rescaled so that chance is 0 and a perfect match is 1.

    >>> adjusted_rand_score([0, 0, 1, 1], ["b", "b", "a", "a"])
    1.0
    """
    return float(pairs.ari(_pairs(labels_true, labels_pred)))


def fowlkes_mallows_score(labels_true: Labels, labels_pred: Labels) -> float:
    """The geometric mean of pair precision and pair recall."""
    return float(pairs.fowlkes_mallows(_pairs(labels_true, labels_pred)))


def mutual_info_score(
    labels_true: Labels, labels_pred: Labels, *, contingency: Given = None
) -> float:
    """Mutual information in nats, from the labels or else from a matrix of counts."""
    if contingency is None:
        return MEASURES["mi"].score(_summary(labels_true, labels_pred))
    if isinstance(contingency, np.ndarray) and contingency.dtype.kind == "f" and contingency.any():
        # Only the shares matter, so fractions, such as those from `eps`, can be made whole.
        contingency = np.round(contingency.astype(float) / np.abs(contingency).sum() * 2**52)
    return MEASURES["mi"].score(_complete(Table.from_counts(contingency, rows="classes")))


def normalized_mutual_info_score(
    labels_true: Labels, labels_pred: Labels, *, average_method: str = "arithmetic"
) -> float:
    """Mutual information over a mean of the two entropies. It is not adjusted for chance."""
    table = _summary(labels_true, labels_pred)
    return MEASURES["nmi"].score(table, mean=_mean(average_method))


def adjusted_mutual_info_score(
    labels_true: Labels, labels_pred: Labels, *, average_method: str = "arithmetic"
) -> float:
    """Mutual information, rescaled so that its exact chance level is 0 and a perfect match is 1."""
    table = _summary(labels_true, labels_pred)
    return MEASURES["ami"].score(table, mean=_mean(average_method))


def homogeneity_score(labels_true: Labels, labels_pred: Labels) -> float:
    """How nearly each cluster holds only one class."""
    return MEASURES["homogeneity"].score(_summary(labels_true, labels_pred))


def completeness_score(labels_true: Labels, labels_pred: Labels) -> float:
    """How nearly each class stays in one cluster."""
    return MEASURES["completeness"].score(_summary(labels_true, labels_pred))


def v_measure_score(labels_true: Labels, labels_pred: Labels, *, beta: float = 1.0) -> float:
    """The harmonic mean of homogeneity and completeness; a `beta` above 1 favours the second."""
    return _v_measure(_summary(labels_true, labels_pred), beta)


def homogeneity_completeness_v_measure(
    labels_true: Labels, labels_pred: Labels, *, beta: float = 1.0
) -> tuple[float, float, float]:
    """The three scores, from one count."""
    table = _summary(labels_true, labels_pred)
    homogeneity, completeness = (MEASURES[x].score(table) for x in ("homogeneity", "completeness"))
    return homogeneity, completeness, _v_measure(table, beta)


def contingency_matrix(
    labels_true: Labels,
    labels_pred: Labels,
    *,
    eps: float | None = None,
    sparse: bool = False,
    dtype: DTypeLike = np.int64,
) -> Any:
    """Counts with a row for each class and a column for each cluster, both in sorted order.

    `eps` is added to every cell. `sparse` gives a SciPy CSR matrix.
    """
    if eps is not None and sparse:
        raise InputError(
            "eps is added to every entry of the contingency matrix, so the matrix cannot be "
            "sparse.",
            "Leave out eps, or use sparse=False.",
        )
    table = _summary(labels_true, labels_pred).details.whole()
    sides = table.classes, table.clusters
    cells = tuple(side.labels.argsort().argsort()[side.of_cell] for side in sides)
    shape = len(table.classes), len(table.clusters)
    if sparse:
        from scipy.sparse import csr_matrix

        return csr_matrix((table.amounts, cells), shape, dtype)
    matrix = np.zeros(shape, dtype)
    matrix[cells] = table.amounts
    return matrix if eps is None else matrix + eps


def pair_confusion_matrix(labels_true: Labels, labels_pred: Labels) -> Array:
    """Ordered pairs of items: [[apart in both, only one cluster], [only one class, together]].

    Past 3e9 items the counts outgrow int64, and the array holds Python integers.
    """
    x = _pairs(labels_true, labels_pred)
    only_class = x.in_class - x.in_both
    only_cluster = x.in_cluster - x.in_both
    counts = [[x.total - x.in_class - only_cluster, only_cluster], [only_class, x.in_both]]
    matrix: Array = 2 * np.array(counts, np.int64 if 2 * x.total < 2**63 else object)
    return matrix
