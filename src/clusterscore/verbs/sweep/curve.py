"""Every cut of a tree, or every threshold on scored links, scored in one pass."""

from collections.abc import Hashable, Mapping
from dataclasses import asdict
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np

from clusterscore.chance.purity import expected_misplaced
from clusterscore.display.paper import as_csv
from clusterscore.errors import InputError, number, option
from clusterscore.inputs.plan.plan import Origin
from clusterscore.measures import majority
from clusterscore.measures.catalogue import MEASURES
from clusterscore.names import measure_name
from clusterscore.stats.interval import Interval
from clusterscore.table import stack
from clusterscore.table.labels import Array, Coded, Floats, Ints
from clusterscore.verbs.evaluate.report import Report
from clusterscore.verbs.notes import Note, about_options
from clusterscore.verbs.result import SCHEMA, Json, Result, check_kind, if_available
from clusterscore.verbs.sweep.truths import JudgedPairs, KnownClasses, Truth

if TYPE_CHECKING:
    from matplotlib.axes import Axes

GRID = 40  # values of k, evenly spaced in log k, at which chance purity is found


class Sweep(Result):
    """The scores of every cut, as `sweep` returns them. Read a measure as `curve["ari"]`.

    Attributes:
        k: The number of clusters at each cut, from the fewest. Every other array is in this order.
        threshold: For links, the lowest score that each cut keeps. For a tree, each cut's height.
        tied: Whether each cut splits merges of equal height, so that no threshold gives it.
        by: The measure that the best cut maximises.
        at_least: The lowest value of each measure that the best cut had to reach.
        best: The place of the best cut in the arrays.
        best_k: The number of clusters at the best cut.
        best_threshold: The best cut's threshold or height, or None for a tree with no heights.
        dendrogram_purity: For a tree, the mean purity of the smallest subtree that holds two items
            of one class.
        n: The number of items, or of judged pairs, that were scored.
        coverage: What became of every row, as in a `Report`.
        reading: How the inputs were read and paired, in a sentence, or None.
    """

    def __init__(
        self,
        truth: Truth,
        ids: Array | None,
        origin: Origin,
        by: str | None,
        at_least: Mapping[str, float],
    ) -> None:
        self._truth = truth
        self._forest = truth.forest
        self._ids = ids  # of the items, if they were linked
        self._is_tree = ids is None
        self._has_purity = isinstance(truth, KnownClasses)
        self._is_about_k = self._is_tree and self._has_purity  # and not about pairs
        self.origin = origin
        self.reading = origin.reading
        self.scores = truth.scores
        self.dendrogram_purity = truth.dendrogram_purity if ids is None else None
        self.k = self._forest.k
        self.threshold = self._forest.threshold
        self.tied = self._forest.tied
        self.coverage = truth.coverage
        self.n = self.coverage.scored
        usual = "ari" if self._is_about_k else "pair_f1"
        self.by = measure_name(by or usual, self.scores)
        self.at_least = {measure_name(name, self.scores): float(x) for name, x in at_least.items()}
        self.best = self._best()
        self.best_k = int(self.k[self.best])
        self.best_threshold = (
            None if np.isnan(self.threshold[self.best]) else float(self.threshold[self.best])
        )

    def _best(self) -> int:
        """Of equal cuts, a tree takes the smallest k, and links take the highest threshold."""
        by = MEASURES[self.by]
        if not by.ranks_across_k and not set(self.at_least) - {self.by}:
            favours_splitting = "precision" in self.by or self.by in ("purity", "homogeneity")
            bound = "pair_recall" if favours_splitting else "pair_precision"
            raise InputError(
                f"{by.title} alone cannot choose a cut, because it is highest when "
                f"{'nothing' if favours_splitting else 'everything'} is merged.",
                "Also require a minimum on another measure, as in "
                f"{option('at_least', {bound: 0.9})}.",
            )
        allowed = ~self.tied
        for name, least in self.at_least.items():
            if (highest := self[name][allowed].max()) < least:
                raise InputError(
                    f"No cut meets every bound in {option('at_least')}.",
                    f"The highest {name} of any cut is {highest:.6g}, which is below {least:g}.",
                    "Lower that bound.",
                )
            allowed &= self[name] >= least
        scores = np.where(allowed, self[self.by], -np.inf)
        return int(np.flatnonzero(scores == scores.max())[0 if self._is_tree else -1])

    @property
    @if_available
    def floor(self) -> float:
        """The purity of one big cluster."""
        self._need_classes()
        return majority.floor(self._truth.selection.summary)

    def _need_classes(self) -> None:
        if not self._has_purity:
            raise InputError(
                "Purity needs every item's class, which this ground truth does not give."
            )

    @cached_property
    def notes(self) -> list[Note]:
        """Warnings about the result. Each has a `message` and a stable `code`."""
        selection = self._truth.selection
        found = list(about_options([x for x in selection.unmatched if x[0] == "ignore"]))
        if not self._is_tree and self._has_purity and not self.at_least:
            by = MEASURES[self.by]
            unlinked = by.score(stack.all_apart(selection.summary))
            if unlinked > self[self.by][self.best]:
                message = (
                    f"Keeping no link at all would score higher ({by.in_prose} {number(unlinked)})."
                )
                found.append(Note("no_links_better", message))
        return found

    def __getitem__(self, name: str) -> Floats:
        return self.scores[measure_name(name, self.scores)]

    def __contains__(self, name: object) -> bool:
        return name in self.scores

    __iter__ = None  # or Python would try result[0]

    def cut(
        self, k: int | None = None, *, threshold: float | None = None
    ) -> Ints | dict[Hashable, int]:
        """Each item's cluster: an array for a tree, and a dict by id for links.

        Give either the number of clusters or a `threshold`. Links with that score or more are kept,
        and a tree's merges are made up to that height. With neither, you get the best cut.
        """
        if k is not None and threshold is not None:
            raise InputError("Give either k or a threshold, but not both.")
        if threshold is None:
            merges = int(self._forest.merges[self.best if k is None else self._forest.place(k)])
        else:
            merges = self._merges_at(threshold)
        clusters = self._forest.cut(merges)
        if self._ids is None:
            return clusters
        return dict(zip(self._ids.tolist(), clusters.tolist(), strict=True))

    def _merges_at(self, threshold: float) -> int:
        if self.best_threshold is None or np.isnan(threshold):
            raise InputError(
                "A cut by threshold needs a number, and a tree that has heights.", "Give k instead."
            )
        if self._ids is None:
            reached = (self.threshold <= threshold) & ~self.tied
        else:
            reached = self.threshold >= threshold
        return int(self._forest.merges[reached].max(initial=0))

    @cached_property
    def _report(self) -> Report:
        clusters = self._forest.cut(int(self._forest.merges[self.best]))
        return self._truth.report(Coded(clusters, np.arange(self.best_k)), self.origin)

    def interval(self, name: str | None = None, level: float = 0.95) -> Interval | None:
        """A confidence interval for a score at the best cut. It does not allow for that choice."""
        return self._report.interval(name or self.by, level)

    def chance_at(self, k: int) -> float:
        """The chance level of purity at one cut."""
        self._need_classes()
        sizes = self._truth.sizes[self._forest.nodes(k)]
        profile = np.unique(sizes[sizes > 0], return_counts=True)
        return 1 - expected_misplaced(profile, self._truth.selection.summary.classes.profile)

    @cached_property
    def chance(self) -> dict[int, float]:
        """The chance level of purity for each k on a grid that includes `best_k`."""
        if not self._has_purity:
            return {}
        grid = self.k[
            np.searchsorted(self.k[:-1], np.geomspace(self.k[0], self.k[-1], GRID).round())
        ]
        return {k: self.chance_at(k) for k in sorted({*grid.tolist(), self.best_k})}

    def to_csv(self) -> str:
        """The whole curve as a table, with a row for each cut."""
        columns: dict[str, Array] = {"k": self.k}
        if self.best_threshold is not None:
            columns["threshold"] = self.threshold
        suffix = " of the judged pairs" if isinstance(self._truth, JudgedPairs) else ""
        columns |= {name + suffix: values for name, values in self.scores.items()}
        return as_csv([list(columns), *zip(*(x.tolist() for x in columns.values()), strict=True)])

    def to_dict(self) -> Json:
        intervals = {} if self._has_purity else {name: self.interval(name) for name in self.scores}
        return {
            "schema": SCHEMA,
            "truth": self.origin.truth,
            "n": self.n,
            "by": self.by,
            "best_k": self.best_k,
            "best_threshold": self.best_threshold,
            "k": self.k.tolist(),
            "threshold": None if self.best_threshold is None else self.threshold.tolist(),
            "tied": self.tied.tolist(),
            "scores": {name: values.tolist() for name, values in self.scores.items()},
            "chance": {str(k): value for k, value in self.chance.items()},
            "floor": self.floor if self._has_purity else None,
            "dendrogram_purity": self.dendrogram_purity,
            "coverage": asdict(self.coverage),
            "sample": self._truth.rules.sample,
            "notes": list(map(asdict, self.notes)),
            "summary": self.summary(),
            "at_least": self.at_least,
            "intervals": {name: found and asdict(found) for name, found in intervals.items()},
        }

    def plot(
        self, kind: Literal["k", "threshold"] | None = None, *, ax: "Axes | None" = None
    ) -> "Axes":
        """Draw purity and ARI against "k", or precision and recall against the "threshold"."""
        kind = kind or ("k" if self._is_about_k else "threshold")
        check_kind(kind, "k", "threshold")
        if kind == "k":
            self._need_classes()
        return self._draw(ax, kind, None)
