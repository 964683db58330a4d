"""The part of a comparison that needs the rows: its checks, its order and its paired errors."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from clusterscore.errors import InputError, counted, examples, option, quoted
from clusterscore.inputs.rows import Dataset
from clusterscore.measures.catalogue import MEASURES, Measure
from clusterscore.results.misplaced import scored_cells
from clusterscore.results.notes import Note
from clusterscore.results.report import Report
from clusterscore.results.uncertainty import left_out, no_error, normal_quantile, standard_error
from clusterscore.table.counted import Table
from clusterscore.table.labels import Coded, Ints
from clusterscore.table.tally import tally


@dataclass(frozen=True, slots=True)
class Candidate:
    name: str
    k: int
    score: float
    difference: float  # this score less the best one
    se: float | None  # of that difference
    tied: bool | None  # within noise of the best at 95%, allowing for the number of candidates


@dataclass(frozen=True)
class Ranking:
    dataset: Dataset
    reports: list[Report]
    by: Measure

    def result(self, ties: bool) -> tuple[list[Candidate], list[Note]]:
        """The candidates, best first."""
        self._check_rows()
        self._check_k()
        best, *_ = order = self._ranked([report.table for report in self.reports])
        self._check_noise(best)
        m, scores = len(order), [report[self.by.name] for report in self.reports]
        z = normal_quantile(1 - 0.05 / max(m * (m - 1), 2))  # any pair could have come out as this
        off = "weights may not be repeated rows" if self.dataset.weighted else "ties is False"
        reasons = [no_error(self.by, report.table) if ties else off for report in self.reports]
        rivals = [i for i in order[1:] if not reasons[i]]
        errors = {} if reasons[best] else self._errors(best, rivals)
        rows = []
        for i in order:
            name, difference = self.dataset.names[i], scores[i] - scores[best]
            se = errors.get(i)
            tied = None if se is None else abs(difference) <= z * se
            rows.append(Candidate(name, self.reports[i].k, scores[i], difference, se, tied))
        notes = list(self._same_partitions())
        if m > 1 and (reason := next(filter(None, reasons), None)):
            lacking = (
                "No standard errors or ties" if reasons[best] else "Some lack a standard error"
            )
            notes.append(Note("no_error", f"{lacking}: {reason}."))
        return rows, notes

    def _ranked(self, tables: list[Table]) -> list[int]:
        """Equal scores go to the smaller k, and then to the earlier candidate."""
        sign = -1 if self.by.higher_is_better else 1
        keys = [(sign * self.by.score(table), table.clusters.count) for table in tables]
        return sorted(range(len(tables)), key=keys.__getitem__)

    def _check_k(self) -> None:
        ks = sorted({report.k for report in self.reports})
        if len(ks) > 1 and not self.by.ranks_across_k:
            fair = ", ".join(name for name, x in MEASURES.items() if x.ranks_across_k)
            raise InputError(
                f"{self.by.name} cannot rank clusterings whose k differs (here from {ks[0]:,} to "
                f"{ks[-1]:,}): splitting or merging clusters can improve it with no gain in truth. "
                f"Use {option('by', 'ari')}, or another of: {fair}."
            )

    def _check_rows(self) -> None:
        if not any(report.coverage.dropped for report in self.reports):
            return
        for i in range(1, len(self.reports)):
            first, other, counts = self._joint(0, i)
            if differ := int(counts @ ((first < 0) != (other < 0))):
                one, another = quoted(self.dataset.names[0]), quoted(self.dataset.names[i])
                raise InputError(
                    f"{option('unassigned', 'drop')} would score {one} and {another} on different "
                    f"rows ({counted(differ, 'row')} in only one), which rewards calling hard "
                    "items noise. Use "
                    f"{option('unassigned', 'cluster')} or {option('unassigned', 'singletons')}."
                )

    def _check_noise(self, best: int) -> None:
        if not any(report.selection.noise_by_default for report in self.reports):
            return
        apart = [report.selection.under("singletons").resolve()[0] for report in self.reports]
        other, names = self._ranked(apart)[0], self.dataset.names
        if (score := self.by.score(apart[other])) != self.by.score(apart[best]):
            raise InputError(
                f"The winner depends on how noise is scored. With "
                f"{option('unassigned', 'cluster')} it is {quoted(names[best])} "
                f"({self.by.name} {self.reports[best][self.by.name]:.3f}); with "
                f"{option('unassigned', 'singletons')} it is {quoted(names[other])} "
                f"({score:.3f}). Choose one."
            )

    def _joint(self, i: int, j: int) -> tuple[Ints, Ints, Ints]:
        """The table of class by two clusterings: each one's cell (or -1), and the count."""
        rows = self.dataset.rows([i, j]).grouped()
        first, second = (
            Coded(scored_cells(report, rows, n), np.arange(-1, len(report.table.counts)), -1)
            for n, report in enumerate((self.reports[i], self.reports[j]))
        )
        a, b, counts = tally(first, second, weights=rows.weights)
        return a - 1, b - 1, counts

    def _errors(self, best: int, rivals: list[int]) -> dict[int, float]:
        """The standard error of each one's difference from the best."""
        first, errors = left_out(self.by, self.reports[best].table), {best: 0.0}
        for i in rivals:
            a, b, counts = self._joint(best, i)
            second = left_out(self.by, self.reports[i].table)
            errors[i] = standard_error((first[a] - second[b])[a >= 0], counts[a >= 0])
        return errors

    def _same_partitions(self) -> Iterator[Note]:
        groups: dict[tuple[int, float, float], list[list[int]]] = {}
        for i, report in enumerate(self.reports):
            alike = groups.setdefault((report.k, report.ari, report.purity), [])
            if twins := next((group for group in alike if self._same(group[0], i)), None):
                twins.append(i)
            else:
                alike.append([i])
        for twins in (group for alike in groups.values() for group in alike if len(group) > 1):
            *names, last = (self.dataset.names[i] for i in twins)
            listed = f"{examples(names)} and {quoted(last)}"
            yield Note("same_partition", f"{listed} are the same partition.")

    def _same(self, i: int, j: int) -> bool:
        *cells, _ = self._joint(i, j)
        clusters = []
        for side, cell in zip((self.reports[x].table.clusters for x in (i, j)), cells, strict=True):
            cluster = side.of_cell[cell[cell >= 0]]
            # Singletons share a mark, as those made from noise cannot be told apart.
            marked = np.where(side.sizes[cluster] > 1, cluster, -1)
            clusters.append(Coded(marked, np.arange(-1, len(side.sizes)), -1))
        singles_agree = np.array_equal(clusters[0].codes < 0, clusters[1].codes < 0)
        return singles_agree and Table.from_rows(clusters[0], clusters[1]).identical
