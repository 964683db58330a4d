"""The function `sweep`: from its arguments to its result."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from clusterscore.errors import FLAGS, InputError
from clusterscore.files import columns
from clusterscore.files.workspace import Workspace
from clusterscore.inputs.dataset import open_dataset
from clusterscore.inputs.options import Columns, Data, Labels, Marks, Options, described
from clusterscore.inputs.plan.plan import Origin
from clusterscore.inputs.plan.planning import Request
from clusterscore.inputs.sources.links import LinkedIds, Links
from clusterscore.inputs.sources.opening import open_source
from clusterscore.inputs.sources.pairs import links_in
from clusterscore.inputs.sources.source import names_file
from clusterscore.rules import sampling
from clusterscore.rules.rows import UNSET, Rules, Sample
from clusterscore.rules.selection import Selection
from clusterscore.table.counted import Table
from clusterscore.table.forest import Forest
from clusterscore.table.labels import Array, Coded, Floats, as_number
from clusterscore.verbs.sweep import (
    every_cut,
    views,  # noqa: F401 - they register themselves
)
from clusterscore.verbs.sweep.curve import Sweep


@described
def sweep(
    truth: Labels,
    tree: object,
    *,
    data: Data = None,
    id: Columns = None,
    exact_ids: bool = False,
    ignore: Marks = UNSET,
    sample: Sample | None = None,
) -> Sweep:
    """Score every threshold on scored `links`, or every cut of a tree.

    A tree is a SciPy linkage matrix, a file of one, or a fitted AgglomerativeClustering, and then
    `truth` is in the order of its leaves. Items with a missing or ignored label still join their
    neighbours, and are not scored.

    Args:
        tree: Scored `links`, or a tree.

    >>> curve = sweep(["a", "a", "b"], [[0, 1, 0.1, 2], [2, 3, 0.9, 3]])
    >>> curve.best_k, curve["ari"].tolist()
    (2, [0.0, 1.0, 0.0])
    """
    options = Options(data=data, id=id, exact_ids=exact_ids, ignore=ignore, sample=sample)
    sampling.refuse_within_clusters(sample, "sweep")
    if names_file(tree):
        tree = _tree_or_links(tree)
    if isinstance(tree, Links):
        labels, forest, ids, rules, origin = _with_links(truth, tree, options)
    else:
        labels, forest, ids, rules, origin = _with_tree(truth, tree, options)

    together = Coded(np.zeros(len(labels), np.int64), np.arange(1))
    selection = Selection.of(Table.from_rows(labels, together), replace(rules, noise=None))
    replace(selection.rules, sample="rows").check(selection.census)
    classes = selection.cells_of(labels, together)
    sizes = forest.spans.totals(classes >= 0)
    purity = None
    if rules.samples_classes:
        scores = every_cut.of_a_sample(classes, forest, sizes, rules.sample == "classes_by_size")
    else:
        scores, purity = every_cut.of_every_cut(classes, forest, sizes, selection.summary)
    curve = Sweep(scores, purity if ids is None else None, origin, selection, forest, sizes, ids)
    if rules.sample is None and selection.census.no_truth:
        _refuse_unstated_sample(curve)
    return curve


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


def _with_links(
    truth: Labels, links: Links, options: Options
) -> tuple[Coded, Forest, Array | None, Rules, Origin]:
    if links.scores is None:
        raise InputError("A sweep needs each link's score: pass it to links() after the two ids.")
    with open_dataset(Request(truth, LinkedIds(links, apart=True), options)) as dataset:
        rows = dataset.each_row(0)
        origin = dataset.origin()
    row_of = rows.linked
    assert row_of is not None
    forest = Forest.of_links(row_of[links.left], row_of[links.right], links.scores, len(rows.truth))
    return rows.truth, forest, rows.ids, dataset.rules, origin


def _with_tree(
    truth: Labels, tree: object, options: Options
) -> tuple[Coded, Forest, Array | None, Rules, Origin]:
    if hasattr(truth, "keys") and not hasattr(truth, "index"):
        raise InputError("A tree's leaves have no ids. Give the truth as a sequence in leaf order.")
    with open_dataset(Request(truth, {}, options, is_truth_only=True)) as dataset:
        labels = dataset.rows([]).truth
        origin = dataset.plan.origin(None)
    return labels, Forest.of_tree(tree, len(labels)), None, dataset.rules, origin


def _refuse_unstated_sample(curve: Sweep) -> None:
    """A tree's fine cuts always leave most clusters unlabelled, so only its best cut is judged."""
    unlabelled, hidden = every_cut.unlabelled(curve._forest, curve._sizes)
    suspects = np.flatnonzero(sampling.looks_like_classes(curve.k, unlabelled, hidden))
    if curve.best in suspects:
        cut = curve.best
    elif curve._ids is not None and len(suspects):
        cut = suspects[-1]
    else:
        return
    raise sampling.unstated_sample(int(curve.k[cut]), int(unlabelled[cut]), int(hidden[cut]))
