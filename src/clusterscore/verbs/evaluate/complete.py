"""The report on items whose classes are all known."""

from clusterscore.measures import majority, one_to_one
from clusterscore.measures.catalogue import BCUBED, MEASURES, Measure
from clusterscore.stats import jackknife, permutation, purity
from clusterscore.stats.interval import Interval
from clusterscore.table.labels import Label
from clusterscore.verbs.columns import as_dicts, as_records
from clusterscore.verbs.evaluate import records
from clusterscore.verbs.evaluate.records import Class, Cluster
from clusterscore.verbs.evaluate.report import Report
from clusterscore.verbs.notes import Note
from clusterscore.verbs.result import Json

TOO_MANY_CELLS = "the contingency table is too large to hold in memory"


class CompleteReport(Report, samples=[None, "rows"]):
    def _score(self, measure: Measure) -> float:
        return measure.score(self._selection.summary)

    def _chance(self, measure: Measure) -> float | None:
        return measure.chance(self._selection.summary)

    def _lacks_cells_for(self, measure: Measure) -> bool:
        return measure.family is BCUBED and not self._selection.has_all_cells

    def _se(self, measure: Measure) -> float | None:
        if self._lacks_cells_for(measure):
            return None
        return jackknife.error(measure, self._selection.summary)

    def _interval(self, measure: Measure, level: float) -> Interval | str:
        if self._lacks_cells_for(measure):
            return TOO_MANY_CELLS
        if measure.name in purity.NAMES and not self._selection.summary.items:
            return purity.interval(measure, self._selection.summary, level)
        return jackknife.interval(measure, self._selection.summary, level)

    def _p_value(self, measure: Measure, shuffles: int | None, rng: permutation.Seed) -> float:
        return permutation.p_value(measure, self._selection.summary, shuffles, rng)

    def _floor(self) -> float:
        return majority.floor(self._selection.summary)

    def _clusters(self) -> list[Cluster]:
        return as_records(Cluster, records.cluster_columns(self._selection.scored))

    def _classes(self) -> list[Class]:
        return as_records(Class, records.class_columns(self._selection.scored))

    def _matching(self) -> dict[Label, Label]:
        table = self._selection.scored
        cells = one_to_one.by_amount(self._selection.summary).cells
        clusters = table.clusters.cell_labels[cells].tolist()
        classes = table.classes.cell_labels[cells].tolist()
        matched = dict(zip(clusters, classes, strict=True))
        if self._selection.rules.unassigned == "singletons":  # those made from noise have no name
            matched.pop(None, None)
        return matched

    def _all_scores(self) -> tuple[dict[str, float | None], list[Note]]:
        table = self._selection.summary
        fits = self._selection.has_all_cells
        solvers = {x.name: x.assignment for x in MEASURES.values() if x.assignment}
        slow = [name for name, solver in solvers.items() if not (fits and solver(table).quick)]
        scores = {name: None if name in slow else self[name] for name in MEASURES}
        if not slow:
            return scores, []
        reason = "matching clusters to classes could take minutes" if fits else TOO_MANY_CELLS
        message = f"These measures are left out, because {reason}: {', '.join(slow)}."
        advice = (
            f" To compute one anyway, ask for it by name, as in report.{slow[0]}." if fits else ""
        )
        return scores, [Note("costly_matching", message + advice)]

    def _own_json(self) -> tuple[Json, list[Note]]:
        if not self._selection.has_all_cells:
            message = f"No clusters or classes are listed, because {TOO_MANY_CELLS}."
            return {}, [Note("no_records", message)]
        table = self._selection.scored
        clusters = as_dicts(Cluster, records.cluster_columns(table))
        classes = as_dicts(Class, records.class_columns(table))
        notes = []
        if len(clusters) < self.k:
            message = (
                f"Only {len(clusters):,} clusters are listed. There are too many outliers to list "
                "each as a cluster, so those of each class share one entry."
            )
            notes.append(Note("folded_singletons", message))
        return {"clusters": clusters, "classes": classes}, notes
