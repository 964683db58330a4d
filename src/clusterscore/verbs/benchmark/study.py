"""Methods ranked over several datasets and seeds."""

import math
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, Literal, TypeAlias, get_args

import numpy as np

from clusterscore.errors import InputError, examples, option, quoted
from clusterscore.inputs.dataset import Selected
from clusterscore.measures.catalogue import MEASURES
from clusterscore.stats import fairness, verdicts
from clusterscore.stats.interval import LEVEL
from clusterscore.stats.verdicts import Verdict, verdict_of
from clusterscore.table.labels import Floats
from clusterscore.table.summary import Summary
from clusterscore.verbs.benchmark.batches import Batch
from clusterscore.verbs.benchmark.scores import STATISTICS, Scoreboard, Statistic, scores_of
from clusterscore.verbs.notes import has_default_noise
from clusterscore.verbs.result import SCHEMA, Json, Result, rules_in_force
from clusterscore.verbs.sheets import HasSheet

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Average: TypeAlias = Literal["datasets", "items"]


@dataclass(frozen=True, slots=True)
class Method:
    """One method of a study. If it lacks a dataset it is not ranked, and its figures are None.

    Attributes:
        name: Its name.
        mean: The mean over the datasets of its mean score over runs.
        median: The median over the datasets.
        wins: The number of datasets on which no method is better.
        tied: True if it is not significantly worse than the best, False if it is, and otherwise
            None.
        stability: The mean ARI between two of its runs.
        difference: Its mean minus that of the best method.
        p_value: The p-value of the test that it is the best.
        losses: The number of datasets on which the best method is better.
        rank: Its mean rank over the datasets, from 1.
        verdict: The result of the test, in words.
    """

    name: str
    mean: float | None = None
    median: float | None = None
    wins: int | None = None
    tied: bool | None = None
    stability: float | None = None
    difference: float | None = None
    p_value: float | None = None
    losses: int | None = None
    rank: float | None = None
    verdict: Verdict = "not ranked"


