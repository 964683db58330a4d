"""Every cut of a tree, or every threshold on scored links, scored in one pass."""

from collections.abc import Hashable, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from clusterscore.chance.purity import expected_misplaced
from clusterscore.inputs.plan.plan import Origin
from clusterscore.measures import majority
from clusterscore.names import measure_name
from clusterscore.rules.rows import Coverage
from clusterscore.rules.selection import Selection
from clusterscore.table.forest import Forest
from clusterscore.table.labels import Array, Floats, Ints, Mask
from clusterscore.verbs.notes import Note, about_options
from clusterscore.verbs.result import SCHEMA, Json, Result, check_kind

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
    _selection: Selection  # of all the items as one cluster
    _forest: Forest
    _sizes: Ints  # each node's items that have a truth label
    _ids: Array | None  # of the items, if they were linked

    @property
    def k(self) -> Ints:
        return self._forest.k

    @property
    def threshold(self) -> Floats:
        """Links at or above it count; or, in a tree, merges at or below this height."""
        return self._forest.threshold

    @property
    def tied(self) -> Mask:
        """Whether a cut splits merges of one height, and so is partly arbitrary."""
        return self._forest.tied

    @property
    def by(self) -> str:
        return "ari" if self._ids is None and not self.is_sample else "pair_f1"

    @property
    def is_sample(self) -> bool:
        return self._selection.rules.samples_classes

    @cached_property
    def best(self) -> int:
        """The place of the best cut that is not tied. Of equal ones, a tree's has the smallest k,
        and that of links has the highest threshold.
        """
        scores = np.where(self.tied, -np.inf, self[self.by])
        return int(np.flatnonzero(scores == scores.max())[0 if self._ids is None else -1])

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
        return majority.floor(self._selection.summary)

    @property
    def coverage(self) -> Coverage:
        return self._selection.rules.coverage(self._selection.census)

    @cached_property
    def notes(self) -> list[Note]:
        return list(about_options([x for x in self._selection.unmatched if x[0] == "ignore"]))

    def __getitem__(self, name: str) -> Floats:
        return self.scores[measure_name(name, self.scores)]

    def __contains__(self, name: object) -> bool:
        return name in self.scores

    __iter__ = None  # or Python would try result[0]

    def cut(self, k: int) -> Ints | dict[Hashable, int]:
        """Each item's cluster at exactly k clusters: an array for a tree, or by id for links."""
        clusters = self._forest.cut(k)
        if self._ids is None:
            return clusters
        return dict(zip(self._ids.tolist(), clusters.tolist(), strict=True))

    def chance_at(self, k: int) -> float:
        """The chance purity of one cut."""
        sizes = self._sizes[self._forest.nodes(k)]
        profile = np.unique(sizes[sizes > 0], return_counts=True)
        return 1 - expected_misplaced(profile, self._selection.summary.classes.profile)

    @cached_property
    def chance(self) -> dict[int, float]:
        """{k: chance purity}, on a grid that includes `best_k`."""
        if self.is_sample:
            return {}
        grid = self.k[
            np.searchsorted(self.k[:-1], np.geomspace(self.k[0], self.k[-1], GRID).round())
        ]
        return {k: self.chance_at(k) for k in sorted({*grid.tolist(), self.best_k})}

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
            "sample": self._selection.rules.sample,
            "notes": list(map(asdict, self.notes)),
            "summary": self.summary(),
        }

    def plot(self, kind: str | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """Purity and ARI against "k", as for a tree; or precision and recall against the
        "threshold", as for links.
        """
        kind = kind or ("k" if self.by == "ari" else "threshold")
        check_kind(kind, "k", "threshold")
        return self._draw(ax, kind, None)
