"""Several clusterings of the same items, ranked by a measure that is fair to all of them."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from clusterscore.errors import InputError, examples, quoted
from clusterscore.inputs.dataset import Ids, open_dataset
from clusterscore.inputs.rows import Dataset
from clusterscore.measures.catalogue import MEASURES, Measure, measure
from clusterscore.results.notes import Note, about_labels, about_rows
from clusterscore.results.ranking import Candidate, Ranking
from clusterscore.results.report import Report
from clusterscore.table.rules import NOISE, Policy

if TYPE_CHECKING:
    from matplotlib.axes import Axes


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
        noisy = [
            name
            for name, report in self.reports.items()
            if report is not best and report.selection.noise_by_default
        ]
        noise = f"Noise is one cluster in {examples(noisy)}. As singletons, the winner is the same."
        return [
            *self.findings,
            *[Note("noise", noise)] * bool(noisy),
            *self._other_choices(),
            *about_labels(best.table.classes.labels, "class"),
            *(Note(note.code, f"In {quoted(self.best)}: {note.message}") for note in about_best),
        ]

    def _other_choices(self) -> Iterator[Note]:
        def rival(value: Callable[[Report], float]) -> str | None:
            name, report = max(self.reports.items(), key=lambda x: (value(x[1]), x[1].k))
            gain = value(report) - value(self.reports[self.best])
            return f"{quoted(name)} (k = {report.k:,})" if gain > 1e-12 else None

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
        title = MEASURES[self.by].title
        text = f"{best.name} (k = {best.k:,}) is best by {title}, at {best.score:.3f}"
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
    ties = not dataset.weighted if ties is None else ties
    rows, notes = Ranking(dataset, reports, by).result(ties)
    by_name = dict(zip(dataset.names, reports, strict=True))
    ordered = {row.name: by_name[row.name] for row in rows}
    return Comparison(by.name, rows, ordered, notes, dataset.reading)
