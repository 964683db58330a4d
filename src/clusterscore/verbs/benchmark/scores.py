"""A statistic of every run of a study, on every dataset."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from clusterscore import progress
from clusterscore.inputs.dataset import Selected
from clusterscore.measures import majority
from clusterscore.measures.catalogue import MEASURES, Measure, measure
from clusterscore.measures.ratio import ratio
from clusterscore.table import stack
from clusterscore.table.labels import Floats
from clusterscore.table.summary import Summary, Value
from clusterscore.verbs.benchmark.batches import Batch

Statistic: TypeAlias = Callable[[Selected], Value]  # of a table, or of each table of a stack


def _each_table(table: Summary, value: Callable[[Summary], float | None]) -> Value:
    if table.classes.table is None:
        return value(table)
    return [
        value(x.summarise()) for x in progress.track(stack.split(table.details.whole()), "Scoring")
    ]


def scores_of(
    by: Measure, table: Summary, changed: Callable[[Summary], Summary] = lambda x: x
) -> Value:
    if table.classes.table is not None and by.stacks:
        return by.scores(changed(table))
    return _each_table(table, lambda one: by.score(changed(one)))


def _chance(selection: Selected) -> Value:
    table = selection.summary
    if table.classes.table is None:
        return MEASURES["purity"].chance(table)
    return 1 - majority.misplaced_by_chance(table)


STATISTICS: dict[str, Statistic] = {
    "n": lambda x: x.summary.n,
    "k": lambda x: x.summary.clusters.count,
    "chance": _chance,
    "weight": lambda x: x.summary.classes.weight,
}


class Scoreboard:
    """Arrays of methods by datasets, with NaN where a method has no run."""

    def __init__(self, batches: list[Batch]) -> None:
        self.batches = batches
        self.names = list(dict.fromkeys(method for batch in batches for method in batch.runs))
        self._known: dict[tuple[str, str], list[Floats]] = {}

    def runs(self, name: str, method: str) -> list[Floats]:
        """A measure or one of the `STATISTICS`. Each batch has an array of runs by datasets."""
        if (name, method) not in self._known:
            statistic = STATISTICS.get(name) or (lambda x: scores_of(measure(name), x.summary))
            self._known[name, method] = self._of_runs(statistic, method)
        return self._known[name, method]

    def _of_runs(self, statistic: Statistic, method: str) -> list[Floats]:
        found = []
        for batch in self.batches:
            runs = batch.runs.get(method, {}).values()
            values = np.full((max(len(runs), 1), len(batch.datasets)), np.nan)
            for row, run in zip(values, runs, strict=False):
                if run.tables:
                    row[run.has_dataset] = np.concatenate(
                        [np.atleast_1d(statistic(x)) for x in run.tables]
                    )
            found.append(values)
        return found

    def over_runs(self, name: str, reduce: Callable[[Floats], Floats]) -> Floats:
        methods = progress.track(self.names, "Scoring")
        return np.array([np.concatenate([*map(reduce, self.runs(name, x))]) for x in methods])

    def means(self, name: str) -> Floats:
        if name == "chance":
            for batch in self.batches:
                majority.find_chances_together([table.summary for table in batch.tables])
        return self.over_runs(name, _mean)

    def means_of(self, statistic: Statistic, method: str) -> Floats:
        return np.concatenate([*map(_mean, self._of_runs(statistic, method))])

    def spreads(self, name: str) -> Floats:
        """The standard deviations over the runs; NaN where there is one."""
        return self.over_runs(name, _spread)

    @property
    def run_counts(self) -> Floats:
        return self.over_runs("k", _count)


def _count(runs: Floats) -> Floats:
    return np.asarray((~np.isnan(runs)).sum(axis=0), float)


def _mean(runs: Floats) -> Floats:
    return np.asarray(ratio(np.nansum(runs, axis=0), _count(runs), np.nan))


def _spread(runs: Floats) -> Floats:
    squares = np.nansum((runs - _mean(runs)) ** 2, axis=0)
    return np.asarray(ratio(squares, (_count(runs) - 1).clip(0), np.nan) ** 0.5)
