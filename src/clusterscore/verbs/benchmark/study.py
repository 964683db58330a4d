"""Methods ranked over several datasets and seeds."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from clusterscore import progress
from clusterscore.chance.purity import expected_misplaced_of_each
from clusterscore.errors import counted, examples
from clusterscore.inputs.dataset import Selected
from clusterscore.measures.catalogue import MEASURES, Measure, measure
from clusterscore.stats import fairness, verdicts
from clusterscore.table import stack
from clusterscore.table.labels import Floats
from clusterscore.table.summary import Summary, Value
from clusterscore.verbs import notes
from clusterscore.verbs.benchmark.batches import Batch
from clusterscore.verbs.notes import Note
from clusterscore.verbs.result import SCHEMA, Json, Result, rules_in_force
from clusterscore.verbs.sheets import HasSheet

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Statistic: TypeAlias = Callable[[Selected], Value]  # of a table, or of each table of a stack


@dataclass(frozen=True, slots=True)
class Method:
    name: str
    mean: float  # over the datasets, of the mean over its runs
    median: float
    wins: int  # datasets on which no method is better
    tied: bool | None  # with the best, at 95%; None where that cannot be judged
    stability: float | None  # the mean ARI between its runs


def _each_table(table: Summary, value: Callable[[Summary], float | None]) -> Value:
    if table.classes.table is None:
        return value(table)
    return [
        value(x.summarise()) for x in progress.track(stack.split(table.details.whole()), "Scoring")
    ]


def _scores(
    by: Measure, table: Summary, changed: Callable[[Summary], Summary] = lambda x: x
) -> Value:
    if table.classes.table is not None and by.stacks:
        return by.scores(changed(table))
    return _each_table(table, lambda one: by.score(changed(one)))


def _chance(selection: Selected) -> Value:
    """Chance purity. The tables of a stack that have the same classes share the work."""
    table = selection.summary
    if table.classes.table is None:
        return MEASURES["purity"].chance(table)
    alike: dict[bytes, list[int]] = {}
    classes = table.classes.profiles()
    clusters = table.clusters.profiles()
    for i, profile in enumerate(classes):
        alike.setdefault(np.concatenate(profile).tobytes(), []).append(i)
    chances = np.ones(len(classes))
    for group in progress.track(alike.values(), "Scoring"):
        chances[group] -= expected_misplaced_of_each(
            [clusters[i] for i in group], classes[group[0]]
        )
    return chances


STATISTICS: dict[str, Statistic] = {
    "n": lambda x: x.summary.n,
    "k": lambda x: x.summary.clusters.count,
    "chance": _chance,
}


class Study(Result, HasSheet):
    """What `benchmark` returns. `methods` has the best first."""

    def __init__(self, batches: list[Batch], by: str, show: list[str]) -> None:
        self.by = by
        self.show = show
        self._batches = [batch for batch in batches if batch.datasets]
        self.datasets = [name for batch in self._batches for name in batch.datasets]
        self.left_out = [name for batch in batches for name in batch.left_out]
        self._names = list(self._batches[0].runs)
        self._known: dict[tuple[str, str], list[Floats]] = {}
        self._sign = 1 if MEASURES[by].higher_is_better else -1
        means = self[by].mean(axis=1)
        ks = self["k"].mean(axis=1)
        self._names = [self._names[i] for i in np.lexsort((ks, -self._sign * means))]
        self.best = self._names[0]
        self._check()

    def _runs(self, name: str, method: str) -> list[Floats]:
        """A measure, "n", "k" or purity's "chance": for each batch, a row for each run."""
        if (name, method) not in self._known:
            statistic = STATISTICS.get(name) or (lambda x: _scores(measure(name), x.summary))
            self._known[name, method] = self._of_runs(statistic, method)
        found: list[Floats] = self._known[name, method]
        return found

    def _of_runs(self, statistic: Statistic, method: str) -> list[Floats]:
        def row(tables: Sequence[Selected]) -> Floats:
            return np.concatenate([np.atleast_1d(statistic(x)) for x in tables], dtype=float)

        return [np.array([*map(row, batch.runs[method].values())]) for batch in self._batches]

    def _over_runs(self, name: str, reduce: Callable[[Floats], Value]) -> Floats:
        """An array of methods by datasets."""
        methods = progress.track(self._names, "Scoring")
        return np.array([np.concatenate([*map(reduce, self._runs(name, x))]) for x in methods])

    def __getitem__(self, name: str) -> Floats:
        """Each method's mean over its runs, on each dataset."""
        return self._over_runs(name, lambda runs: runs.mean(axis=0))

    def __contains__(self, name: object) -> bool:
        return name in MEASURES or name in STATISTICS

    __iter__ = None  # or Python would try result[0]

    def _spreads(self, name: str) -> Floats:
        """The standard deviations over the runs; NaN where there is one."""
        return self._over_runs(
            name, lambda x: x.std(axis=0, ddof=1) if len(x) > 1 else x[0] * np.nan
        )

    def _mean_of(self, statistic: Statistic, method: str) -> float:
        return float(
            np.concatenate([x.mean(axis=0) for x in self._of_runs(statistic, method)]).mean()
        )

    def _tables(self) -> list[Selected]:
        return [table for batch in self._batches for table in batch.tables]

    def _check(self) -> None:
        by = MEASURES[self.by]
        fewest = self._over_runs("k", lambda runs: runs.min(axis=0)).min(axis=0)
        most = self._over_runs("k", lambda runs: runs.max(axis=0)).max(axis=0)
        widest = (most - fewest).argmax()
        has_noise = any(map(notes.has_default_noise, self._tables()))

        def trivial(regroup: Callable[[Summary], Summary]) -> float:
            return self._mean_of(lambda x: _scores(by, x.summary, regroup), self.best)

        def as_singletons(selection: Selected) -> Value:
            return _scores(by, selection.under("singletons").summary)

        def with_noise_apart() -> list[float]:
            return [self._mean_of(as_singletons, method) for method in self._names]

        fairness.Contest(
            by,
            self._names,
            0,
            float(self[self.by][0].mean()),
            int(fewest[widest]),
            int(most[widest]),
            trivial,
            lambda: self["ami"].mean(axis=1),
            with_noise_apart if has_noise else None,
        ).check()

    @cached_property
    def _run_counts(self) -> Floats:
        return self._over_runs("k", lambda runs: np.full(runs.shape[1], len(runs)))

    def _worse_within(self, leaders: Value) -> Floats:
        """Whether each method's runs are clearly worse than a leader's, on each dataset."""
        counts = self._run_counts.astype(np.int64)
        m = len(self._names)
        datasets = len(self.datasets)
        if counts.max() < 2:
            return np.full(counts.shape, np.nan)
        tests = max(m * (m - 1) // 2, 1) * (datasets if datasets < verdicts.FEWEST_DATASETS else 1)
        leaders = np.broadcast_to(leaders, datasets)
        return verdicts.within_datasets(self._gains, self._spreads(self.by), counts, leaders, tests)

    @cached_property
    def _gains(self) -> Floats:
        """The scores that rank, signed so that higher is better."""
        return self._sign * self[self.by]

    def _ties(self) -> list[bool | None]:
        if len(self.datasets) >= verdicts.FEWEST_DATASETS:
            return (
                list(verdicts.across_datasets(self._gains).tolist())
                if len(self._names) > 1
                else [True]
            )
        # Too few to stand for others: a verdict needs the runs to agree on every one of them.
        rows = self._worse_within(0)
        return [False if (row == 1).all() else True if (row == 0).all() else None for row in rows]

    @cached_property
    def methods(self) -> list[Method]:
        scores = self[self.by]
        wins = (self._gains == self._gains.max(axis=0)).sum(axis=1).tolist()
        records = []
        for name, row, won, tied in zip(self._names, scores, wins, self._ties(), strict=True):
            between = [batch.stability[name] for batch in self._batches if name in batch.stability]
            stability = float(np.concatenate(between).mean()) if between else None
            records.append(
                Method(name, float(row.mean()), float(np.median(row)), won, tied, stability)
            )
        return records

    @cached_property
    def notes(self) -> list[Note]:
        found = []
        if self.left_out:
            message = f"{counted(len(self.left_out), 'dataset')} with nothing to score left out"
            found.append(Note("no_truth", f"{message}: {examples(self.left_out, 10)}."))
        if any(map(notes.has_default_noise, tables := self._tables())):
            message = (
                "Some runs have noise, scored as it stands. As singletons, the winner is the same."
            )
            found.append(Note("noise", f"{message} {notes.CHOOSE}"))
        if skipped := dict.fromkeys(x for batch in self._batches for x in batch.origin.passed_over):
            found.append(Note("passed_over", f"Not taken for clusterings: {examples(skipped, 6)}."))
        unmatched = [
            x for x in tables[0].unmatched if all(x in table.unmatched for table in tables)
        ]
        return found + list(notes.about_options(unmatched))

    def to_rows(self) -> list[Json]:
        """A record for each run. Purity comes with its chance level."""
        names = list(dict.fromkeys([self.by, *self.show]))
        names += ["chance"] if "purity" in names else []
        rows = []
        for b, batch in enumerate(self._batches):
            own = {
                x: [self._runs(name, x)[b].T.tolist() for name in ("n", "k", *names)]
                for x in self._names
            }
            for d, dataset in enumerate(batch.datasets):
                for method in self._names:
                    for run, n, k, *scores in zip(
                        batch.runs[method], *(x[d] for x in own[method]), strict=True
                    ):
                        row = {
                            "dataset": dataset,
                            "method": method,
                            "run": run,
                            "n": int(n),
                            "k": int(k),
                        }
                        rows.append(row | dict(zip(names, scores, strict=True)))
        return rows

    def to_dict(self) -> Json:
        means = zip(
            self["k"].mean(axis=1),
            self["purity"].mean(axis=1),
            self["chance"].mean(axis=1),
            strict=True,
        )
        extras = (
            {"k": float(k), "purity": float(purity), "chance": float(chance)}
            for k, purity, chance in means
        )
        origin = self._batches[0].origin
        return {
            "schema": SCHEMA,
            "by": self.by,
            "best": self.best,
            "truth": origin.truth,
            "rules": rules_in_force(self._tables()[0], origin),
            "datasets": self.datasets,
            "left_out": self.left_out,
            "methods": [asdict(x) | more for x, more in zip(self.methods, extras, strict=True)],
            "scores": {name: self[name].tolist() for name in (self.by, *self.show)},
            "runs": self.to_rows(),
            "notes": list(map(asdict, self.notes)),
            "summary": self.summary(),
        }

    def plot(self, *, ax: "Axes | None" = None, top: int | None = None) -> "Axes":
        """The `top` methods, with a point for each dataset, or for each run if there is one."""
        return self._draw(ax, "ranking", top)
