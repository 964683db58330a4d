"""Every cut of a hierarchy, scored in one pass."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from clusterscore.chance.purity import expected_misplaced
from clusterscore.errors import InputError
from clusterscore.inputs.coding import code
from clusterscore.measures import information, majority, pairs
from clusterscore.measures.ratio import ratio
from clusterscore.results.notes import Note, about_options
from clusterscore.results.tree import Tree
from clusterscore.table.counted import Table
from clusterscore.table.labels import Coded, Floats, Ints
from clusterscore.table.rules import Coverage, select

if TYPE_CHECKING:
    from collections.abc import Mapping

    from matplotlib.axes import Axes

GRID = 40  # values of k, evenly spaced in log k, at which chance purity is found


@dataclass(frozen=True, repr=False, eq=False)
class Sweep:
    """What `sweep` returns. `curve["ari"][k - 1]` is the ARI of `curve.cut(k)`."""

    scores: "Mapping[str, Floats]"
    # Over all pairs of one class, its mean share of the smallest subtree that holds both.
    dendrogram_purity: float
    coverage: Coverage
    notes: list[Note]
    _tree: Tree
    _sizes: Ints  # each node's items that have a truth label
    _whole: Table  # the cut at k = 1

    @property
    def k(self) -> Ints:
        return np.arange(1, len(self.tied) + 1)

    @property
    def tied(self) -> Any:
        """For each k, whether its cut splits merges of one height, and so is partly arbitrary."""
        return self._tree.tied

    @property
    def best_k(self) -> int:
        """The smallest k with the highest ARI, among the cuts that are not tied."""
        return int(np.where(self.tied, -np.inf, self["ari"]).argmax()) + 1

    @property
    def floor(self) -> float:
        return majority.floor(self._whole)

    def __getitem__(self, name: str) -> Floats:
        if name not in self.scores:
            raise InputError(f"A sweep has no {name!r}. Choose from: {', '.join(self.scores)}.")
        return self.scores[name]

    def cut(self, k: int) -> Ints:
        """Each item's cluster at exactly k clusters, numbered from 0 by first appearance."""
        return self._tree.cut(k)

    def chance_at(self, k: int) -> float:
        """The chance purity of one cut."""
        sizes = self._sizes[self._tree.nodes(k)]
        profile = np.unique(sizes[sizes > 0], return_counts=True)
        return 1 - expected_misplaced(profile, self._whole.classes.profile)

    @cached_property
    def chance(self) -> dict[int, float]:
        """{k: chance purity}, on a grid that includes `best_k`."""
        grid = np.geomspace(1, len(self.k), GRID).round().astype(int).tolist()
        return {k: self.chance_at(k) for k in sorted({*grid, self.best_k})}

    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """Purity against k, over its chance curve and floor, beside ARI."""
        from clusterscore.display import plots

        return plots.of_sweep(self, ax)

    def __repr__(self) -> str:
        from clusterscore.display import content, text

        return text.render(content.of_sweep(self))

    def _repr_html_(self) -> str:
        from clusterscore.display import content, notebook

        return notebook.render(content.of_sweep(self))


def sweep(truth: Any, tree: Any, *, ignore: Any = ()) -> Sweep:
    """Score every cut of a SciPy linkage matrix or a fitted AgglomerativeClustering.

    `truth` is in the order of the tree's leaves. Items with a missing or ignored label stay in
    the tree and are not scored.

    >>> curve = sweep(["a", "a", "b"], [[0, 1, 0.1, 2], [2, 3, 0.9, 3]])
    >>> curve.best_k, curve["ari"].tolist()
    (2, [0.0, 1.0, 0.0])
    """
    if hasattr(truth, "keys") and not hasattr(truth, "index"):
        raise InputError("A tree's leaves have no ids. Give the truth as a sequence in leaf order.")
    labels = code(truth)
    together = Coded(np.zeros(len(labels), np.int64), np.arange(1))
    selection = select(Table.from_rows(labels, together), ignore, None, None)
    whole, cell_of = selection.resolve()
    classes = cell_of[selection.counted.locate(labels, together)]
    merges = Tree.of(tree, len(labels))
    sizes, running, shares = _merge_all(classes, merges.children, whole.classes.count)

    n, h, x = whole.n, information.observed(whole), pairs.observed(whole)
    led, main, in_both, in_cluster, cell_sum, size_sum = running[:, ::-1]
    counted = pairs.Pairs(in_both, in_cluster, float(x.in_class), float(x.total))
    # The integers say where an entropy is exactly 0; the running sums are only close to it.
    mixing = np.where(in_both == in_cluster, 0, (size_sum - cell_sum) / n)
    clusters = np.where(in_cluster == x.total, 0, np.log(n) - size_sum / n)
    splitting = np.where(in_both == x.in_class, 0, clusters + mixing - h.classes)
    entropies = information.Entropies(np.full_like(mixing, h.classes), clusters, mixing, splitting)
    scores = {
        "purity": led / n,
        "inverse_purity": main / n,
        "ari": np.where((in_both == in_cluster) & (in_both == x.in_class), 1, pairs.ari(counted)),
        "homogeneity": information.homogeneity(entropies),
        "completeness": information.completeness(entropies),
        "v_measure": information.v_measure(entropies),
    }
    dendrogram_purity = ratio(shares, x.in_class, 1.0)
    notes = list(about_options(selection))
    return Sweep(scores, dendrogram_purity, selection.coverage, notes, merges, sizes, whole)


def _merge_all(classes: Ints, children: Ints, n_classes: int) -> tuple[Ints, Floats, float]:
    """Replay the merges, the cluster with fewer classes into the other: O(n log n) in all.

    Returns each node's size; after 0, 1... merges the sums of row maxima, column maxima, pairs in
    cells, pairs in clusters, and x ln x over cells and over clusters; and dendrogram purity's sum.
    """
    x = np.arange(len(classes) + 1)
    xlogx = (x * np.log(x.clip(1))).tolist()
    held = [{j: 1} if j >= 0 else {} for j in classes.tolist()]
    sizes = [len(counts) for counts in held]
    leads, mains = sizes.copy(), [1] * n_classes
    changes: list[tuple[float, ...]] = [(sum(sizes), n_classes, 0, 0, 0, 0)]
    shares = 0.0
    for left, right in children.tolist():
        small, large = held[left], held[right]
        if len(small) > len(large):
            small, large = large, small
        a, b = sizes[left], sizes[right]
        lead, main, together, cells = max(leads[left], leads[right]), 0, 0, 0.0
        for j, count in small.items():
            other = large.get(j, 0)
            both = large[j] = count + other
            if other:
                together += count * other
                shares += count * other * both / (a + b)
                cells += xlogx[both] - xlogx[count] - xlogx[other]
                lead = max(lead, both)
                if both > mains[j]:
                    main, mains[j] = main + both - mains[j], both
        small.clear()
        held.append(large)
        sizes.append(a + b)
        leads.append(lead)
        gain, spread = lead - leads[left] - leads[right], xlogx[a + b] - xlogx[a] - xlogx[b]
        changes.append((gain, main, together, a * b, cells, spread))
    return np.array(sizes), np.array(changes, float).cumsum(axis=0).T, shares
