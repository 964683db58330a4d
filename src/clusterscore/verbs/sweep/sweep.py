"""Every cut of a tree, or every threshold on scored links, scored in one pass."""

from collections.abc import Hashable, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Unpack

import numpy as np

from clusterscore.chance.purity import expected_misplaced
from clusterscore.display.views import Section, View
from clusterscore.errors import InputError
from clusterscore.files.workspace import Workspace
from clusterscore.inputs.dataset import open_dataset
from clusterscore.inputs.options import Labels, Options, check
from clusterscore.inputs.plan.plan import Origin
from clusterscore.inputs.plan.planning import Request, open_source
from clusterscore.inputs.sources.links import LinkedIds, Links
from clusterscore.inputs.sources.source import names_file
from clusterscore.measures import majority
from clusterscore.rules import sampling
from clusterscore.rules.rows import Coverage, Rules
from clusterscore.rules.selection import Selection
from clusterscore.table.counted import Table
from clusterscore.table.forest import Forest
from clusterscore.table.labels import Array, Coded, Floats, Ints, Mask
from clusterscore.verbs.evaluate.notes import Note, about_options
from clusterscore.verbs.result import SCHEMA, Json, Result, check_kind, draw
from clusterscore.verbs.sweep import curves, views

if TYPE_CHECKING:
    from matplotlib.axes import Axes

GRID = 40  # values of k, evenly spaced in log k, at which chance purity is found


