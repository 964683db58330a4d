"""The part of a comparison that needs the rows: its checks, its order and its paired errors."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from clusterscore import progress
from clusterscore.display.strings import listed
from clusterscore.errors import quoted
from clusterscore.inputs.dataset import Dataset
from clusterscore.measures.catalogue import Measure
from clusterscore.stats import class_sample, fairness, jackknife
from clusterscore.stats.interval import LEVEL
from clusterscore.table.counted import Table
from clusterscore.table.labels import Coded, Floats, Ints
from clusterscore.table.summary import Summary
from clusterscore.table.threads import BLOCK, side_by_side
from clusterscore.verbs.evaluate.complete import TOO_MANY_CELLS, CompleteReport
from clusterscore.verbs.evaluate.from_classes import ClassSampleReport
from clusterscore.verbs.evaluate.report import Report
from clusterscore.verbs.notes import Note, has_default_noise

SAMPLE_LEVEL = 0.005  # replaces LEVEL for a sample of classes, whose errors can be too small
HOPELESS = 0.0005  # a candidate that is worse at this level is no contender
FEWEST_UNITS = 30  # sampled classes or judged pairs, for a difference to be tested


@dataclass(frozen=True, slots=True)
class Candidate:
    """One clustering of a comparison.

    Attributes:
        name: Its name, as text.
        k: Its number of clusters.
        score: Its score on the measure that ranks.
        difference: This score minus the best one.
        se: The standard error of that difference, or None.
        tied: True if it is not significantly worse than the best, False if it is, and None if it
            was not tested.
    """

    name: str
    k: int
    score: float
    difference: float
    se: float | None
    tied: bool | None


def critical_value(level: float, candidates: int) -> float:
    """The best is picked on the same data, so any pair could have come out as this one did."""
    return jackknife.normal_quantile(1 - level / max(candidates * (candidates - 1), 2))


def level_for(report: Report) -> float:
    return SAMPLE_LEVEL if isinstance(report, ClassSampleReport) else LEVEL


@dataclass(frozen=True)
class Ranking:
    dataset: Dataset
    reports: list[Report]
    by: Measure

    def result(self, ties: bool) -> tuple[list[Candidate], list[Note]]:
        """The candidates, best first. Equal scores go to the smaller k, and then to the earlier."""
        sign = -1 if self.by.higher_is_better else 1
        names = self.dataset.names
        scores = [report[self.by.name] for report in self.reports]
        order = sorted(range(len(scores)), key=lambda i: (sign * scores[i], self.reports[i].k))
        best = order[0]
        self._check(best)
        reasons = [self._why_no_error(x) if ties else "ties=False was given" for x in self.reports]
        errors = (
            {} if reasons[best] else self._errors(best, [i for i in order[1:] if not reasons[i]])
        )
        gaps = {i: abs(scores[i] - scores[best]) for i in errors}
        # Copies of a candidate, and candidates with no chance of being best, are no contenders.
        distinct = {(gaps[i], errors[i]) for i in errors}
        screen = critical_value(HOPELESS, len(distinct))
        level = level_for(self.reports[best])
        z = critical_value(level, sum(gap <= screen * se for gap, se in distinct))
        rows = []
        for i in order:
            tied = gaps[i] <= z * errors[i] if i in errors else None
            difference = scores[i] - scores[best]
            rows.append(
                Candidate(names[i], self.reports[i].k, scores[i], difference, errors.get(i), tied)
            )
        notes = list(self._same_partitions())
        untested = [i for i in order[1:] if i not in errors]
        if untested:
            reason = reasons[best] or reasons[untested[0]]
            who = listed([names[i] for i in untested if reasons[best] or reasons[i] == reason])
            notes.append(
                Note(
                    "no_error",
                    f"The lead of {names[best]} over {who} was not tested for significance, "
                    f"because {reason}.",
                )
            )
        return rows, notes

    def _check(self, best: int) -> None:
        reports = self.reports
        by = self.by
        is_complete = isinstance(reports[best], CompleteReport)
        has_noise = any(has_default_noise(report._selection) for report in reports)

        def trivial(regroup: Callable[[Summary], Summary]) -> float:
            return by.score(regroup(reports[best]._selection.summary))

        def amis() -> Floats:
            return np.array([report.ami for report in reports])

        def with_noise_apart() -> list[float]:
            return [x._under("singletons")[by.name] for x in reports]

        fairness.check_same_rows(self.dataset)
        fairness.Contest(
            by,
            self.dataset.names,
            best,
            reports[best][by.name],
            min(report.k for report in reports),
            max(report.k for report in reports),
            trivial if is_complete else None,
            amis if is_complete else None,
            with_noise_apart if has_noise else None,
        ).check()

    def _why_no_error(self, report: Report) -> str | None:
        if not isinstance(report, CompleteReport):
            return "the sample is too small" if report._units < FEWEST_UNITS else None
        if not report._selection.has_all_cells:
            return TOO_MANY_CELLS
        return jackknife.why_no_error(self.by, report._selection.summary)

    def _joint(self, i: int, j: int) -> tuple[Ints, Ints, Ints]:
        """The distinct scored rows of two clusterings: each one's cell, and the count."""
        rows = self.dataset.rows([i, j]).grouped()
        first = self.reports[i]._selection.cells_of(rows.truth, rows.preds[0])
        second = self.reports[j]._selection.cells_of(rows.truth, rows.preds[1])
        counts = np.ones(len(first), np.int64) if rows.times is None else rows.times
        return first[first >= 0], second[first >= 0], counts[first >= 0]

    def _errors(self, best: int, rivals: list[int]) -> dict[int, float]:
        """The standard error of each one's difference from the best."""
        if not isinstance(self.reports[best], CompleteReport):
            influence = {i: self.reports[i]._influence(self.by) for i in [best, *rivals]}
            return {
                i: class_sample.standard_error(x - influence[best]) or 0.0
                for i, x in influence.items()
            }
        first = jackknife.left_out(self.by, self.reports[best]._selection.scored.summarise())

        def error(rival: int) -> float:
            a, b, counts = self._joint(best, rival)
            second = jackknife.left_out(self.by, self.reports[rival]._selection.scored.summarise())
            return jackknife.standard_error(first[a] - second[b], counts)

        if self.dataset.in_memory and self.reports[best].n > BLOCK:
            errors = side_by_side(error, rivals)
        else:
            errors = [error(rival) for rival in progress.track(rivals, "Pairing")]
        return dict(zip([best, *rivals], [0.0, *errors], strict=True))

    def _same_partitions(self) -> Iterator[Note]:
        groups: dict[tuple[float, ...], list[list[int]]] = {}
        for i, report in enumerate(self.reports):
            if not isinstance(report, CompleteReport) or not report._selection.has_all_cells:
                continue
            alike = groups.setdefault((report.k, report.ari, report.purity), [])
            if twins := next((group for group in alike if self._same(group[0], i)), None):
                twins.append(i)
            else:
                alike.append([i])
        for twins in (group for alike in groups.values() for group in alike if len(group) > 1):
            names = listed([quoted(self.dataset.names[i]) for i in twins], 4)
            yield Note(
                "same_partition",
                f"{names} are the same clustering, apart from the names of the clusters.",
            )

    def _same(self, i: int, j: int) -> bool:
        *cells, _ = self._joint(i, j)
        clusters = []
        for report, cell in zip((self.reports[i], self.reports[j]), cells, strict=True):
            table = report._selection.scored
            cluster = table.clusters.of_cell[cell]
            # Singletons share a mark, as those made from noise cannot be told apart.
            is_alone = (table.clusters.sizes[cluster] == 1) & (table.items is None)
            clusters.append(
                Coded(np.where(is_alone, -1, cluster), np.arange(-1, len(table.clusters)), -1)
            )
        singles_agree = np.array_equal(clusters[0].codes < 0, clusters[1].codes < 0)
        both = Table.from_rows(clusters[0], clusters[1])
        return singles_agree and len(both.counts) == len(both.classes) == len(both.clusters)
