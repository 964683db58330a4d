"""The scores of overlapping groups, and what they say."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from clusterscore.inputs.memberships import Memberships
from clusterscore.measures import overlapping
from clusterscore.measures.overlapping import OVERLAP_MEASURES, PAIR_MEASURES
from clusterscore.names import measure_name
from clusterscore.table.labels import Floats, Label
from clusterscore.table.worst import largest_first
from clusterscore.verbs.result import SCHEMA, Json, Result, add_scores

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, slots=True)
class Match:
    """An overlapping group, and the group of the other side that fits it best.

    Attributes:
        label: Its label.
        size: Its number of members.
        f1: Its F1 score with its match.
        match: The label of its match, or None if it shares no member with any group.
        match_size: The number of members of its match.
        shared: The number of members that the two share.
    """

    label: Label
    size: int
    f1: float
    match: Label
    match_size: int
    shared: int


class Covers(Result):
    """The scores of overlapping groups, as `overlap` returns them.

    Read a score as `covers.omega` or `covers["omega"]`. Each is computed when it is first needed.

    Attributes:
        n: The number of items on either side.
        k: The number of clusters.
        n_classes: The number of classes.
        reading: How the inputs were read and paired, in a sentence, or None.
    """

    # For editors and type checkers. The values come from the catalogue.
    purity: float
    inverse_purity: float
    omega: float
    onmi: float
    onmi_lfk: float
    average_f1: float
    bcubed_precision: float
    bcubed_recall: float
    bcubed_f1: float

    def __init__(self, memberships: Memberships) -> None:
        self._cover = memberships.cover
        self.origin = memberships.origin
        self._memberships = memberships
        self.n = self._cover.n
        self.k = len(self._cover.pred.labels)
        self.n_classes = len(self._cover.truth.labels)
        self.reading = self.origin.reading
        self._scores: dict[str, float] = {}

    def __getitem__(self, name: str) -> float:
        name = measure_name(name, OVERLAP_MEASURES)
        if name not in self._scores:
            self._scores[name] = OVERLAP_MEASURES[name].score(self._cover)  # type: ignore[arg-type]
        return self._scores[name]

    def __contains__(self, name: object) -> bool:
        return name in OVERLAP_MEASURES

    __iter__ = None  # or Python would try result[0]

    @property
    def floor(self) -> float:
        """The purity of one big cluster that holds every item."""
        return overlapping.floor(self._cover)

    @cached_property
    def _shuffles(self) -> dict[str, Floats]:
        """Purity and inverse purity under each shuffle."""
        return overlapping.shuffled_purities(self._cover)

    def chance(self, name: str = "purity") -> float | None:
        """The mean score under random permutations for the two purities, 0 for Omega, or None."""
        name = measure_name(name, OVERLAP_MEASURES)
        if name in ("purity", "inverse_purity"):
            return float(self._shuffles[name].mean())
        return 0.0 if name == "omega" else None

    @cached_property
    def memberships(self) -> dict[str, dict[str, int]]:
        """For each side, how many items are in several groups, and how many in none."""
        sides = {"truth": self._cover.truth.memberships, "pred": self._cover.pred.memberships}
        return {
            x: {"several": int((n > 1).sum()), "none": int((n == 0).sum())}
            for x, n in sides.items()
        }

    def _worst(self, of_clusters: bool, top: int | None = None) -> list[Match]:
        cover = self._cover
        own, other = (
            (cover.clusters, cover.classes) if of_clusters else (cover.classes, cover.clusters)
        )
        f1 = own.largest(cover.f1)
        which = largest_first(-f1, top)
        best = np.flatnonzero(cover.f1 == f1[own.of_cell])
        match = np.full(len(own), len(other))
        shared = np.zeros(len(own), np.int64)
        np.minimum.at(
            match, own.of_cell[best], other.of_cell[best]
        )  # a tie goes to the first label
        best = best[other.of_cell[best] == match[own.of_cell[best]]]
        shared[own.of_cell[best]] = cover.counts[best]
        labels = np.append(other.labels, [None])[match]
        sizes = np.append(other.sizes, 0)[match]
        return list(
            map(
                Match,
                *(x[which].tolist() for x in (own.labels, own.sizes, f1, labels, sizes, shared)),
            )
        )

    @cached_property
    def classes(self) -> list[Match]:
        """A `Match` record for each class, starting with the worst matched."""
        return self._worst(of_clusters=False)

    @cached_property
    def clusters(self) -> list[Match]:
        """A `Match` record for each cluster, starting with the worst matched."""
        return self._worst(of_clusters=True)

    @property
    def _has_quick_pairs(self) -> bool:
        return overlapping.shared_groups(self._cover).work <= overlapping.USUAL_WORK

    def _all_scores(self) -> dict[str, float | None]:
        """Every measure's score. One that would take very long is None, and a note says so."""
        slow = () if self._has_quick_pairs else PAIR_MEASURES
        return {name: None if name in slow else self[name] for name in OVERLAP_MEASURES}

    def to_dict(self) -> Json:
        return {
            "schema": SCHEMA,
            "truth": self.origin.truth,
            "pred": self.origin.pred,
            "n": self.n,
            "k": self.k,
            "n_classes": self.n_classes,
            "floor": self.floor,
            "scores": self._all_scores(),
            "chance": {name: self.chance(name) for name in OVERLAP_MEASURES},
            "shuffles": len(self._shuffles["purity"]),
            "memberships": self.memberships,
            **{
                side: [{x: getattr(row, x) for x in Match.__slots__} for row in getattr(self, side)]
                for side in ("classes", "clusters")
            },
            "notes": list(map(asdict, self.notes)),
            "summary": self.summary(),
        }

    def plot(self, *, ax: "Axes | None" = None, top: int | None = None) -> "Axes":
        """Draw how many items the `top` classes share with the clusters that fit them best."""
        return self._draw(ax, "table", top)


add_scores(Covers, OVERLAP_MEASURES)
