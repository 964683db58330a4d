"""One clustering's scores, with what is needed to read them."""

from dataclasses import asdict
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from clusterscore.errors import InputError
from clusterscore.inputs.dataset import Ids, counted_and_read
from clusterscore.measures import majority, one_to_one
from clusterscore.measures.catalogue import MEASURES, measure
from clusterscore.results import notes, records, significance, uncertainty
from clusterscore.results.notes import Note, percent
from clusterscore.results.records import Class, Cluster
from clusterscore.results.uncertainty import Interval
from clusterscore.table.counted import Table
from clusterscore.table.labels import Label
from clusterscore.table.rules import NOISE, Coverage, Policy, select

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Report:
    """The scores of one table, after the rules for which rows count. Each is computed on first use.

    `ignore`, `noise` and `unassigned` are as in `evaluate`.
    """

    # For editors and type checkers. The values come from the catalogue, through __getattr__.
    purity: float
    inverse_purity: float
    adjusted_purity: float
    best_match_f1: float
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
        ignore: Any = (),
        noise: Any = NOISE,
        unassigned: Policy | None = None,
        *,
        reading: str | None = None,
    ) -> None:
        if not isinstance(table, Table):
            raise InputError("Report takes a Table, from count(). To score labels, use evaluate().")
        self.selection = select(table, ignore, noise, unassigned)
        self.table, self.cell_of = self.selection.resolve()
        self.reading = reading
        self.n, self.k = self.table.n, self.table.clusters.count
        self.n_classes = self.table.classes.count
        self._scores: dict[str, float] = {}
        self._chances: dict[str, float | None] = {}

    def __getitem__(self, name: str) -> float:
        if name not in self._scores:
            self._scores[name] = measure(name).score(self.table)
        return self._scores[name]

    if not TYPE_CHECKING:  # so that a misspelt name is still a type error

        def __getattr__(self, name):
            if name not in MEASURES:
                raise AttributeError(f"A report has no attribute {name!r}.")
            return self[name]

    __iter__ = None  # or Python would try report[0]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *MEASURES]

    @property
    def floor(self) -> float:
        """The largest class's share: the purity of a single cluster."""
        return majority.floor(self.table)

    @property
    def coverage(self) -> Coverage:
        return self.selection.coverage

    def chance(self, name: str = "purity") -> float | None:
        """A measure's exact mean over all shuffles of the labels; None where none is known."""
        if name not in self._chances:
            self._chances[name] = measure(name).chance(self.table)
        return self._chances[name]

    def interval(self, name: str = "ari", level: float = 0.95) -> Interval | None:
        """Where the score of the population that these items sample lies.

        None where no interval has known coverage; `why_no_interval` gives the reason.
        Weights count as repeated rows, which is wrong if they are sizes.
        """
        found = uncertainty.interval(measure(name), self.table, level)
        return found if isinstance(found, Interval) else None

    def why_no_interval(self, name: str = "ari") -> str | None:
        found = uncertainty.interval(measure(name), self.table, 0.95)
        return found if isinstance(found, str) else None

    def p_value(
        self, name: str = "purity", *, shuffles: int | None = None, rng: Any = None
    ) -> float:
        """How often shuffled labels score at least this well. It is never 0.

        By default there are 9,999 shuffles, or as few as 99 on a large table. `rng` is a seed or
        a NumPy generator.
        """
        return significance.p_value(measure(name), self.table, shuffles, rng)

    @cached_property
    def clusters(self) -> list[Cluster]:
        """A record for each cluster, most misplaced items first."""
        return records.clusters(self.table, records.every_cluster(self.table))

    @cached_property
    def classes(self) -> list[Class]:
        """A record for each class, most items outside its main cluster first."""
        return records.classes(self.table, records.most_split(self.table))

    @cached_property
    def matching(self) -> dict[Label, Label]:
        """The one-to-one {cluster: class} that places the most items."""
        cells = one_to_one.by_count(self.table).cells
        sides = self.table.clusters, self.table.classes
        clusters, classes = (side.labels[side.of_cell[cells]].tolist() for side in sides)
        matched = dict(zip(clusters, classes, strict=True))
        if self.table.clusters.copies is not None:  # singletons made from noise have no name
            matched.pop(None, None)
        return matched

    @cached_property
    def notes(self) -> list[Note]:
        return [
            *notes.about_rows(self.selection, self.table),
            *notes.about_scores(self.table),
            *notes.about_labels(self.table.classes.labels, "class"),
            *notes.about_labels(self.table.clusters.labels, "cluster"),
        ]

    def all_scores(self) -> tuple[dict[str, float | None], list[Note]]:
        """Every score. A one-to-one measure that could take long is None, and a note says so."""
        solvers = {x.name: x.assignment for x in MEASURES.values() if x.assignment}
        slow = [name for name, solver in solvers.items() if not solver(self.table).quick]
        scores = {name: None if name in slow else self[name] for name in MEASURES}
        message = f"Left out, as matching could take long: {', '.join(slow)}. Ask for each by name."
        return scores, [Note("costly_matching", message)] * bool(slow)

    def summary(self) -> str:
        """Two or three sentences for a reader who has never heard of ARI."""
        text = (
            f"{percent(self.purity)} of items are in a cluster led by their own class "
            f"(k = {self.k:,}). Random clusters of the same sizes reach "
            f"{percent(self.chance('purity') or 0)}."
        )
        if self.purity - self.inverse_purity >= 0.15:
            whole = percent(self.inverse_purity)
            text += f" Classes are split: {whole} of items are in their class's main cluster."
        return text

    def to_dict(self) -> dict[str, Any]:
        """The report as plain, JSON-ready values."""
        scores, costly = self.all_scores()
        clusters = records.cluster_columns(self.table, records.every_cluster(self.table))
        classes = records.class_columns(self.table, records.most_split(self.table))
        if (listed := len(clusters[0])) < self.k:
            message = f"{listed:,} clusters are listed: each class's noise singletons stand once."
            costly.append(Note("folded_singletons", message))
        return {
            "schema": 1,
            "n": self.n,
            "k": self.k,
            "n_classes": self.n_classes,
            "floor": self.floor,
            "scores": scores,
            "chance": {name: self.chance(name) for name in MEASURES},
            "coverage": asdict(self.coverage),
            "clusters": records.as_dicts(Cluster, clusters),
            "classes": records.as_dicts(Class, classes),
            "notes": list(map(asdict, self.notes + costly)),
            "summary": self.summary(),
        }

    def to_text(
        self, *, all: bool = False, top: int = 5, width: int = 100, colour: bool = False
    ) -> str:
        """What `print` shows: the main measures or `all` of them, and the `top` mixed clusters."""
        from clusterscore.display import content, text

        return text.render(content.of_report(self, all, top), width, colour)

    def to_html(self) -> str:
        """One self-contained page. Save it as UTF-8."""
        from clusterscore.display import page

        return page.of_report(self)

    def plot(
        self, kind: Literal["table", "clusters"] = "table", *, ax: "Axes | None" = None
    ) -> "Axes":
        """The contingency table as a heat map, or each cluster's make-up as a stacked bar."""
        from clusterscore.display import plots

        return plots.of_report(self, kind, ax)

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        from clusterscore.display import content, notebook

        return notebook.render(content.of_report(self))


