"""Several clusterings of the same items, ranked by a measure that is fair to all of them."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from clusterscore.counting.inputs import Ids, open_dataset
from clusterscore.counting.rows import Dataset
from clusterscore.errors import InputError, counted, examples, option, quoted
from clusterscore.measures.catalogue import MEASURES, Measure, measure
from clusterscore.results.misplaced import scored_cells
from clusterscore.results.notes import Note, about_labels, about_rows
from clusterscore.results.report import Report
from clusterscore.results.uncertainty import left_out, no_error, normal_quantile, standard_error
from clusterscore.table.core import Table
from clusterscore.table.labels import Coded, Ints
from clusterscore.table.rules import NOISE, Policy
from clusterscore.table.tally import tally

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, slots=True)
class Candidate:
    name: str
    k: int
    score: float
    difference: float  # this score less the best one
    se: float | None  # of that difference
    tied: bool | None  # within noise of the best at 95%, allowing for the number of candidates


@dataclass(frozen=True, repr=False)
class Comparison:
    """What `compare` returns. `clusterings` and `reports` have the best first."""

    by: str
    clusterings: list[Candidate]
    reports: dict[str, Report]
    findings: list[Note]  # the notes that needed the rows
    reading: str | None

    @property
    def best(self) -> str:
        return self.clusterings[0].name

    @property
    def n(self) -> int:
        return self.reports[self.best].n

    @cached_property
    def notes(self) -> list[Note]:
        best = self.reports[self.best]
        about_best = [
            *about_rows(best.selection, best.table),
            *about_labels(best.table.clusters.labels, "cluster"),
        ]
        return [
            *self.findings,
            *self._other_choices(),
            *about_labels(best.table.classes.labels, "class"),
            *(Note(note.code, f"In {quoted(self.best)}: {note.message}") for note in about_best),
        ]

    def _other_choices(self) -> Iterator[Note]:
        def rival(value: Callable[[Report], float]) -> str | None:
            name = max(
                self.reports, key=lambda name: (value(self.reports[name]), self.reports[name].k)
            )
            gain = value(self.reports[name]) - value(self.reports[self.best])
            return f"{quoted(name)} (k = {self.reports[name].k:,})" if gain > 1e-12 else None

        def beyond_chance(report: Report) -> float:
            by, chance = MEASURES[self.by], report.chance(self.by) or 0
            gain = (report[self.by] - chance) * (1 if by.higher_is_better else -1)
            return gain / (1 - chance) if by.high == 1 and chance < 1 else gain

        if name := rival(lambda report: report.ami):
            yield Note(
                "ami_differs",
                f"AMI would choose {name}. It gives small classes more weight than pairs do.",
            )
        if name := rival(lambda report: report.purity):
            yield Note(
                "purity_differs",
                f"Purity would have chosen {name}, but it does not count the splitting of classes.",
            )
        if not MEASURES[self.by].ranks_across_k and (name := rival(beyond_chance)):
            yield Note(
                "chance_differs",
                f"The candidates' chance levels differ. Measured from its own, {name} would win.",
            )

    def summary(self) -> str:
        """The verdict in a sentence."""
        best, *others = self.clusterings
        text = f"{best.name} (k = {best.k:,}) is best by {MEASURES[self.by].title}, at {best.score:.3f}"
        if tied := [other.name for other in others if other.tied]:
            who = " and ".join(tied) if len(tied) <= 2 else f"{len(tied):,} others"
            return f"{text}, but {who} {'is' if len(tied) == 1 else 'are'} within noise of it."
        if others and all(other.tied is False for other in others):
            return f"{text}, and its lead is more than noise."
        return f"{text}."

    def to_dict(self) -> dict[str, Any]:
        """The comparison as plain, JSON-ready values."""
        rows, notes = [], self.notes
        for row in self.clusterings:
            report = self.reports[row.name]
            scores, costly = report.all_scores()
            notes = notes + [Note(x.code, f"In {quoted(row.name)}: {x.message}") for x in costly]
            rows.append({
                "name": row.name,
                "k": row.k,
                "scores": scores | {self.by: row.score},
                "chance": {name: report.chance(name) for name in MEASURES},
                "difference": row.difference,
                "se": row.se,
                "tied": row.tied,
            })  # fmt: skip
        head = {"schema": 1, "by": self.by, "best": self.best, "n": self.n}
        return head | {"notes": list(map(asdict, notes)), "clusterings": rows}

    def to_text(
        self, *, all: bool = False, top: int | None = None, width: int = 100, colour: bool = False
    ) -> str:
        """What `print` shows: the `top` candidates, and with `all` every score of the best."""
        from clusterscore.display import content, text

        return text.render(content.of_comparison(self, all, top), width, colour)

    def to_html(self) -> str:
        """One self-contained page. Save it as UTF-8."""
        from clusterscore.display import page

        return page.of_comparison(self)

    def plot(self, kind: str = "ranking", *, ax: "Axes | None" = None) -> "Axes":
        """The candidates with their intervals ("ranking"), or purity and ARI against k ("k")."""
        from clusterscore.display import plots

        return plots.of_comparison(self, kind, ax)

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        from clusterscore.display import content, notebook

        return notebook.render(content.of_comparison(self))


def compare(
    truth: Any = None,
    preds: Any = None,
    *,
    by: str = "ari",
    data: Any = None,
    id: Ids = None,
    by_order: bool = False,
    weights: Any = None,
    ignore: Any = (),
    noise: Any = NOISE,
    unassigned: Policy | None = None,
    ties: bool | None = None,
) -> Comparison:
    """Rank clusterings of the same items. Other arguments are those of `evaluate`.

    Args:
        preds: A dict of name to labels; or names and globs of columns in `data`, which may then
            list any number of inputs after the truth's. None takes every other column.
        by: The measure to rank by. Where k differs, it must be one that is fair across k.
        ties: Whether to find standard errors and ties. By default they are found unless there
            are weights, which may be sizes and not repeated rows.

    >>> compare([0, 0, 1, 1], {"right": [5, 5, 7, 7], "pure but split": [1, 2, 3, 4]}).best
    'right'
    """
    ranker = measure(by)
    with open_dataset(truth, preds, data, id, by_order, weights, many=True) as dataset:
        return rank(dataset, ranker, ties, ignore=ignore, noise=noise, unassigned=unassigned)


def rank(dataset: Dataset, by: Measure, ties: bool | None = None, **rules: Any) -> Comparison:
    reports = []
    for i, name in enumerate(dataset.names):
        try:
            reports.append(Report(dataset.table(i), **rules, reading=dataset.reading))
        except InputError as error:
            raise InputError(f"In {quoted(name)}: {error}") from None
    return _Contest(dataset, reports, by).result(not dataset.weighted if ties is None else ties)


@dataclass
class _Contest:
    """The part of a comparison that needs the rows, while they are at hand."""

    dataset: Dataset
    reports: list[Report]
    by: Measure

    def result(self, ties: bool) -> Comparison:
        self._check_rows()
        self._check_k()
        order = self._ranked([report.table for report in self.reports])
        self._check_noise(order[0])
        names, best, m = self.dataset.names, self.reports[order[0]], len(order)
        z = normal_quantile(
            1 - 0.05 / max(m * (m - 1), 2)
        )  # the best was picked on these same data
        reasons = [
            no_error(self.by, report.table) if ties else "weights may not be repeated rows"
            for report in self.reports
        ]
        rows = []
        for i in order:
            score = self.reports[i][self.by.name]
            difference = score - best[self.by.name]
            se = None if reasons[i] or reasons[order[0]] else self._error(order[0], i)
            tied = None if se is None else abs(difference) <= z * se
            rows.append(Candidate(names[i], self.reports[i].k, score, difference, se, tied))
        notes = list(self._same_partitions())
        if m > 1 and (reason := next(filter(None, reasons), None)):
            which = (
                "No standard errors or ties"
                if rows[0].se is None
                else "Some candidates have no standard error"
            )
            notes.append(Note("no_error", f"{which}: {reason}."))
        return Comparison(
            self.by.name,
            rows,
            {names[i]: self.reports[i] for i in order},
            notes,
            self.dataset.reading,
        )

    def _ranked(self, tables: list[Table]) -> list[int]:
        """Equal scores go to the smaller k, and then to the earlier candidate."""
        sign = -1 if self.by.higher_is_better else 1
        return sorted(
            range(len(tables)),
            key=lambda i: (sign * self.by.score(tables[i]), tables[i].clusters.count),
        )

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
                raise InputError(
                    f"{option('unassigned', 'drop')} would score {quoted(self.dataset.names[0])} and "
                    f"{quoted(self.dataset.names[i])} on different rows ({counted(differ, 'row')} "
                    "in only one), which rewards calling hard items noise. Use "
                    f"{option('unassigned', 'cluster')} or {option('unassigned', 'singletons')}."
                )

    def _check_noise(self, best: int) -> None:
        if not any(r.selection.policy is None and r.selection.loose.any() for r in self.reports):
            return
        apart = [report.selection.under("singletons").resolve()[0] for report in self.reports]
        other, names = self._ranked(apart)[0], self.dataset.names
        if (score := self.by.score(apart[other])) != self.by.score(apart[best]):
            raise InputError(
                f"The winner depends on how noise is scored. With {option('unassigned', 'cluster')} "
                f"it is {quoted(names[best])} ({self.by.name} {self.reports[best][self.by.name]:.3f}); "
                f"with {option('unassigned', 'singletons')} it is {quoted(names[other])} "
                f"({score:.3f}). Choose one."
            )

    def _joint(self, i: int, j: int) -> tuple[Ints, Ints, Ints]:
        """The three-way table of class and two clusterings: each one's cell (or -1), and the count."""
        rows = self.dataset.rows([i, j]).grouped()
        first, second = (
            Coded(scored_cells(report, rows, n), np.arange(-1, len(report.table.counts)), -1)
            for n, report in enumerate((self.reports[i], self.reports[j]))
        )
        a, b, counts = tally(first, second, weights=rows.weights)
        return a - 1, b - 1, counts

    def _error(self, best: int, other: int) -> float:
        if other == best:
            return 0.0
        a, b, counts = self._joint(best, other)
        first, second = (left_out(self.by, self.reports[i].table) for i in (best, other))
        return standard_error((first[a] - second[b])[a >= 0], counts[a >= 0])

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
            yield Note(
                "same_partition", f"{examples(names)} and {quoted(last)} are the same partition."
            )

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
