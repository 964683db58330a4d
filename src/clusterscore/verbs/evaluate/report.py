"""One clustering's scores, with what is needed to read them."""

from dataclasses import asdict
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from clusterscore.errors import InputError, option
from clusterscore.inputs.dataset import Selected
from clusterscore.inputs.plan.plan import Origin
from clusterscore.measures import majority, one_to_one
from clusterscore.measures.catalogue import BCUBED, MEASURES, measure
from clusterscore.rules.rows import UNSET, Coverage, Policy, Rules, Sample
from clusterscore.rules.selection import Selection
from clusterscore.stats import class_sample, jackknife, permutation
from clusterscore.stats.jackknife import Interval
from clusterscore.table.counted import Table
from clusterscore.table.labels import Label
from clusterscore.table.summary import Summary
from clusterscore.verbs.evaluate import notes, records
from clusterscore.verbs.evaluate.records import Class, Cluster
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

NO_SAMPLED_INTERVAL = (
    "a sample of classes often misses the few largest errors, so an interval would be too narrow"
)


class Report(Result):
    """The scores of one table, after the rules for which rows count. Each is computed on first use.

    `ignore`, `noise`, `unassigned` and `sample` are as in `evaluate`.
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

    def __init__(
        self,
        table: Table,
        ignore: object = UNSET,
        noise: object = UNSET,
        unassigned: Policy | None = None,
        *,
        sample: Sample | None = None,
    ) -> None:
        if not isinstance(table, Table):
            raise InputError("Report takes a Table, from count(). To score labels, use evaluate().")
        self._start(Selection.of(table, Rules(ignore, noise, unassigned, sample)), Origin())

    @classmethod
    def of(cls, selection: Selected, origin: Origin) -> "Report":
        report = cls.__new__(cls)
        report._start(selection, origin)
        return report

    def _start(self, selection: Selected, origin: Origin) -> None:
        selection.rules.check(selection.census)
        self.selection, self.origin, self.reading = selection, origin, origin.reading
        self.is_sample = selection.rules.samples_classes
        table = selection.summary
        self.n: int = table.n
        self.n_classes: int = table.classes.count
        self.k: int = table.clusters.count
        if self.is_sample and (labelling := selection.census.labelling):
            self.k += labelling.unlabelled_clusters  # it is the whole clustering that is judged
        self.weight: float = table.classes.weight
        self._scores: dict[str, float] = {}
        self._chances: dict[str, float | None] = {}

    def __getitem__(self, name: str) -> float:
        if name not in self._scores:
            if self.is_sample and name in class_sample.NAMES:
                return float(self.estimates[name].value)
            self._scores[name] = measure(name).score(self._table_for(measure(name).name))
        return self._scores[name]

    def __contains__(self, name: object) -> bool:
        return name in (class_sample.NAMES if self.is_sample else MEASURES)

    __iter__ = None  # or Python would try result[0]

    def _table_for(self, what: str) -> Summary:
        if self.is_sample:
            raise InputError(
                f"A sample of classes cannot estimate {what}, which depends on the classes of the "
                f"unlabelled rows. It gives {', '.join(class_sample.NAMES)}. "
                "To score the labelled rows "
                f"alone, use {option('sample', 'rows')}."
            )
        return self.selection.summary

    @cached_property
    def estimates(self) -> dict[str, class_sample.Estimate]:
        by_size = self.selection.rules.sample == "classes_by_size"
        return class_sample.of_table(self.selection.scored, by_size)

    @property
    @if_available
    def floor(self) -> float:
        """The largest class's share: the purity of a single cluster."""
        return majority.floor(self._table_for("purity's floor"))

    @property
    def coverage(self) -> Coverage:
        return self.selection.rules.coverage(self.selection.census)

    def chance(self, name: str = "purity") -> float | None:
        """A measure's mean over all shuffles of the labels; None where none is known.

        It is exact, unless weights are sizes: then it is the mean of some shuffles.
        """
        if name not in self._chances:
            found = measure(name)
            self._chances[name] = None if self.is_sample else found.chance(self.selection.summary)
        return self._chances[name]

    def se(self, name: str = "ari") -> float | None:
        """A score's standard error, from the sampling of items or of classes, and not of seeds."""
        if self.is_sample:
            return self.estimates[name].se if measure(name).name in class_sample.NAMES else None
        return jackknife.error(measure(name), self.selection.summary)

    def interval(self, name: str = "ari", level: float = 0.95) -> Interval | None:
        """Where the score of the population that these items sample lies.

        None where no interval has known coverage; `why_no_interval` gives the reason.
        """
        found = self._interval(name, level)
        return found if isinstance(found, Interval) else None

    def why_no_interval(self, name: str = "ari") -> str | None:
        found = self._interval(name, 0.95)
        return found if isinstance(found, str) else None

    def _interval(self, name: str, level: float) -> Interval | str:
        found = measure(name)
        if self.is_sample:
            return NO_SAMPLED_INTERVAL
        return jackknife.interval(found, self.selection.summary, level)

    def p_value(
        self, name: str = "purity", *, shuffles: int | None = None, rng: permutation.Seed = None
    ) -> float:
        """How often shuffled labels score at least this well. It is never 0.

        By default there are 9,999 shuffles, or as few as 99 on a large table. `rng` is a seed or
        a NumPy generator.
        """
        return permutation.p_value(measure(name), self._table_for("a p-value"), shuffles, rng)

    @cached_property
    @if_available
    def clusters(self) -> list[Cluster]:
        """A record for each cluster, most misplaced items first."""
        columns = records.cluster_columns(self._table_for("each cluster's purity").details.whole())
        return list(map(Cluster, *(column.tolist() for column in columns)))

    @cached_property
    def classes(self) -> list[Class]:
        """A record for each class, most items outside its main cluster first."""
        columns = records.class_columns(self.selection.scored)
        return list(map(Class, *(column.tolist() for column in columns)))

    @cached_property
    @if_available
    def matching(self) -> dict[Label, Label]:
        """The one-to-one {cluster: class} that places the most items."""
        cells, table = (
            one_to_one.by_amount(self._table_for("a matching")).cells,
            self.selection.scored,
        )
        clusters, classes = (x.cell_labels[cells].tolist() for x in (table.clusters, table.classes))
        matched = dict(zip(clusters, classes, strict=True))
        if self.selection.rules.unassigned == "singletons":  # those made from noise have no name
            matched.pop(None, None)
        return matched

    @cached_property
    def notes(self) -> list[Note]:
        return [
            *notes.about_rows(self.selection),
            *(() if self.is_sample else notes.about_scores(self)),
            *notes.about_labels(self.selection, self.origin.from_files),
        ]

    def all_scores(self) -> tuple[dict[str, float | None], list[Note]]:
        """Every score. A one-to-one measure that could take long is None, and a note says so."""
        if self.is_sample:
            return {
                name: self[name] if name in class_sample.NAMES else None for name in MEASURES
            }, []
        table, fits = self.selection.summary, self.selection.has_all_cells
        solvers = {x.name: x.assignment for x in MEASURES.values() if x.assignment}
        slow = [name for name, solver in solvers.items() if not (fits and solver(table).quick)]
        scores = {name: None if name in slow else self[name] for name in MEASURES}
        if not slow:
            return scores, []
        reason = "could take long" if fits else "needs more cells than one machine is asked to hold"
        advice = " Ask for each by name." if fits else ""
        message = f"Left out, as matching {reason}: {', '.join(slow)}.{advice}"
        return scores, [Note("costly_matching", message)]

    def to_dict(self) -> Json:
        scores, more_notes = self.all_scores()
        clusters: list[Json] = []
        classes: list[Json] = []
        fits = self.selection.has_all_cells
        if fits or self.is_sample:
            classes = records.as_dicts(Class, records.class_columns(self.selection.scored))
        if fits and not self.is_sample:
            clusters = records.as_dicts(Cluster, records.cluster_columns(self.selection.scored))
            if len(clusters) < self.k:
                message = "clusters are listed: each class's noise singletons stand once."
                more_notes.append(Note("folded_singletons", f"{len(clusters):,} {message}"))
        else:
            reason = "a sample of classes" if self.is_sample else "a table past the limit on cells"
            which = "clusters" if self.is_sample else "clusters or classes"
            more_notes.append(Note("no_records", f"No {which} are listed for {reason}."))
        erring = [
            x.name for x in MEASURES.values() if fits or self.is_sample or x.family is not BCUBED
        ]
        intervals = {name: self.interval(name) for name in erring}
        return {
            "schema": SCHEMA,
            "n": self.n,
            "k": self.k,
            "n_classes": self.n_classes,
            "floor": None if self.is_sample else self.floor,
            "scores": scores,
            "chance": {name: self.chance(name) for name in MEASURES},
            "coverage": asdict(self.coverage),
            "clusters": clusters,
            "classes": classes,
            "notes": list(map(asdict, self.notes + more_notes)),
            "summary": self.summary(),
            "truth": self.origin.truth,
            "pred": self.origin.pred,
            "weight": self.weight,
            "rules": rules_in_force(self.selection, self.origin),
            "se": dict.fromkeys(MEASURES) | {name: self.se(name) for name in erring},
            "intervals": dict.fromkeys(MEASURES)
            | {x: y and asdict(y) for x, y in intervals.items()},
        }

    def plot(
        self,
        kind: Literal["table", "clusters"] = "table",
        *,
        ax: "Axes | None" = None,
        top: int | None = None,
        order: Literal["match", "labels"] = "match",
    ) -> "Axes":
        """The table as a heat map, or each cluster's make-up as a stacked bar.

        `top` is how many groups to show. `order="labels"` keeps them in their labels' own order.
        """
        check_kind(kind, "table", "clusters")
        return self._draw(ax, kind, top, order=order)


add_scores(Report, MEASURES)
