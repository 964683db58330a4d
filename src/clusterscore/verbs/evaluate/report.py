"""What every kind of report has. The kind depends on how much of the ground truth is known."""

from collections.abc import Collection, Sequence
from dataclasses import asdict
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, Literal

from clusterscore.errors import InputError, option
from clusterscore.inputs.dataset import Selected
from clusterscore.inputs.options import Marks
from clusterscore.inputs.plan.plan import Origin
from clusterscore.measures.catalogue import MEASURES, Measure, measure
from clusterscore.rules.rows import UNSET, Coverage, Policy, Rules, Sample
from clusterscore.rules.selection import Selection
from clusterscore.stats import permutation
from clusterscore.stats.interval import Interval
from clusterscore.table.counted import Table
from clusterscore.table.labels import Floats, Label
from clusterscore.verbs.evaluate.records import Class, Cluster
from clusterscore.verbs.evaluate.segments import Segment
from clusterscore.verbs.notes import Note
from clusterscore.verbs.result import (
    SCHEMA,
    Json,
    Result,
    add_scores,
    check_kind,
    if_available,
    rules_in_force,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Report(Result):
    """The scores of one clustering, as `evaluate` returns them.

    Read a score as `report.ari` or `report["ari"]`. Each is computed when it is first needed.
    To score a `Table`, call `Report(table)` with any of `evaluate`'s `ignore`, `noise`,
    `unassigned` and `sample`.

    Attributes:
        n: The number of items that were scored.
        k: The number of clusters.
        n_classes: The number of classes.
        weight: The total size of the scored items, or `n` if they have no sizes.
        segments: A `Segment` record for each value of the `segments` column, from the worst.
        reading: How the inputs were read and paired, in a sentence, or None.
    """

    # For editors and type checkers. The values come from the catalogue.
    purity: float
    inverse_purity: float
    adjusted_purity: float
    best_match_f1: float
    macro_f1: float
    element_centric: float
    matched_accuracy: float
    nca: float
    pair_sets_index: float
    rand: float
    ari: float
    pair_precision: float
    pair_recall: float
    pair_f1: float
    pair_jaccard: float
    fowlkes_mallows: float
    mi: float
    nmi: float
    ami: float
    homogeneity: float
    completeness: float
    v_measure: float
    vi: float
    bcubed_precision: float
    bcubed_recall: float
    bcubed_f1: float
    exact_precision: float
    exact_recall: float
    exact_f1: float
    exact_accuracy: float

    _kinds: ClassVar[dict[Sample | None, "type[Report]"]] = {}
    _measures: Collection[str] = MEASURES  # that this kind can give

    def __init_subclass__(cls, samples: Collection[Sample | None] = ()) -> None:
        Report._kinds |= dict.fromkeys(samples, cls)

    def __new__(cls, *_: object, sample: Sample | None = None, **__: object) -> "Report":
        """Like a `Path`, a `Report` is made as the kind that suits it."""
        return super().__new__(cls._kinds.get(sample, cls) if cls is Report else cls)

    def __init__(
        self,
        table: Table,
        ignore: Marks = UNSET,
        noise: Marks = UNSET,
        unassigned: Policy | None = None,
        *,
        sample: Sample | None = None,
    ) -> None:
        if not isinstance(table, Table):
            raise InputError(
                "Report takes a Table, which count() makes.", "To score labels, call evaluate()."
            )
        self._start(Selection.of(table, Rules(ignore, noise, unassigned, sample)), Origin())

    def _start(self, selection: Selected, origin: Origin) -> None:
        selection.rules.check(selection.census)
        self._selection = selection
        self.origin = origin
        self.reading = origin.reading
        table = selection.summary
        self.n: int = table.n
        self.n_classes: int = table.classes.count
        self.k: int = table.clusters.count
        self.weight: float = table.classes.weight
        self.segments: list[Segment] = []
        self._scores: dict[str, float] = {}
        self._chances: dict[str, float | None] = {}

    def _under(self, policy: Policy) -> "Report":
        """The same report, had the user chosen another policy for unassigned rows."""
        return report_of(self._selection.under(policy), self.origin)

    @property
    def _dropped_from(self) -> Sequence[Selected]:
        return [self._selection]

    @property
    def _units(self) -> int:
        """For an estimate, how many things were sampled."""
        return self.n_classes

    def _cannot(self, what: str) -> InputError:
        raise NotImplementedError

    def _score(self, measure: Measure) -> float:
        raise NotImplementedError

    def _chance(self, measure: Measure) -> float | None:
        return None

    def _se(self, measure: Measure) -> float | None:
        return None

    def _influence(self, measure: Measure) -> Floats:
        """How much each sampled unit moves an estimate. Two reports are compared by this."""
        raise NotImplementedError

    def _interval(self, measure: Measure, level: float) -> Interval | str:
        """An interval, or the reason why there is none."""
        raise NotImplementedError

    def _p_value(self, measure: Measure, shuffles: int | None, rng: permutation.Seed) -> float:
        raise self._cannot("a p-value")

    def _floor(self) -> float | None:
        return None

    def _clusters(self) -> list[Cluster]:
        raise self._cannot("each cluster's purity")

    def _classes(self) -> list[Class]:
        raise self._cannot("each class's recall")

    def _matching(self) -> dict[Label, Label]:
        raise self._cannot("a matching")

    def _own_json(self) -> tuple[Json, list[Note]]:
        """What this kind adds to the JSON, and notes on what it leaves out."""
        return {}, []

    def __getitem__(self, name: str) -> float:
        if name not in self._scores:
            found = measure(name)
            if found.name not in self:
                raise self._cannot(found.name)
            self._scores[name] = self._score(found)
        return self._scores[name]

    def __contains__(self, name: object) -> bool:
        return name in self._measures

    __iter__ = None  # or Python would try report[0]

    @property
    @if_available
    def floor(self) -> float:
        """The purity of one big cluster, which is the largest class's share of the items."""
        if (floor := self._floor()) is None:
            raise self._cannot("purity's floor")
        return floor

    @property
    def coverage(self) -> Coverage:
        """What became of every row: `read`, `scored`, `no_truth`, `dropped` and `unassigned`."""
        return self._selection.rules.coverage(self._selection.census)

    def chance(self, name: str = "purity") -> float | None:
        """The mean score of random clusters of the same sizes, or None if that is not known.

        It is exact for a complete ground truth, unless the weights are sizes. Otherwise it is the
        mean over seeded random permutations.
        """
        if name not in self._chances:
            self._chances[name] = self._chance(measure(name))
        return self._chances[name]

    def se(self, name: str = "ari") -> float | None:
        """A score's standard error from sampling, or None. It does not allow for random seeds."""
        found = measure(name)
        return self._se(found) if found.name in self else None

    def interval(self, name: str = "ari", level: float = 0.95) -> Interval | None:
        """A confidence interval for a score, with `low` and `high`.

        It is None where no method is known to be valid, and `why_no_interval` then says why.
        """
        found = self._interval_or_reason(name, level)
        return found if isinstance(found, Interval) else None

    def why_no_interval(self, name: str = "ari") -> str | None:
        """The reason why a score has no confidence interval, or None if it has one."""
        found = self._interval_or_reason(name, 0.95)
        return found if isinstance(found, str) else None

    def _interval_or_reason(self, name: str, level: float) -> Interval | str:
        if not 0 < level < 1:
            raise InputError(f"{option('level', level)} must lie between 0 and 1, as 0.95 does.")
        found = measure(name)
        if found.name not in self:
            return f"this ground truth cannot give {found.name}"
        return self._interval(found, level)

    def p_value(
        self, name: str = "purity", *, shuffles: int | None = None, rng: permutation.Seed = None
    ) -> float:
        """How often randomly permuted labels score at least this well. It is never 0.

        By default there are 9,999 `shuffles`, or as few as 99 for a large table. `rng` is a seed
        or a NumPy generator.
        """
        return self._p_value(measure(name), shuffles, rng)

    @cached_property
    @if_available
    def clusters(self) -> list[Cluster]:
        """A `Cluster` record for each cluster, starting with the most misplaced items."""
        return self._clusters()

    @cached_property
    @if_available
    def classes(self) -> list[Class]:
        """A `Class` record for each class, starting with those that are most split."""
        return self._classes()

    @cached_property
    @if_available
    def matching(self) -> dict[Label, Label]:
        """The one-to-one match of {cluster: class} that gets the most items right."""
        return self._matching()

    def _all_scores(self) -> tuple[dict[str, float | None], list[Note]]:
        """Every measure's score, or None if it is unknown or slow; and notes on the slow ones."""
        return {name: self[name] if name in self else None for name in MEASURES}, []

    def to_metrics(self, prefix: str = "") -> dict[str, float]:
        """A flat dict of numbers for MLflow, W&B or TensorBoard, with `prefix` before each name."""
        numbers = {"n": self.n, "k": self.k, "floor": self._floor(), "purity_chance": self.chance()}
        numbers |= self._all_scores()[0]
        return {prefix + name: value for name, value in numbers.items() if value is not None}

    def to_dict(self) -> Json:
        scores, costly = self._all_scores()
        own, left_out = self._own_json()
        intervals = {name: self.interval(name) for name in MEASURES}
        return {
            "schema": SCHEMA,
            "n": self.n,
            "k": self.k,
            "n_classes": self.n_classes,
            "floor": self._floor(),
            "scores": scores,
            "chance": {name: self.chance(name) for name in MEASURES},
            "coverage": asdict(self.coverage),
            "clusters": [],
            "classes": [],
            "notes": list(map(asdict, self.notes + costly + left_out)),
            "summary": self.summary(),
            "truth": self.origin.truth,
            "pred": self.origin.pred,
            "weight": self.weight,
            "rules": rules_in_force(self._selection, self.origin),
            "se": {name: self.se(name) for name in MEASURES},
            "intervals": {name: found and asdict(found) for name, found in intervals.items()},
            "segments": list(map(asdict, self.segments)),
        } | own

    def plot(
        self,
        kind: Literal["table", "clusters"] = "table",
        *,
        ax: "Axes | None" = None,
        top: int | None = None,
        order: Literal["match", "labels"] = "match",
    ) -> "Axes":
        """Draw the contingency table as a heat map, or each cluster's classes as a stacked bar.

        `top` is how many groups to show. `order="labels"` keeps them in their labels' own order.
        """
        check_kind(kind, "table", "clusters")
        return self._draw(ax, kind, top, order=order)


add_scores(Report, MEASURES)


def report_of(selection: Selected, origin: Origin) -> Report:
    report = Report.__new__(Report, sample=selection.rules.sample)
    report._start(selection, origin)
    return report