def evaluate(
    truth: Any = None,
    pred: Any = None,
    *,
    data: Any = None,
    id: Ids = None,
    by_order: bool = False,
    weights: Any = None,
    ignore: Any = (),
    noise: Any = NOISE,
    unassigned: Policy | None = None,
) -> Report:
    """Score a clustering against known labels.

    Args:
        truth: Each item's class: an array, list, Series or dict, or a column of `data`.
        pred: Each item's cluster, likewise.
        data: A dataframe, a path or `read(...)`; or a list of two, the truth's first.
        id: The column or columns that pair the rows of two inputs.
        by_order: Pair rows by position, whatever their indexes say.
        weights: How many times each row counts: whole numbers, or a column of them.
        ignore: Truth labels that mean "unknown". Their rows are left out and counted.
        noise: Cluster labels that mean "no cluster"; None for none.
        unassigned: What rows with noise or no cluster become: "cluster" (one extra cluster),
            "singletons" or "drop". Unset, noise is one cluster and a missing cluster is refused.

    >>> report = evaluate(list("AAAAAABBBB"), [1, 1, 1, 1, 2, 2, 1, 2, 2, 2])
    >>> report.purity, report.k, report.floor, round(report.chance("purity"), 4)
    (0.7, 2, 0.6, 0.6619)
    """
    table, reading = counted_and_read(truth, pred, data, id, by_order, weights)
    return Report(table, ignore, noise, unassigned, reading=reading)
