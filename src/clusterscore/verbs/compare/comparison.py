"""Several clusterings of the same items, ranked by a measure that is fair to all of them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Literal

from clusterscore.inputs.dataset import Selected
from clusterscore.measures import majority
from clusterscore.measures.catalogue import MEASURES
from clusterscore.stats.verdicts import Verdict, verdict_of
from clusterscore.table.counted import Table
from clusterscore.verbs import notes
from clusterscore.verbs.compare.ranking import Candidate
from clusterscore.verbs.diff.change import Change
from clusterscore.verbs.evaluate.complete import CompleteReport
from clusterscore.verbs.evaluate.report import Report
from clusterscore.verbs.notes import Note
from clusterscore.verbs.result import SCHEMA, Json, Result, check_kind, rules_in_force
from clusterscore.verbs.sheets import HasSheet

if TYPE_CHECKING:
    from matplotlib.axes import Axes

RIVALS = 3  # whose differences from the best are kept for the page


@dataclass(frozen=True, repr=False)
class Comparison(Result, HasSheet):
    """Several clusterings of the same items, ranked, as `compare` returns them.

    Attributes:
        by: The measure that ranks them.
        clusterings: A `Candidate` record for each clustering, starting with the best.
        reports: Each clustering's `Report` by its name, starting with the best.
    """

    by: str
    clusterings: list[Candidate]
    reports: dict[str, Report]
    _findings: list[Note]  # the notes that needed the rows
    _against_best: dict[str, Table]  # each close rival's clusters, by those of the best
    show: list[str]  # measures to print beside the usual ones

    @property
    def best(self) -> str:
        """The name of the best clustering."""
        return self.clusterings[0].name

    @property
    def n(self) -> int:
        """The number of items that were scored."""
        return self.reports[self.best].n

    @property
    def reading(self) -> str | None:
        """How the inputs were read and paired, in a sentence, or None."""
        return self.reports[self.best].reading

    @property
    def _verdicts(self) -> list[Verdict]:
        best, *others = self.clusterings
        return ["best", *(verdict_of(True if x.score == best.score else x.tied) for x in others)]

    @property
    def _dropped_from(self) -> Sequence[Selected]:
        return self.reports[self.best]._dropped_from

    def _find_chances(self) -> None:
        majority.find_chances_together(
            [x._selection.summary for x in self.reports.values() if isinstance(x, CompleteReport)]
        )

    def _changes(self) -> dict[str, Change]:
        """How each close rival splits and merges the clusters of the best."""
        best = self.reports[self.best]
        rules = replace(best._selection.rules, ignore=None)
        gaps_are_noise = rules.unassigned in ("cluster", "singletons")  # as they were scored
        return {
            x: Change(table, rules, best.origin, gaps_are_noise)
            for x, table in self._against_best.items()
        }

    def to_dict(self) -> Json:
        self._find_chances()
        rows = []
        every_note = self.notes
        best = self.reports[self.best]
        for row, verdict in zip(self.clusterings, self._verdicts, strict=True):
            report = self.reports[row.name]
            scores, costly = report._all_scores()
            every_note = every_note + notes.within(row.name, costly)
            rows.append({
                "name": row.name,
                "k": row.k,
                "scores": scores | {x: report[x] for x in (self.by, *self.show)},
                "chance": {name: report.chance(name) for name in MEASURES},
                "difference": row.difference,
                "se": row.se,
                "tied": row.tied,
                "verdict": verdict,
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
        """Draw the `top` clusterings with intervals ("ranking"), or purity and ARI by "k"."""
        check_kind(kind, "ranking", "k")
        return self._draw(ax, kind, top)
