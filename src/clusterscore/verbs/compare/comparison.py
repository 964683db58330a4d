"""Several clusterings of the same items, ranked by a measure that is fair to all of them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from clusterscore.display.strings import listed
from clusterscore.errors import examples, number, quoted
from clusterscore.inputs.dataset import Selected
from clusterscore.measures import majority
from clusterscore.measures.catalogue import MEASURES
from clusterscore.stats.jackknife import CAVEAT
from clusterscore.stats.verdicts import Verdict, verdict_of
from clusterscore.table.counted import Table
from clusterscore.verbs import notes
from clusterscore.verbs.compare.ranking import Candidate
from clusterscore.verbs.diff.change import Change
from clusterscore.verbs.evaluate.complete import CompleteReport
from clusterscore.verbs.evaluate.from_pairs import JudgedReport
from clusterscore.verbs.evaluate.report import Report
from clusterscore.verbs.notes import Note
from clusterscore.verbs.result import SCHEMA, Json, Result, check_kind, rules_in_force
from clusterscore.verbs.sheets import HasSheet

if TYPE_CHECKING:
    from matplotlib.axes import Axes

RIVALS = 3  # whose differences from the best are kept for the page


@dataclass(frozen=True, repr=False)
class Comparison(Result, HasSheet):
    """What `compare` returns. `clusterings` and `reports` have the best first."""

    by: str
    clusterings: list[Candidate]
    reports: dict[str, Report]
    findings: list[Note]  # the notes that needed the rows
    against_best: dict[str, Table]  # each close rival's clusters, by those of the best
    show: list[str]  # measures to print beside the usual ones

    @property
    def best(self) -> str:
        return self.clusterings[0].name

    @property
    def n(self) -> int:
        return self.reports[self.best].n

    @property
    def reading(self) -> str | None:
        return self.reports[self.best].reading

    @property
    def _verdicts(self) -> list[Verdict]:
        best, *others = self.clusterings
        return ["best", *(verdict_of(True if x.score == best.score else x.tied) for x in others)]

    @property
    def _dropped_from(self) -> Sequence[Selected]:
        return self.reports[self.best]._dropped_from

    def find_chances(self) -> None:
        majority.find_chances_together(
            [x._selection.summary for x in self.reports.values() if isinstance(x, CompleteReport)]
        )

    def changes(self) -> dict[str, Change]:
        """How each close rival splits and merges the clusters of the best."""
        best = self.reports[self.best]
        rules = replace(best._selection.rules, ignore=None)
        return {x: Change(table, rules, best.origin) for x, table in self.against_best.items()}

    @cached_property
    def notes(self) -> list[Note]:
        best, *others = self.reports.values()
        found = list(self.findings)
        if noisy := [x.origin.pred for x in others if notes.has_default_noise(x._selection)]:
            message = "As singletons, the winner is the same."
            found.append(
                Note("noise", f"Noise is scored as it stands in {examples(noisy)}. {message}")
            )
        if isinstance(best, CompleteReport):
            found += self._other_choices()
        return found + notes.within(self.best, best.notes)

    def _other_choices(self) -> Iterator[Note]:
        def rival(value: Callable[[Report], float]) -> str | None:
            name, report = max(self.reports.items(), key=lambda x: (value(x[1]), x[1].k))
            gain = value(report) - value(self.reports[self.best])
            return f"{quoted(name)} (k = {report.k:,})" if gain > 1e-12 else None

        def beyond_chance(report: Report) -> float:
            by = MEASURES[self.by]
            chance = report.chance(self.by) or 0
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
        has_sizes = self.reports[self.best]._selection.weights_are == "sizes"
        may_differ = (
            has_sizes or MEASURES[self.by].favours_splitting or not MEASURES[self.by].ranks_across_k
        )
        if may_differ and (name := rival(beyond_chance)):
            yield Note(
                "chance_differs",
                f"The candidates' chance levels differ. Measured from its own, {name} would win.",
            )

    def _summary(self) -> str:
        """The verdict, and what it covers."""
        best, *others = self.clusterings
        by = f"by {MEASURES[self.by].title}, at {number(best.score)}"
        if equal := [x.name for x in others if x.score == best.score]:
            text = f"{listed([best.name, *equal])} score exactly the same {by}"
        else:
            text = f"{best.name} (k = {best.k:,}) is best {by}"
        others = others[len(equal) :]
        caveat = CAVEAT
        if not isinstance(self.reports[self.best], CompleteReport):
            caveat = caveat.replace(
                "independent items",
                "the judged pairs"
                if isinstance(self.reports[self.best], JudgedReport)
                else "classes",
            )
        if tied := [x.name for x in others if x.tied]:
            verb = "is" if len(tied) == 1 else "are"
            return (
                f"{text}, but {listed(tied, 2)} {verb} within sampling error of it. This {caveat}"
            )
        if others and all(x.tied is False for x in others):
            lead = "their lead" if equal else "its lead"
            return f"{text}, and {lead} is more than sampling error. This {caveat}"
        if any(x.tied is False for x in others):
            return f"{text}. Its standard errors cover{caveat.removeprefix('covers')}"
        return f"{text}."

    def to_dict(self) -> Json:
        self.find_chances()
        rows = []
        every_note = self.notes
        best = self.reports[self.best]
        for row in self.clusterings:
            report = self.reports[row.name]
            scores, costly = report.all_scores()
            every_note = every_note + notes.within(row.name, costly)
            rows.append({
                "name": row.name,
                "k": row.k,
                "scores": scores | {x: report[x] for x in (self.by, *self.show)},
                "chance": {name: report.chance(name) for name in MEASURES},
                "difference": row.difference,
                "se": row.se,
                "tied": row.tied,
            })  # fmt: skip
        return {
            "schema": SCHEMA,
            "by": self.by,
            "best": self.best,
            "n": self.n,
            "notes": list(map(asdict, every_note)),
            "clusterings": rows,
            "summary": self.summary(),
            "truth": best.origin.truth,
            "rules": rules_in_force(best._selection, best.origin),
        }

    def plot(
        self,
        kind: Literal["ranking", "k"] = "ranking",
        *,
        ax: "Axes | None" = None,
        top: int | None = None,
    ) -> "Axes":
        """The `top` candidates with their intervals ("ranking"), or purity and ARI against k."""
        check_kind(kind, "ranking", "k")
        return self._draw(ax, kind, top)
