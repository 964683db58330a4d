"""The report that estimates a whole clustering's scores from rows labelled within its clusters."""

import numpy as np

from clusterscore.errors import FLAGS, InputError
from clusterscore.inputs.dataset import Selected
from clusterscore.inputs.plan.plan import Origin
from clusterscore.measures.catalogue import MEASURES, PAIRS, Measure
from clusterscore.rules.selection import Selection
from clusterscore.stats.cluster_sample import ClusterSample
from clusterscore.stats.interval import Interval
from clusterscore.verbs.evaluate.report import Report
from clusterscore.verbs.notes import Note
from clusterscore.verbs.result import Json

PAIR_MEASURES = [name for name, measure in MEASURES.items() if measure.family is PAIRS]


class ClusterSampleReport(Report, samples=["within_clusters"]):
    def _start(self, selection: Selected, origin: Origin) -> None:
        super()._start(selection, origin)
        assert isinstance(selection, Selection)
        self._sample = sample = ClusterSample.of(selection)
        if not len(sample.a):
            raise InputError(
                "Purity cannot be estimated, because every labelled row is alone in its cluster.",
                "Label some rows of the larger clusters. "
                f"{'clusterscore to-label' if FLAGS.get() else 'to_label'} picks them for you.",
            )
        self.k = sample.every.count
        self._measures = ["purity", *(PAIR_MEASURES if sample.pairs else ())]

    def _cannot(self, what: str) -> InputError:
        return InputError(
            f"These labelled rows cannot estimate {what} for the whole clustering.",
            f"They can estimate {', '.join(self._measures)}.",
            ""
            if self._sample.pairs
            else "ARI and the other measures of pairs need two labelled rows in every cluster.",
        )

    def _score(self, measure: Measure) -> float:
        if measure.name == "purity":
            return self._sample.purity
        return float(np.clip(measure.function(self._sample.pairs), measure.low, measure.high))

    def _chance(self, measure: Measure) -> float | None:
        if measure.name == "purity":
            return self._sample.chance()
        return 0.0 if measure.name == "ari" and "ari" in self else None

    def _interval(self, measure: Measure, level: float) -> Interval | str:
        if measure.name == "purity":
            return self._sample.interval(level)
        return "no valid method is known for pairs that are estimated from labelled rows"

    def _floor(self) -> float:
        return self._sample.floor

    def _own_json(self) -> tuple[Json, list[Note]]:
        message = (
            "No clusters or classes are listed, because only a sample of the rows is labelled."
        )
        return {}, [Note("no_records", message)]
