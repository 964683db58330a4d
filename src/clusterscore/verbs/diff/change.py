"""What changed between two clusterings of the same items."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np

from clusterscore.inputs.plan.plan import Origin
from clusterscore.inputs.sources.links import connected
from clusterscore.measures.catalogue import MEASURES
from clusterscore.rules.rows import Rules
from clusterscore.rules.symmetric import shared
from clusterscore.table.counted import Table
from clusterscore.table.groups import Groups
from clusterscore.table.labels import Coded, Ints, Label
from clusterscore.table.tally import sum_by
from clusterscore.table.worst import largest_first
from clusterscore.verbs.result import SCHEMA, Json, Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Kind: TypeAlias = Literal["same", "split", "merged", "regrouped"]

NONE, SAME, SPLIT, MERGED, REGROUPED = range(-1, 4)  # places in KINDS
KINDS: tuple[Kind, ...] = ("same", "split", "merged", "regrouped")


@dataclass(frozen=True, slots=True)
class Event:
    kind: Kind
    old: list[Label]
    new: list[Label]
    items: int


class Change(Result):
    """What `diff` returns.

    A cell of the table of old by new is a link if it holds a tenth or more of either cluster.
    Each connected set of links is an event, and the items of other cells are strays.
    """

    def __init__(self, counted: Table, rules: Rules, origin: Origin) -> None:
        self.origin = origin
        self._rules = rules
        self._counted = counted
        self._shared = shared(counted, rules)
        self._table = table = self._shared.table
        summary = table.summarise()
        self.n: int = summary.n
        self.ari = MEASURES["ari"].score(summary)
        self.added = self._shared.added
        self.removed = self._shared.removed
        self.k_old = len(table.classes)
        self.k_new = len(table.clusters)

        self._counts: Ints = np.bincount(table.items.cell) if table.items else table.amounts
        self._is_link = 10 * table.amounts >= np.minimum(*table.margins)
        self.strays = int(self._counts @ ~self._is_link)
        old = table.classes.of_cell[self._is_link]
        new = table.clusters.of_cell[self._is_link]
        event = connected(old, new + self.k_old, self.k_old + self.k_new)
        self._event_of_old = event[: self.k_old]
        self._event_of_new = event[self.k_old :]
        self._items = sum_by(self._event_of_old[old], self._counts[self._is_link], event.max() + 1)
        olds, news = (
            np.bincount(x, minlength=len(self._items))
            for x in (self._event_of_old, self._event_of_new)
        )
        cases = [self._items == 0, (olds > 1) & (news > 1), olds > 1, news > 1]
        # NONE is for a cluster whose items are all strays.
        self._kinds: Ints = np.select(cases, [NONE, REGROUPED, MERGED, SPLIT], SAME)

    @property
    def _unmatched(self) -> list[tuple[str, object]]:
        sides = self._counted.classes.labels, self._counted.clusters.labels
        old, new = (self._rules.unmatched(labels, labels) for labels in sides)
        return [value for value in old if value in new]

    def _cells_of(self, old: Coded, new: Coded) -> Ints:
        return np.append(self._shared.cell_of, -1).take(self._counted.locate(old, new))

    def _largest(self, top: int | None = None, *, changed: bool = False) -> Ints:
        """The numbers of the largest events, or of the largest that are not "same"."""
        events = np.flatnonzero(self._kinds >= (SPLIT if changed else SAME))
        return events[largest_first(self._items[events], top)]

    def _described(self, events: Ints) -> list[Event]:
        def labels(side: Groups, event_of: Ints) -> list[list[Label]]:
            place = np.full(len(self._items), -1)
            place[events] = np.arange(len(events))
            members = np.flatnonzero(place[event_of] >= 0)
            lists: list[list[Label]] = [[] for _ in events]
            for i, label in zip(
                place[event_of[members]].tolist(), side.labels[members].tolist(), strict=True
            ):
                lists[i].append(label)
            return lists

        kinds = [KINDS[kind] for kind in self._kinds[events].tolist()]
        old = labels(self._table.classes, self._event_of_old)
        new = labels(self._table.clusters, self._event_of_new)
        return list(map(Event, kinds, old, new, self._items[events].tolist()))

    @cached_property
    def events(self) -> list[Event]:
        """Largest first."""
        return self._described(self._largest())

    def _count(self, kind: Kind) -> int:
        """How many of the old clusters had this fate."""
        return int((self._kinds[self._event_of_old] == KINDS.index(kind)).sum())

    def to_dict(self) -> Json:
        return {
            "schema": SCHEMA,
            "old": self.origin.truth,
            "new": self.origin.pred,
            "n": self.n,
            "k_old": self.k_old,
            "k_new": self.k_new,
            "ari": self.ari,
            "scores": {"ari": self.ari},
            "added": self.added,
            "removed": self.removed,
            "strays": self.strays,
            "left_out": self._shared.left_out,
            "events": [
                {"kind": x.kind, "old": x.old, "new": x.new, "items": x.items} for x in self.events
            ],
            "notes": list(map(asdict, self.notes)),
            "summary": self.summary(),
        }

    def plot(self, *, ax: "Axes | None" = None, top: int | None = None) -> "Axes":
        """The flow from old clusters to new ones, for the `top` clusters of the largest events."""
        return self._draw(ax, "flow", top)
