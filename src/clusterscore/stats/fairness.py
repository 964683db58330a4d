"""When a ranking would be unfair, and so is refused. `compare` and `benchmark` share these."""

from collections.abc import Callable, Collection, Sequence

import numpy as np

from clusterscore.errors import InputError, counted, number, option, quoted
from clusterscore.inputs.dataset import Dataset
from clusterscore.inputs.per import datasets_of, marked_rows
from clusterscore.measures.catalogue import MEASURES, Measure
from clusterscore.table.labels import Floats


def check_measure(by: Measure, ks: Collection[int]) -> None:
    """`ks` are the numbers of clusters, where they differ."""
    if len(set(ks)) > 1 and not by.ranks_across_k:
        fair = ", ".join(name for name, x in MEASURES.items() if x.ranks_across_k)
        raise InputError(
            f"{by.name} cannot rank clusterings whose k differs (here from {min(ks):,} to "
            f"{max(ks):,}): splitting or merging clusters can improve it with no gain in truth. "
            f"Use {option('by', 'ari')}, or another of: {fair}."
        )


def check_winner(
    by: Measure,
    names: Sequence[str],
    best: int,
    score: float,
    baseline: Callable[[], float],
    amis: Callable[[], Floats],
) -> None:
    """Where k differs, a measure that ignores chance must not crown a worthless winner."""
    if by.chance_from == "zero":
        return
    advice = f"Use {option('by', 'ari')} or {option('by', 'ami')}, which are 0 by chance at any k."
    if by.favours_merging and score < 1 and score <= (merged := baseline()):
        raise InputError(
            f"By {by.name} the winner would be {quoted(names[best])} ({number(score)}), but one "
            f"cluster of everything scores {number(merged)}, so here it rewards fewer clusters. "
            f"{advice}"
        )
    shared = amis()
    if shared[best] < min(0.1, shared.max() / 2) and shared.max() > 0.1:
        raise InputError(
            f"By {by.name} the winner would be {quoted(names[best])}, which is little better than "
            f"random (AMI {number(shared[best])}, where {quoted(names[int(shared.argmax())])} has "
            f"{number(shared.max())}). It wins only through its k. {advice}"
        )


def check_same_rows(dataset: Dataset) -> None:
    """Dropping must not leave the clusterings with different items."""
    rules = dataset.rules
    for i in range(1, len(dataset.names)):
        rows = dataset.rows([0, i])
        rows = rows[rows.has_weight]
        datasets = datasets_of(rows)
        known = ~marked_rows(rules, rules.unknown, rows.truth, datasets)
        first, other = (marked_rows(rules, rules.no_cluster, x, datasets) for x in rows.preds)
        differ = known & (first != other)
        if n := int(differ.sum() if rows.times is None else rows.times @ differ):
            raise InputError(
                f"{option('unassigned', 'drop')} would score the clusterings on different rows, "
                "which rewards a method for calling hard items outliers.",
                f"{quoted(dataset.names[0])} and {quoted(dataset.names[i])} differ in "
                f"{counted(n, 'dropped row')}.",
                f"Use {option('unassigned', 'singletons')} or {option('unassigned', 'cluster')}.",
            )


def check_noise(
    by: Measure, names: Sequence[str], best: int, score: float, apart: Sequence[float]
) -> None:
    """With no policy chosen, the winner must be the same when noise is singletons, `apart`."""
    other = int(np.argmax(apart) if by.higher_is_better else np.argmin(apart))
    if apart[other] != apart[best]:
        raise InputError(
            f"The winner depends on how noise is scored. With {option('unassigned', 'cluster')} it "
            f"is {quoted(names[best])} ({by.name} {number(score)}); with "
            f"{option('unassigned', 'singletons')} it is {quoted(names[other])} "
            f"({number(apart[other])}). Choose one."
        )
