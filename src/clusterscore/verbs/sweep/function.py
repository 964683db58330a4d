"""The function `sweep`: from its arguments to its result."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from clusterscore.errors import FLAGS, InputError
from clusterscore.files import columns
from clusterscore.files.workspace import Workspace
from clusterscore.inputs.dataset import open_dataset
from clusterscore.inputs.options import Columns, Data, Labels, Marks, Options, described
from clusterscore.inputs.plan.plan import Origin
from clusterscore.inputs.plan.planning import Request
from clusterscore.inputs.sources.judged import Judged
from clusterscore.inputs.sources.links import LinkedIds, Links
from clusterscore.inputs.sources.opening import open_source
from clusterscore.inputs.sources.pairs import links_in
from clusterscore.inputs.sources.source import names_file
from clusterscore.rules import sampling
from clusterscore.rules.rows import UNSET, Rules, Sample
from clusterscore.table.forest import Forest
from clusterscore.table.labels import Array, Coded, Floats, as_number
from clusterscore.verbs.evaluate.reports import as_truth
from clusterscore.verbs.sweep.curve import Sweep
from clusterscore.verbs.sweep.truths import JudgedPairs, KnownClasses, SampledClasses, Truth


@described
def sweep(
    truth: Labels,
    tree: object,
    *,
    by: str | None = None,
    at_least: Mapping[str, float] | None = None,
    data: Data = None,
    id: Columns = None,
    exact_ids: bool = False,
    ignore: Marks = UNSET,
    sample: Sample | None = None,
) -> Sweep:
    """Score every threshold on scored links, or every cut of a tree, and find the best one.

    Items with a missing or ignored label still join their neighbours, but are not scored.

    Args:
        tree: Scored `links`, a SciPy linkage matrix, a file of either, or a fitted
            AgglomerativeClustering. For a tree, `truth` is in the order of its leaves.
        by: The measure to maximise. It is ARI for a tree, and pair F1 for links or a sample.
        at_least: Bounds that the best cut must meet, such as `{"pair_precision": 0.99}`.

    >>> curve = sweep(["a", "a", "b"], [[0, 1, 0.1, 2], [2, 3, 0.9, 3]])
    >>> curve.best_k, curve["ari"].tolist()
    (2, [0.0, 1.0, 0.0])
    """
    options = Options(data=data, id=id, exact_ids=exact_ids, ignore=ignore, sample=sample)
    sampling.refuse_within_clusters(sample, "sweep")
    if names_file(tree):
        tree = _tree_or_links(tree)
    if isinstance(tree, Links):
        scored, ids, origin = _with_links(truth, tree, options)
    else:
        scored, ids, origin = _with_tree(truth, tree, options)
    curve = Sweep(scored, ids, origin, by, at_least or {})
    if isinstance(scored, KnownClasses):
        scored.refuse_unstated_sample(curve.best, is_tree=ids is None)
    return curve


def _with_links(
    truth: Labels, links: Links, options: Options
) -> tuple[Truth, Array | None, Origin]:
    if links.scores is None:
        raise InputError(
            "A sweep needs each link's score.", "Pass the scores to links(), after the two ids."
        )
    with open_dataset(
        Request(as_truth(truth, options), LinkedIds(links, apart=True), options)
    ) as dataset:
        rows = dataset.each_row(0)
    row_of = rows.linked
    assert row_of is not None
    forest = Forest.of_links(row_of[links.left], row_of[links.right], links.scores, len(rows.truth))
    if isinstance(truth, Judged):
        return JudgedPairs(rows.truth, dataset.rules, forest, truth), rows.ids, dataset.origin()
    return _of_classes(rows.truth, dataset.rules, forest), rows.ids, dataset.origin()


def _with_tree(truth: Labels, tree: object, options: Options) -> tuple[Truth, None, Origin]:
    if isinstance(truth, Mapping | Judged | Links):
        raise InputError(
            "A tree's leaves have no ids, so they cannot be joined to this ground truth.",
            "Give the ground truth as a sequence of labels in leaf order.",
        )
    with open_dataset(Request(truth, {}, options, is_truth_only=True)) as dataset:
        labels = dataset.rows([]).truth
    return (
        _of_classes(labels, dataset.rules, Forest.of_tree(tree, len(labels))),
        None,
        dataset.plan.origin(None),
    )


def _of_classes(labels: Coded, rules: Rules, forest: Forest) -> Truth:
    return (SampledClasses if rules.samples_classes else KnownClasses)(labels, rules, forest)


def _tree_or_links(file: object) -> Floats | Links:
    """A linkage matrix has four columns, and scored links have three."""
    with Workspace() as space:
        source = open_source(file, "the tree", ["#3"], space)
        if source.width == 3:
            return links_in(source, "#1", "#2", "#3", getattr(file, "tables", None))
        if source.width == 4 and all(as_number(cell) is not None for cell in source.head([0])[0]):
            return np.stack([*map(source.weights, source.load(range(4)))], axis=1)
    names = (
        "--pred SCORE --pred-id LEFT --pred-id RIGHT"
        if FLAGS.get()
        else "links(left, right, score, data=path)"
    )
    raise InputError(
        f"{source.title} is neither a linkage matrix nor three columns of scored links.",
        columns.listing(source.names),
        f"If it holds links, name their columns with {names}.",
    )
