"""When a ranking would be unfair, and so is refused. `compare` and `benchmark` share these."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from clusterscore.errors import InputError, counted, number, option, quoted
from clusterscore.inputs.dataset import Dataset
from clusterscore.inputs.per import datasets_of, has_any_label, marked_rows
from clusterscore.measures.catalogue import Measure
from clusterscore.table import stack
from clusterscore.table.labels import Floats
from clusterscore.table.summary import Summary


@dataclass(frozen=True)
class Contest:
    """A ranking that is still to be checked. What is costly to find is given as a function."""

    by: Measure
    names: Sequence[str]
    best: int
    score: float  # of the best
    fewest_clusters: int
    most_clusters: int
    # Each is None where it does not apply: to estimates, or where there is no unsettled noise.
    if_trivial: Callable[[Callable[[Summary], Summary]], float] | None  # the score once regrouped
    amis: Callable[[], Floats] | None
    with_noise_apart: Callable[[], Sequence[float]] | None

    def check(self) -> None:
        if len(self.names) < 2:
            return
        if self.fewest_clusters < self.most_clusters:
            self._check_measure()
            if self.by.chance_from != "zero":
                self._check_beats_trivial()
                self._check_beats_random()
        self._check_noise()

    @property
    def _winner(self) -> str:
        return quoted(self.names[self.best])

    @property
    def _advice(self) -> str:
        return (
            f"Use {option('by', 'ari')} or {option('by', 'ami')}, which are 0 by chance at any k."
        )

    def _check_measure(self) -> None:
        if not self.by.ranks_across_k:
            raise InputError(
                f"{self.by.title} cannot rank clusterings with different numbers of clusters, "
                "because splitting or merging clusters at random can improve it.",
                f"Here k runs from {self.fewest_clusters:,} to {self.most_clusters:,}.",
                self._advice,
            )

    def _check_beats_trivial(self) -> None:
        by = self.by
        if not self.if_trivial or self.score == (1 if by.higher_is_better else 0):
            return
        rivals = [
            (by.favours_merging, stack.in_one_cluster, "one big cluster"),
            (by.favours_splitting, stack.all_apart, "a cluster for each item"),
        ]
        for applies, regroup, name in rivals:
            if not applies:
                continue
            trivial = self.if_trivial(regroup)
            gain = self.score - trivial if by.higher_is_better else trivial - self.score
            if gain <= 0:
                raise InputError(
                    f"{by.title} cannot pick a winner here, because none of the clusterings beats "
                    "a trivial one.",
                    f"{self._winner} would win with {number(self.score)}, but {name} scores "
                    f"{number(trivial)}.",
                    self._advice,
                )

    def _check_beats_random(self) -> None:
        if not self.amis:
            return
        amis = self.amis()
        if amis[self.best] < min(0.1, amis.max() / 2) and amis.max() > 0.1:
            rival = quoted(self.names[int(amis.argmax())])
            raise InputError(
                f"{self.by.title} cannot pick a winner here: {self._winner} would win, but only "
                "because this measure favours its number of clusters. It is little better than "
                "random.",
                f"Its AMI is {number(amis[self.best])}, where {rival} has {number(amis.max())}.",
                self._advice,
            )

    def _check_noise(self) -> None:
        """With no policy chosen, the winner must be the same when noise items are singletons."""
        if not self.with_noise_apart:
            return
        apart = self.with_noise_apart()
        rival = int(np.argmax(apart) if self.by.higher_is_better else np.argmin(apart))
        if apart[rival] != apart[self.best]:
            raise InputError(
                "The winner depends on how outliers are scored, so please choose.",
                f"With {option('unassigned', 'cluster')} they form one cluster, and {self._winner} "
                f"wins ({self.by.title} {number(self.score)}).",
                f"With {option('unassigned', 'singletons')} each is its own cluster, and "
                f"{quoted(self.names[rival])} wins ({self.by.title} {number(apart[rival])}).",
            )


def check_same_rows(dataset: Dataset) -> None:
    """Dropping must not leave the clusterings with different items."""
    rules = dataset.rules
    if rules.unassigned != "drop":
        return
    for i in range(1, len(dataset.names)):
        rows = dataset.rows([0, i])
        rows = rows[rows.has_weight]
        datasets = datasets_of(rows)
        known = ~marked_rows(rules, rules.unknown, rows.truth, datasets)
        first, other = (marked_rows(rules, rules.no_cluster, x, datasets) for x in rows.preds)
        differ = known & (first != other)
        for run in rows.preds:  # a method that lacks a dataset is not ranked
            differ &= has_any_label(run, datasets)[datasets.codes]
        if n := int(differ.sum() if rows.times is None else rows.times @ differ):
            raise InputError(
                f"{option('unassigned', 'drop')} would score the clusterings on different rows, "
                "which rewards a method for calling hard items outliers.",
                f"For example, {counted(n, 'row')} would be dropped for one of "
                f"{quoted(dataset.names[0])} and {quoted(dataset.names[i])}, but not for the "
                "other.",
                f"Use {option('unassigned', 'singletons')} or {option('unassigned', 'cluster')}.",
            )
