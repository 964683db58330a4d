"""The function `overlap`: from its arguments to its result."""

from __future__ import annotations

from clusterscore.inputs.memberships import read_memberships
from clusterscore.inputs.options import Columns, Data, Labels, Marks, Options, described
from clusterscore.rules.rows import UNSET
from clusterscore.verbs.overlap.covers import Covers


@described
def overlap(
    truth: Labels = None,
    pred: Labels = None,
    *,
    data: Data = None,
    id: Columns = None,
    by_order: bool = False,
    exact_ids: bool = False,
    ignore: Marks = UNSET,
    noise: Marks = UNSET,
) -> Covers:
    """Score clusters against classes, where an item may be in several of either.

    Each side is lists of members, a dict of id to labels, a 0/1 matrix of items by groups, or a
    column of `data` in which an `id` may repeat. A missing, ignored or noise label is no group.

    >>> round(overlap([[0, 1, 2, 3], [3, 4, 5, 6]], [[0, 1, 2], [2, 3, 4, 5, 6]]).omega, 3)
    0.507
    """
    options = Options(
        data=data, id=id, by_order=by_order, exact_ids=exact_ids, ignore=ignore, noise=noise
    )
    return Covers(read_memberships(truth, pred, options))
