"""Links: pairs of ids that belong together, perhaps with a score each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clusterscore.errors import InputError, counted, examples, option
from clusterscore.files.file import Tables
from clusterscore.files.opened import Cells
from clusterscore.inputs.sources.coding import code, code_objects
from clusterscore.inputs.sources.ids import is_absent
from clusterscore.inputs.sources.source import Source
from clusterscore.table.forest import pair_keys
from clusterscore.table.labels import Array, Coded, Floats, Ints, is_missing, objects

CHAIN = 5  # ids in a group from which unclosed links are suspect


@dataclass(frozen=True, eq=False, repr=False)
class Links:
    """What `links` returns."""

    ids: Array  # distinct
    left: Ints  # places among the ids
    right: Ints
    scores: Floats | None
    title: str
    reading: str | None = None  # how their file was read
    guessed_encoding: str | None = None
    tables: Tables = None

    @classmethod
    def of(cls, left: Array, right: Array, tables: Tables, source: Source) -> "Links":
        if isinstance(tables, tuple):
            ids, ends = _in_two_tables(left, right, tables, source.title)
        else:
            ids, places = _distinct(np.concatenate([left, right]), source.title)
            ends = places.reshape(2, -1)
        return cls(
            ids, ends[0], ends[1], None, source.title, source.how, source.guessed_encoding, tables
        )

    def __repr__(self) -> str:
        scored = "" if self.scores is None else " scored"
        return f"<Links: {len(self.left):,}{scored} links among {len(self.ids):,} ids>"

    def components(self) -> Ints:
        """For each id, the place of the first id that it is connected to."""
        component = connected(self.left, self.right, len(self.ids))
        return np.unique(component, return_index=True)[1][component]

    def refuse_chains(self) -> None:
        """Two tables that each number their rows share ids, and those chain unrelated pairs."""
        are_numbers = self.ids.dtype != object or all(str(x).isdecimal() for x in self.ids.tolist())
        if self.tables or not are_numbers or not len(self.ids):
            return
        n = len(self.ids)
        left = self.left[self.left != self.right]
        right = self.right[self.left != self.right]
        group = connected(left, right, n)
        sizes = np.bincount(group)
        distinct = np.unique(pair_keys(left, right, n))
        is_open = np.bincount(group[distinct // n], minlength=len(sizes)) < sizes * (sizes - 1) // 2
        on_both_sides = np.bincount(group[np.intersect1d(left, right)], minlength=len(sizes)) > 0
        chained = sizes[is_open & on_both_sides & (sizes >= CHAIN)]
        if chained.sum() >= max(20, n / 10):
            raise InputError(
                f"The ids of {self.title} may come from two tables that use the same numbers.",
                f"Read as one table, the pairs join {chained.sum():,} ids into only "
                f"{counted(len(chained), 'long chain')}, which is unlikely for true matches.",
                "If the left and right ids are from different tables, use "
                f"{option('tables', ('a', 'b'))} for every set of pairs.",
                f"If they are from one table, use {option('tables', 'one')}.",
            )


def _distinct(ids: Array, title: str) -> tuple[Array, Ints]:
    """The distinct ids, and the place of each given one among them."""
    coded = code(ids) if ids.dtype == np.int64 else code_objects(ids.tolist())
    used = coded.used
    distinct = coded.labels[used]
    if distinct.dtype == object and any(
        type(x) is not str and is_absent(x) for x in distinct.tolist()
    ):
        missing = sum(map(is_absent, ids.tolist()))
        raise InputError(
            f"Every pair needs two ids, but {counted(missing, 'id')} "
            f"{'is' if missing == 1 else 'are'} missing in {title}.",
            "Leave out the pairs that lack an id.",
        )
    return distinct, (used.cumsum() - 1)[coded.index]


def _in_two_tables(
    left: Array, right: Array, tables: tuple[str, str], title: str
) -> tuple[Array, Ints]:
    ids: list[tuple[object, ...]] = []
    ends = []
    for table, own in zip(tables, (left, right), strict=True):
        distinct, places = _distinct(own, title)
        ends.append(places + len(ids))
        ids += [(table, *id) if isinstance(id, tuple) else (table, id) for id in distinct.tolist()]
    return objects(ids), np.array(ends)


def connected(left: Ints, right: Ints, nodes: int) -> Ints:
    """Each node's connected component, numbered from 0."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    ends = left.astype(np.int32), right.astype(np.int32)
    graph = coo_array((np.ones(len(left), bool), ends), (nodes, nodes))
    return np.asarray(connected_components(graph, directed=False)[1], np.int64)


def as_scores(scores: Array, title: str) -> Floats:
    numbers = scores
    if scores.dtype.kind not in "biuf":
        numbers = np.array(
            [np.nan if isinstance(x, str) or is_missing(x) else x for x in scores.tolist()], float
        )
    if (bad := ~np.isfinite(numbers)).any():
        raise InputError(
            f"In {title}, the score is missing or is not a finite number for "
            f"{counted(int(bad.sum()), 'link')}.",
            f"Those scores include {examples(scores[bad][:4].tolist())}.",
            "Give each link a finite score. A very large number can stand for infinity.",
        )
    return numbers.astype(float)


class LinkedIds(Source):
    """Links as a column of labels: each id's component, named after an id in it."""

    own_ids = (0,)
    lacking_are_alone = True

    def __init__(self, links: Links, *, apart: bool = False) -> None:
        """`apart` saves finding the components, for a sweep that joins the ids itself."""
        self.title = links.title
        self.names = ["id", "links"]
        self.links = links
        self._apart = apart
        self.is_file = links.reading is not None
        self.has_unused_scores = links.scores is not None and not apart
        self.how = links.reading
        self.guessed_encoding = links.guessed_encoding

    def load(self, places: Sequence[int]) -> list[Cells]:
        return [self._labels() if place else self.links.ids for place in places]

    def _labels(self) -> Coded:
        ids = self.links.ids
        return Coded(np.arange(len(ids)) if self._apart else self.links.components(), ids)
