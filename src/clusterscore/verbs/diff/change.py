"""What changed between two clusterings of the same items."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal, TypeAlias, get_args

import numpy as np

from clusterscore.inputs.plan.plan import Origin
from clusterscore.inputs.sources.links import connected
from clusterscore.measures.catalogue import MEASURES
from clusterscore.rules.rows import Rules
from clusterscore.rules.symmetric import shared
from clusterscore.table.counted import Table
from clusterscore.table.groups import Groups
from clusterscore.table.labels import Array, Coded, Ints, Label, is_none, objects
from clusterscore.table.tally import sum_by
from clusterscore.table.worst import Holding, by_owner, holdings, largest_first, largest_parts
from clusterscore.verbs.columns import as_dicts, as_records
from clusterscore.verbs.result import SCHEMA, Json, Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes


Kind: TypeAlias = Literal["same", "split", "merged", "regrouped", "dissolved", "gathered"]
KINDS: tuple[Kind, ...] = get_args(Kind)
SAME, SPLIT, MERGED, REGROUPED, DISSOLVED, GATHERED = range(len(KINDS))


@dataclass(frozen=True, slots=True)
class Cluster:
    """An old or a new cluster. `parts` has each cluster of the other side, with what they share."""

    label: Label
    size: float
    parts: list[tuple[Label, float]]
    kind: Kind


@dataclass(frozen=True, slots=True)
class Event:
    """A set of old and new clusters that are linked to each other.

    Attributes:
        kind: What happened to them, such as "split" or "merged".
        old: The labels of the old clusters.
        new: The labels of the new clusters.
        items: The number of items that went along the links.
    """

    kind: Kind
    old: list[Label]
    new: list[Label]
    items: int


class Change(Result):
    """What changed between two clusterings, as `diff` returns it.

    An old and a new cluster are linked if they share a tenth or more of either. Each connected set
    of links is an event.

    Attributes:
        n: The number of items that both clusterings have.
        k_old: The number of old clusters.
        k_new: The number of new clusters.
        ari: The adjusted Rand index between the two clusterings.
        added: The number of items that only the new clustering has.
        removed: The number of items that only the old clustering has.
        strays: The number of items that moved between clusters that are not linked.
        splits: The number of old clusters that dissolved, or are linked to several new ones.
        merges: The number of new clusters that were gathered, or are linked to several old ones.
        reading: How the inputs were read and paired, in a sentence, or None.
    """

    def __init__(
        self, counted: Table, rules: Rules, origin: Origin, gaps_are_noise: bool = False
    ) -> None:
        self.origin = origin
        self._rules = rules
        self._counted = counted
        self._shared = shared(counted, rules, gaps_are_noise)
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
        self._kinds = self._kind_of_each_event()
        is_dissolved = self._kinds[self._event_of_old] == DISSOLVED
        is_gathered = self._kinds[self._event_of_new] == GATHERED
        self.splits = int(((np.bincount(old, minlength=self.k_old) > 1) | is_dissolved).sum())
        self.merges = int(((np.bincount(new, minlength=self.k_new) > 1) | is_gathered).sum())
        self.reading = origin.reading

    def _kind_of_each_event(self) -> Ints:
        """A cluster has not stayed the same if it lost or gained most of its items."""
        table = self._table
        events = len(self._items)
        olds = np.bincount(self._event_of_old, minlength=events)
        news = np.bincount(self._event_of_new, minlength=events)
        kept = np.bincount(
            self._event_of_old[table.classes.of_cell], table.amounts * self._is_link, events
        )
        before = np.bincount(self._event_of_old, table.classes.sizes, events)
        after = np.bincount(self._event_of_new, table.clusters.sizes, events)
        cases = [(olds > 1) & (news > 1), olds > 1, news > 1, 2 * kept < before, 2 * kept < after]
        return np.select(cases, [REGROUPED, MERGED, SPLIT, DISSOLVED, GATHERED], SAME)

    @property
    def _unmatched(self) -> list[tuple[str, object]]:
        sides = self._counted.classes.labels, self._counted.clusters.labels
        old, new = (self._rules.unmatched(labels, labels) for labels in sides)
        return [value for value in old if value in new]

    def _cells_of(self, old: Coded, new: Coded) -> Ints:
        return np.append(self._shared.cell_of, -1).take(self._counted.locate(old, new))

    @cached_property
    def events(self) -> list[Event]:
        """An `Event` record for each set of linked clusters, starting with the largest."""

        def labels(side: Groups, event_of: Ints) -> list[list[Label]]:
            lists: list[list[Label]] = [[] for _ in self._items]
            for event, label in zip(event_of.tolist(), side.labels.tolist(), strict=True):
                lists[event].append(label)
            return lists

        kinds = [KINDS[kind] for kind in self._kinds.tolist()]
        old = labels(self._table.classes, self._event_of_old)
        new = labels(self._table.clusters, self._event_of_new)
        events = list(map(Event, kinds, old, new, self._items.tolist()))
        return [events[i] for i in largest_first(self._items).tolist()]

    def _by_change(self, of_new: bool, top: int | None = None) -> tuple[Ints, list[Kind]]:
        """One side's named clusters with their kinds, from those that lost or gained the most."""
        table = self._table
        side = table.clusters if of_new else table.classes
        kinds = self._kinds[self._event_of_new if of_new else self._event_of_old]
        moved = side.sizes - (table.majorities if of_new else table.main_parts)
        named = np.flatnonzero(~is_none(side.labels))
        which = named[np.lexsort((-side.sizes[named], kinds[named] == SAME, -moved[named]))][:top]
        return which, [KINDS[kind] for kind in kinds[which].tolist()]

    def _most_changed(
        self, of_new: bool, top: int | None, parts: int
    ) -> list[tuple[Holding, Kind]]:
        which, kinds = self._by_change(of_new, top)
        return list(zip(holdings(self._table, which, of_new, parts), kinds, strict=True))

    def _columns(self, of_new: bool) -> list[Array]:
        """The fields of `Cluster`."""
        table = self._table
        own, other = (table.clusters, table.classes) if of_new else (table.classes, table.clusters)
        which, kinds = self._by_change(of_new)
        owner, others, amounts, _ = largest_parts(
            other, own.of_cell, other.of_cell, table.amounts, table.cell_copies, len(other)
        )
        parts = list(zip(other.labels[others].tolist(), amounts.tolist(), strict=True))
        held = objects(by_owner(parts, owner))
        return [own.labels[which], own.sizes[which], held[which], objects(kinds)]

    @cached_property
    def old_clusters(self) -> list[Cluster]:
        """A record for each old cluster, whose `parts` say where its items went."""
        return as_records(Cluster, self._columns(of_new=False))

    @cached_property
    def new_clusters(self) -> list[Cluster]:
        """A record for each new cluster, whose `parts` say where its items came from."""
        return as_records(Cluster, self._columns(of_new=True))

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
            "splits": self.splits,
            "merges": self.merges,
            "old_clusters": as_dicts(Cluster, self._columns(of_new=False)),
            "new_clusters": as_dicts(Cluster, self._columns(of_new=True)),
        }

    def plot(self, *, ax: "Axes | None" = None, top: int | None = None) -> "Axes":
        """Draw the flow from old clusters to new ones, for the `top` clusters."""
        return self._draw(ax, "flow", top)
