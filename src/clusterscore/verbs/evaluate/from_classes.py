"""The report that estimates a whole clustering's scores from a sample of whole classes."""

from functools import cached_property

from clusterscore.errors import InputError, option
from clusterscore.inputs.dataset import Selected
from clusterscore.inputs.plan.plan import Origin
from clusterscore.measures.catalogue import Measure
from clusterscore.stats import class_sample
from clusterscore.stats.interval import Interval
from clusterscore.table.labels import Floats
from clusterscore.verbs.columns import as_dicts, as_records
from clusterscore.verbs.evaluate import records
from clusterscore.verbs.evaluate.records import Class
from clusterscore.verbs.evaluate.report import Report
from clusterscore.verbs.notes import Note
from clusterscore.verbs.result import Json


class ClassSampleReport(Report, samples=["classes", "classes_by_size"]):
    _measures = class_sample.NAMES

    def _start(self, selection: Selected, origin: Origin) -> None:
        super()._start(selection, origin)
        if labelling := selection.census.labelling:
            self.k += labelling.unlabelled_clusters  # it is the whole clustering that is judged

    @cached_property
    def _estimates(self) -> dict[str, class_sample.Estimate]:
        by_size = self._selection.rules.sample == "classes_by_size"
        rows = self.n + self.coverage.no_truth
        return class_sample.of_table(self._selection.scored, rows if by_size else None)

    def _cannot(self, what: str) -> InputError:
        return InputError(
            f"A sample of classes cannot estimate {what}, which depends on the classes of the "
            "unlabelled rows.",
            f"It can estimate {', '.join(self._measures)}.",
            f"To score only the labelled rows, use {option('sample', 'rows')}.",
        )

    def _score(self, measure: Measure) -> float:
        return float(self._estimates[measure.name].value)

    def _se(self, measure: Measure) -> float | None:
        return self._estimates[measure.name].se

    def _influence(self, measure: Measure) -> Floats:
        return self._estimates[measure.name].influence

    def _interval(self, measure: Measure, level: float) -> Interval | str:
        return class_sample.interval(
            measure.name, self._estimates, self._selection.census.labelling, level
        )

    def _classes(self) -> list[Class]:
        return as_records(Class, records.class_columns(self._selection.scored))

    def _own_json(self) -> tuple[Json, list[Note]]:
        classes = as_dicts(Class, records.class_columns(self._selection.scored))
        message = (
            "No clusters are listed, because a cluster's purity cannot be estimated when only "
            "some classes are labelled."
        )
        return {"classes": classes}, [Note("no_records", message)]
