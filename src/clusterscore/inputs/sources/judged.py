"""Pairs of ids that were judged to match or not."""

from dataclasses import dataclass, replace

import numpy as np

from clusterscore.errors import InputError, counted, option, quoted
from clusterscore.inputs.sources.links import LinkedIds, Links
from clusterscore.table.forest import pair_keys
from clusterscore.table.labels import Coded, Floats, Mask


@dataclass(frozen=True, eq=False, repr=False)
class Judged:
    """What `judged` returns. It holds each judged pair once."""

    pairs: Links
    is_match: Mask
    unjudged: int  # pairs whose judgement is missing, or that have the same id twice

    @classmethod
    def of(cls, pairs: Links, verdicts: Floats) -> "Judged":
        n = len(pairs.ids)
        is_pair = pairs.left != pairs.right  # an item always matches itself
        keys = pair_keys(pairs.left, pairs.right, n)[is_pair]
        matches = np.unique(keys[verdicts[is_pair] == 1])
        others = np.unique(keys[verdicts[is_pair] == 0])
        if len(conflicts := np.intersect1d(matches, others)):
            first, second = pairs.ids[[*divmod(conflicts[0], n)]].tolist()
            raise InputError(
                f"In {pairs.title}, {counted(len(conflicts), 'pair')} "
                f"{'is' if len(conflicts) == 1 else 'are'} judged both to match and not to match.",
                f"An example is the pair of {quoted(first)} and {quoted(second)}.",
                "Keep one judgement for each pair. If the left and right ids are from different "
                f"tables, use {option('tables', ('a', 'b'))}.",
            )
        kept = np.append(matches, others)
        if not len(kept):
            raise InputError(
                f"There is nothing to score: {pairs.title} has no judged pair of two different ids."
            )
        used, ends = np.unique(np.concatenate(np.divmod(kept, n)), return_inverse=True)
        left, right = ends.reshape(2, -1)
        distinct = replace(pairs, ids=pairs.ids[used], left=left, right=right)
        unjudged = len(np.unique(keys)) - len(kept) + int((~is_pair).sum())
        return cls(distinct, np.arange(len(kept)) < len(matches), unjudged)

    @property
    def matches(self) -> Links:
        pairs = self.pairs
        return replace(pairs, left=pairs.left[self.is_match], right=pairs.right[self.is_match])

    def __repr__(self) -> str:
        return f"<Judged: {len(self.is_match):,} pairs, of which {self.is_match.sum():,} match>"


class JudgedIds(LinkedIds):
    """The ids of judged pairs. They share one class, which only marks them as judged."""

    lacking_are_alone = False

    def __init__(self, judged: Judged) -> None:
        super().__init__(judged.pairs)
        self.judged = judged

    def _labels(self) -> Coded:
        return Coded(np.zeros(len(self.links.ids), np.int64), np.arange(1))