@dataclass(frozen=True, repr=False, eq=False)
class Sweep(Result):
    """What `sweep` returns. Each array has an entry for each cut, in the order of `k`."""

    scores: Mapping[str, Floats]
    # Over all pairs of one class, its mean share of the smallest subtree that holds both.
    dendrogram_purity: float | None
    origin: Origin
    selection: Selection  # of all the items as one cluster
    forest: Forest
    sizes: Ints  # each node's items that have a truth label
    ids: Array | None  # of the items, if they were linked

    @property
    def k(self) -> Ints:
        return self.forest.k

    @property
    def threshold(self) -> Floats:
        """Links at or above it count; or, in a tree, merges at or below this height."""
        return self.forest.threshold

    @property
    def tied(self) -> Mask:
        """Whether a cut splits merges of one height, and so is partly arbitrary."""
        return self.forest.tied

    @property
    def by(self) -> str:
        return "ari" if self.ids is None and not self.is_sample else "pair_f1"

    @property
    def is_sample(self) -> bool:
        return self.selection.rules.samples_classes

    @cached_property
    def best(self) -> int:
        """The place of the best cut that is not tied. Of equal ones, a tree's has the smallest k,
        and that of links has the highest threshold.
        """
        scores = np.where(self.tied, -np.inf, self[self.by])
        return int(np.flatnonzero(scores == scores.max())[0 if self.ids is None else -1])

    @property
    def best_k(self) -> int:
        return int(self.k[self.best])

    @property
    def best_threshold(self) -> float | None:
        """None for a tree with no heights."""
        threshold = float(self.threshold[self.best])
        return None if np.isnan(threshold) else threshold

    @property
    def n(self) -> int:
        return self.coverage.scored

    @property
    def floor(self) -> float:
        return majority.floor(self.selection.summary)

    @property
    def coverage(self) -> Coverage:
        return self.selection.rules.coverage(self.selection.census)

    @property
    def notes(self) -> list[Note]:
        return list(about_options([x for x in self.selection.unmatched if x[0] == "ignore"]))

    def __getitem__(self, name: str) -> Floats:
        if name not in self.scores:
            raise InputError(f"This sweep has no {name!r}. Choose from: {', '.join(self.scores)}.")
        return self.scores[name]

    def cut(self, k: int) -> Ints | dict[Hashable, int]:
        """Each item's cluster at exactly k clusters: an array for a tree, or by id for links."""
        clusters = self.forest.cut(k)
        if self.ids is None:
            return clusters
        return dict(zip(self.ids.tolist(), clusters.tolist(), strict=True))

    def chance_at(self, k: int) -> float:
        """The chance purity of one cut."""
        sizes = self.sizes[self.forest.nodes(k)]
        profile = np.unique(sizes[sizes > 0], return_counts=True)
        return 1 - expected_misplaced(profile, self.selection.summary.classes.profile)

    @cached_property
    def chance(self) -> dict[int, float]:
        """{k: chance purity}, on a grid that includes `best_k`."""
        if self.is_sample:
            return {}
        grid = self.k[
            np.searchsorted(self.k[:-1], np.geomspace(self.k[0], self.k[-1], GRID).round())
        ]
        return {k: self.chance_at(k) for k in sorted({*grid.tolist(), self.best_k})}

    def summary(self) -> str:
        return views.summary(self)

    def to_dict(self) -> Json:
        has_heights = self.best_threshold is not None
        return {
            "schema": SCHEMA,
            "truth": self.origin.truth,
            "n": self.n,
            "by": self.by,
            "best_k": self.best_k,
            "best_threshold": self.best_threshold,
            "k": self.k.tolist(),
            "threshold": self.threshold.tolist() if has_heights else None,
            "tied": self.tied.tolist(),
            "scores": {name: values.tolist() for name, values in self.scores.items()},
            "chance": {str(k): value for k, value in self.chance.items()},
            "floor": None if self.is_sample else self.floor,
            "dendrogram_purity": self.dendrogram_purity,
            "coverage": asdict(self.coverage),
            "sample": self.selection.rules.sample,
            "notes": list(map(asdict, self.notes)),
            "summary": self.summary(),
        }

    def plot(self, kind: str | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """Purity and ARI against "k", as for a tree; or precision and recall against the
        "threshold", as for links.
        """
        kind = kind or ("k" if self.by == "ari" else "threshold")
        check_kind(kind, "k", "threshold")
        return draw(views.against_k(self) if kind == "k" else views.against_threshold(self), ax)

    def _view(self, everything: bool, top: int | None) -> View:
        return views.view(self, everything, top)

    def _sections(self, top: int | None) -> list[Section]:
        return views.sections(self)


def sweep(truth: Labels, tree: object, **options: Unpack[Options]) -> Sweep:
    """Score every threshold on scored `links`, or every cut of a tree.

    A tree is a SciPy linkage matrix, a file of one, or a fitted AgglomerativeClustering, and then
    `truth` is in the order of its leaves. Items with a missing or ignored label still join their
    neighbours, and are not scored. `data`, `id`, `ignore` and `sample` are as in `evaluate`.

    >>> curve = sweep(["a", "a", "b"], [[0, 1, 0.1, 2], [2, 3, 0.9, 3]])
    >>> curve.best_k, curve["ari"].tolist()
    (2, [0.0, 1.0, 0.0])
    """
    check(options, "sweep", without=["weights", "weights_are", "noise", "unassigned", "by_order"])
    read = _with_links if isinstance(tree, Links) else _with_tree
    labels, forest, ids, rules, origin = read(truth, tree, options)

    together = Coded(np.zeros(len(labels), np.int64), np.arange(1))
    selection = Selection.of(Table.from_rows(labels, together), replace(rules, noise=None))
    replace(selection.rules, sample="rows").check(selection.census)
    classes = selection.cells_of(labels, together)
    sizes = forest.spans.totals(classes >= 0)
    purity = None
    if rules.samples_classes:
        scores = curves.of_a_sample(classes, forest, sizes, rules.sample == "classes_by_size")
    else:
        scores, purity = curves.of_every_cut(classes, forest, sizes, selection.summary)
    curve = Sweep(scores, purity if ids is None else None, origin, selection, forest, sizes, ids)
    if rules.sample is None and selection.census.no_truth:
        _refuse_unstated_sample(curve)
    return curve


def _with_links(
    truth: Labels, links: Labels, options: Options
) -> tuple[Coded, Forest, Array | None, Rules, Origin]:
    if links.scores is None:
        raise InputError("A sweep needs each link's score: pass it to links() after the two ids.")
    with open_dataset(Request(truth, LinkedIds(links, apart=True), options)) as dataset:
        rows, origin = dataset.each_row(0), dataset.origin()
    row_of = rows.linked
    assert row_of is not None
    forest = Forest.of_links(row_of[links.left], row_of[links.right], links.scores, len(rows.truth))
    return rows.truth, forest, rows.ids, dataset.rules, origin


def _with_tree(
    truth: Labels, tree: object, options: Options
) -> tuple[Coded, Forest, Array | None, Rules, Origin]:
    if hasattr(truth, "keys") and not hasattr(truth, "index"):
        raise InputError("A tree's leaves have no ids. Give the truth as a sequence in leaf order.")
    if names_file(tree):
        with Workspace() as space:
            source = open_source(tree, "the tree", ["#4"], space)
            if source.width != 4:
                raise InputError(
                    f"{source.title} is no linkage matrix, which has 4 columns. If it holds links, "
                    "name their score: with --pred in the command, or in links()."
                )
            tree = np.stack([*map(source.weights, source.load(range(source.width)))], axis=1)
    with open_dataset(Request(truth, {}, options, is_truth_only=True)) as dataset:
        labels, origin = dataset.rows([]).truth, dataset.plan.origin(None)
    return labels, Forest.of_tree(tree, len(labels)), None, dataset.rules, origin


def _refuse_unstated_sample(curve: Sweep) -> None:
    """A tree's fine cuts always leave most clusters unlabelled, so only its best cut is judged."""
    unlabelled, hidden = curves.unlabelled(curve.forest, curve.sizes)
    suspects = np.flatnonzero(sampling.looks_like_classes(curve.k, unlabelled, hidden))
    if curve.best in suspects:
        cut = curve.best
    elif curve.ids is not None and len(suspects):
        cut = suspects[-1]
    else:
        return
    raise sampling.unstated_sample(int(curve.k[cut]), int(unlabelled[cut]), int(hidden[cut]))
