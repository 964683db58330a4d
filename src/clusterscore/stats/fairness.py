"""When a ranking would be unfair, and so is refused. `compare` and `benchmark` share these."""

from collections.abc import Callable, Collection, Sequence

import numpy as np

from clusterscore.errors import InputError, counted, number, option, quoted
from clusterscore.inputs.dataset import Dataset
from clusterscore.measures.catalogue import MEASURES, Measure
from clusterscore.table.labels import Coded, Floats, Mask, is_none, objects, plain
from clusterscore.table.summary import Value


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
    for i in range(1, len(dataset.names)):
        rows = dataset.rows([0, i])
        known = ~_marked(rows.truth, dataset.rules.unknown)
        first, other = (_marked(pred, dataset.rules.noisy) for pred in rows.preds)
        differ = known & (first != other) & rows.has_weight
        if n := int(differ.sum() if rows.times is None else rows.times @ differ):
            one, another = quoted(dataset.names[0]), quoted(dataset.names[i])
            raise InputError(
                f"{option('unassigned', 'drop')} would score {one} and {another} on different "
                f"rows ({counted(n, 'row')} in only one), which rewards calling hard items noise. "
                f"Use {option('unassigned', 'cluster')} or {option('unassigned', 'singletons')}."
            )


def _marked(column: Coded, rule: Callable[[Value], Mask]) -> Mask:
    """The rows whose label is missing, or is picked out by a rule."""
    used = np.flatnonzero(column.used)
    labels = column.labels[used]
    if labels.dtype == object:
        labels = objects([*map(plain, labels.tolist())])
    marked = np.zeros(len(column.labels), bool)
    marked[used] = rule(labels) | is_none(labels)
    return marked[column.index]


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
