"""The report on pairs that were judged to match or not. Other pairs count for nothing."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clusterscore.errors import InputError, option
from clusterscore.inputs.dataset import Selected
from clusterscore.inputs.plan.plan import Origin
from clusterscore.inputs.rows import Rows
from clusterscore.inputs.sources.judged import Judged
from clusterscore.measures.catalogue import Measure
from clusterscore.rules.rows import Coverage, Policy, Rules
from clusterscore.rules.selection import Selection
from clusterscore.stats import class_sample, judgements
from clusterscore.stats.interval import Interval
from clusterscore.table.groups import Groups
from clusterscore.table.labels import Floats, Mask, is_none
from clusterscore.verbs.evaluate.report import Report
from clusterscore.verbs.notes import Note
from clusterscore.verbs.result import Json


class JudgedReport(Report):
    _measures = judgements.NAMES

    @classmethod
    def of(cls, judged: Judged, rows: Rows, rules: Rules, origin: Origin) -> "JudgedReport":
        """The first `rows` are the judged ids, in their own order."""
        report = object.__new__(cls)
        report._start(Selection.of(rows.table(), replace(rules, sample="rows")), origin)
        report._judge(judged, rows)
        return report

    def _judge(self, judged: Judged, rows: Rows) -> None:
        selection = self._selection
        assert isinstance(selection, Selection)
        self._judged = judged
        self._rows = rows
        ids = np.arange(len(judged.pairs.ids))
        cell = selection.cells_of(rows.truth[ids], rows.preds[0][ids])
        left = cell[judged.pairs.left]
        right = cell[judged.pairs.right]
        is_scored = (left >= 0) & (right >= 0)
        is_alone = selection.scored.amounts == 1  # one such cell stands for all the singletons
        self._is_match = judged.is_match[is_scored]
        self._together = ((left == right) & ~is_alone[left])[is_scored]
        self._pairs = judgements.counted_pairs(self._is_match, self._together)
        self.n = self._pairs.total
        self.weight = self.n
        self.n_classes = 0
        if not self.n:
            raise InputError(
                f"Nothing is left to score: {option('unassigned', 'drop')} drops an id of every "
                "judged pair."
            )
        self.k = _clusters_under(selection.rules, selection.counted.clusters, selection.no_cluster)

    def _under(self, policy: Policy) -> Report:
        return self.of(
            self._judged, self._rows, replace(self._selection.rules, unassigned=policy), self.origin
        )

    @property
    def _units(self) -> int:
        return self.n

    @property
    def _dropped_from(self) -> Sequence[Selected]:
        return []  # its ids have no classes, and its summary counts the dropped pairs

    @property
    def coverage(self) -> Coverage:
        """What became of every pair. Only `unassigned` counts ids."""
        judged = len(self._judged.is_match)
        unjudged = self._judged.unjudged
        return Coverage(
            judged + unjudged, self.n, unjudged, judged - self.n, self._selection.census.unassigned
        )

    def _cannot(self, what: str) -> InputError:
        return InputError(
            f"Judged pairs cannot give {what}, which needs each item's class.",
            f"They can give {', '.join(self._measures)}.",
        )

    def _score(self, measure: Measure) -> float:
        return float(measure.function(self._pairs))

    def _influence(self, measure: Measure) -> Floats:
        return judgements.influence(measure.name, self._is_match, self._together)

    def _se(self, measure: Measure) -> float | None:
        return class_sample.standard_error(self._influence(measure))

    def _interval(self, measure: Measure, level: float) -> Interval | str:
        return judgements.interval(measure.name, self._pairs, level)

    @property
    def _outcomes(self) -> dict[str, int]:
        x = self._pairs
        return {
            "true_positives": x.in_both,
            "false_positives": x.in_cluster - x.in_both,
            "false_negatives": x.in_class - x.in_both,
            "true_negatives": x.total - x.in_class - x.in_cluster + x.in_both,
        }

    def _own_json(self) -> tuple[Json, list[Note]]:
        message = "The scores are of the judged pairs only, and no clusters or classes are listed."
        return {"n_classes": None, "judged": self._outcomes}, [Note("no_records", message)]


def _clusters_under(rules: Rules, clusters: Groups, no_cluster: Mask) -> int:
    """The number of clusters in the whole clustering."""
    extra = {
        None: (no_cluster & ~is_none(clusters.labels)).sum(),
        "cluster": no_cluster.any(),
        "singletons": clusters.sizes @ no_cluster,
        "drop": 0,
    }
    return int((~no_cluster).sum()) + int(extra[rules.unassigned])
