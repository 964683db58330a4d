"""Links: pairs of ids that belong together, perhaps with a score each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clusterscore.errors import InputError, counted, examples
from clusterscore.files.opened import Cells
from clusterscore.inputs.sources.coding import code
from clusterscore.inputs.sources.ids import check_lengths, is_absent
from clusterscore.inputs.sources.source import Source
from clusterscore.table.labels import Array, Coded, Floats, Ints, is_missing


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

    @classmethod
    def of(cls, left: Array, right: Array, scores: Array | None, source: Source) -> "Links":
        title = source.title
        given = [left, right] if scores is None else [left, right, scores]
        check_lengths(["left", "right", "score"][: len(given)], [len(x) for x in given])
        both = np.concatenate([left, right])
        coded = code(both) if both.dtype == np.int64 else Coded.of(both.tolist())
        used = coded.used
        ids = coded.labels[used]
        ends = (used.cumsum() - 1)[coded.index].reshape(2, -1)
        if ids.dtype == object:
            absent = np.array([type(x) is not str and is_absent(x) for x in ids.tolist()], bool)
            if n := int(absent[ends].any(axis=0).sum()):
                raise InputError(f"An id is missing in {counted(n, 'link')} of {title}.")
        checked = None if scores is None else _as_scores(scores, title)
        return cls(ids, ends[0], ends[1], checked, title, source.how, source.guessed_encoding)

    def __repr__(self) -> str:
        scored = "" if self.scores is None else " scored"
        return f"<Links: {len(self.left):,}{scored} links among {len(self.ids):,} ids>"

    def components(self) -> Ints:
        """For each id, the place of the first id that it is connected to."""
        component = connected(self.left, self.right, len(self.ids))
        return np.unique(component, return_index=True)[1][component]


def connected(left: Ints, right: Ints, nodes: int) -> Ints:
    """Each node's connected component, numbered from 0."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    ends = left.astype(np.int32), right.astype(np.int32)
    graph = coo_array((np.ones(len(left), bool), ends), (nodes, nodes))
    return np.asarray(connected_components(graph, directed=False)[1], np.int64)


def _as_scores(scores: Array, title: str) -> Floats:
    numbers = scores
    if scores.dtype.kind not in "biuf":
        numbers = np.array(
            [np.nan if isinstance(x, str) or is_missing(x) else x for x in scores.tolist()], float
        )
    if (bad := ~np.isfinite(numbers)).any():
        raise InputError(
            f"The score is missing or is not a finite number in {counted(int(bad.sum()), 'link')} "
            f"of {title}.",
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