class Study(Result, HasSheet):
    """The scores of methods on datasets, as `benchmark` and `evaluate(per=)` return them.

    `study["ari"]` is an array of methods by datasets, with each method's mean over its runs, or NaN
    where it has none. It takes any measure, "n", "k", or "chance" for purity's chance level.

    Attributes:
        best: The name of the best method.
        by: The measure that ranks the methods.
        average: "datasets" if each dataset counts alike in a mean, or "items" if by its size.
        datasets: The names of the datasets.
        left_out: The names of the datasets that had no ground-truth label.
        reading: How the input was read and paired, in a sentence, or None.
    """

    def __init__(self, batches: list[Batch], by: str, show: list[str], average: Average) -> None:
        if average not in get_args(Average):
            raise InputError(f"{option('average', average)} is not 'datasets' or 'items'.")
        self.by = by
        self.show = show
        self.average = average
        self._batches = [batch for batch in batches if batch.datasets]
        self.datasets = [name for batch in self._batches for name in batch.datasets]
        self.left_out = [name for batch in batches for name in batch.left_out]
        if not self.datasets:
            raise InputError(
                "There is nothing to score, because no dataset has a ground-truth label."
            )
        self.reading = batches[0].origin.reading if len(batches) == 1 else None
        self._board = Scoreboard(self._batches)
        self._sign = 1 if MEASURES[by].higher_is_better else -1
        is_complete = (self._board.run_counts > 0).all(axis=1)
        self._ranked = int(is_complete.sum())  # the first so many methods
        if not self._ranked:
            raise self._nothing_to_rank()
        self._weights = (
            self["weight"][is_complete.argmax()]
            if average == "items"
            else np.ones(len(self.datasets))
        )
        order = np.lexsort((self.means("k"), -self._sign * self.means(by), ~is_complete))
        self._board.names = [self._board.names[i] for i in order]
        self.best = self._board.names[0]
        self._check()

    def _nothing_to_rank(self) -> InputError:
        return InputError(
            "No method has a clustering of every dataset, and means over different datasets "
            "cannot be compared.",
            f"For example, {quoted(self._board.names[0])} has no cluster labels for "
            f"{examples(self._lacked(0))}.",
            "Leave out those datasets.",
        )

    def _lacked(self, method: int) -> list[str]:
        return list(compress(self.datasets, self._board.run_counts[method] == 0))

    def __getitem__(self, name: str) -> Floats:
        return self._board.means(name)

    def __contains__(self, name: object) -> bool:
        return name in MEASURES or name in STATISTICS

    __iter__ = None  # or Python would try result[0]

    def means(self, name: str) -> Floats:
        """Each method's mean of a measure over the datasets, in the order of `methods`."""
        return np.asarray(np.average(self[name], axis=1, weights=self._weights))

    @property
    def _tables(self) -> list[Selected]:
        return [table for batch in self._batches for table in batch.tables]

    @property
    def _dropped_from(self) -> list[Selected]:
        """The tables of the best method's fullest run, which are of the same rows as any
        other's.
        """
        fullest = (
            max(batch.runs[self.best].values(), key=lambda run: run.has_dataset.sum())
            for batch in self._batches
        )
        return [table for run in fullest for table in run.tables]

    @cached_property
    def _range_of_k(self) -> tuple[int, int]:
        """On the dataset where the ranked methods' k differ most."""
        fewest = self._board.over_runs("k", np.fmin.reduce)[: self._ranked].min(axis=0)
        most = self._board.over_runs("k", np.fmax.reduce)[: self._ranked].max(axis=0)
        widest = (most - fewest).argmax()
        return int(fewest[widest]), int(most[widest])

    def _check(self) -> None:
        by = MEASURES[self.by]
        names = self._board.names[: self._ranked]

        def mean_of(statistic: Statistic, method: str) -> float:
            return float(np.average(self._board.means_of(statistic, method), weights=self._weights))

        def trivial(regroup: Callable[[Summary], Summary]) -> float:
            return mean_of(lambda x: scores_of(by, x.summary, regroup), self.best)

        def with_noise_apart() -> list[float]:
            return [
                mean_of(lambda x: scores_of(by, x.under("singletons").summary), name)
                for name in names
            ]

        has_noise = any(map(has_default_noise, self._tables))
        fairness.Contest(
            by,
            names,
            0,
            float(self.means(self.by)[0]),
            *self._range_of_k,
            trivial,
            lambda: self.means("ami")[: self._ranked],
            with_noise_apart if has_noise else None,
        ).check()

    @cached_property
    def _gains(self) -> Floats:
        """The ranked methods' scores, signed so that higher is better."""
        return self._sign * self[self.by][: self._ranked]

    @property
    def _generalises(self) -> bool:
        return len(self.datasets) >= verdicts.FEWEST_DATASETS

    @cached_property
    def _p_within(self) -> Floats:
        """Each method's p-value on each of a few datasets, allowing for every pair and dataset."""
        names = self._board.names[: self._ranked]
        spreads, runs = (
            x[: self._ranked] for x in (self._board.spreads(self.by), self._board.run_counts)
        )
        if runs[0].max() < 2:
            return np.full(runs.shape, np.nan)
        variances = []
        for batch in self._batches:
            if batch.item_variances is None:
                variances.append(np.full((len(batch.datasets), len(names)), np.nan))
            else:
                places = [list(batch.runs).index(name) for name in names]
                variances.append(batch.item_variances[:, places[0], places])
        tests = max(len(names) * (len(names) - 1) // 2, 1) * len(self.datasets)
        return np.minimum(
            tests
            * verdicts.within_datasets(self._gains, spreads, runs, np.concatenate(variances).T),
            1,
        )

    def _tests(self) -> list[tuple[float | None, bool | None, Verdict]]:
        """Each ranked method's p-value, whether it is tied, and its verdict."""
        if self._ranked == 1:
            return [(None, True if self._generalises else None, "best")]
        if self._generalises:
            p_values = verdicts.across_datasets(
                self._gains * self._weights / self._weights.mean()
            ).tolist()
            return [(p, p > LEVEL, verdict_of(p > LEVEL)) for p in p_values]
        found: list[tuple[float | None, bool | None, Verdict]] = []
        for row in self._p_within:  # too few to stand for others, so a verdict must hold on each
            is_worse = row <= LEVEL
            if np.isnan(row).any():
                found.append((None, None, "not tested"))
            elif is_worse.any() and not is_worse.all():
                found.append((float(row.max()), None, "worse on some datasets"))
            else:
                found.append((float(row.max()), not is_worse[0], verdict_of(not is_worse[0])))
        return found

    @cached_property
    def methods(self) -> list[Method]:
        """A `Method` record for each method, starting with the best."""
        gains = self._gains
        means = self.means(self.by).tolist()
        records = []
        for i, (p_value, tied, verdict) in enumerate(self._tests()):
            name = self._board.names[i]
            ranks = (gains > gains[i]).sum(axis=0) + ((gains == gains[i]).sum(axis=0) + 1) / 2
            records.append(
                Method(
                    name,
                    mean=means[i],
                    median=float(np.median(self._sign * gains[i])),
                    wins=int((gains[i] == gains.max(axis=0)).sum()),
                    tied=tied if i or tied is None else True,
                    stability=self._stability(name),
                    difference=means[i] - means[0],
                    p_value=p_value if i else None,
                    losses=int((gains[i] < gains[0]).sum()),
                    rank=float(ranks.mean()),
                    verdict=verdict if i else "best",
                )
            )
        return records + [Method(name) for name in self._board.names[self._ranked :]]

    def _stability(self, method: str) -> float | None:
        values = [
            x for batch in self._batches for x in batch.stability.get(method, ()) if not np.isnan(x)
        ]
        return float(np.mean(values)) if values else None

    def to_rows(self) -> list[Json]:
        """A dict for each run on each dataset, with `n`, `k` and the measures shown."""
        names = list(dict.fromkeys([self.by, *self.show]))
        names += ["chance"] if "purity" in names else []
        rows = []
        for b, batch in enumerate(self._batches):
            methods = [method for method in self._board.names if method in batch.runs]
            own = {
                x: [self._board.runs(name, x)[b].T.tolist() for name in ("n", "k", *names)]
                for x in methods
            }
            for d, dataset in enumerate(batch.datasets):
                for method in methods:
                    for run, n, k, *scores in zip(
                        batch.runs[method], *(x[d] for x in own[method]), strict=True
                    ):
                        if not math.isnan(n):
                            row = {
                                "dataset": dataset,
                                "method": method,
                                "run": run,
                                "n": int(n),
                                "k": int(k),
                            }
                            rows.append(row | dict(zip(names, scores, strict=True)))
        return rows

    def to_metrics(self, prefix: str = "") -> dict[str, float]:
        """The best method's means as a flat dict, for MLflow, W&B or TensorBoard."""
        names = {name: name for name in ("k", "purity", self.by, *self.show)} | {
            "purity_chance": "chance"
        }
        return {prefix + key: float(self.means(name)[0]) for key, name in names.items()}

    def to_dict(self) -> Json:
        means = {name: _with_nulls(self.means(name)) for name in ("k", "purity", "chance")}
        origin = self._batches[0].origin
        return {
            "schema": SCHEMA,
            "by": self.by,
            "best": self.best,
            "truth": origin.truth,
            "rules": rules_in_force(self._tables[0], origin),
            "datasets": self.datasets,
            "left_out": self.left_out,
            "methods": [
                asdict(method) | {name: x[i] for name, x in means.items()}
                for i, method in enumerate(self.methods)
            ],
            "scores": {name: _with_nulls(self[name]) for name in (self.by, *self.show)},
            "runs": self.to_rows(),
            "notes": list(map(asdict, self.notes)),
            "summary": self.summary(),
            "average": self.average,
        }

    def plot(self, *, ax: "Axes | None" = None, top: int | None = None) -> "Axes":
        """Draw the `top` methods, with a mark for each dataset, or for each run of a single one."""
        return self._draw(ax, "ranking", top)


class Parts(Study):
    """One clustering whose labels start again in each part."""


def _with_nulls(values: Floats) -> list[object]:
    return list(np.where(np.isnan(values), np.array(None), values).tolist())
