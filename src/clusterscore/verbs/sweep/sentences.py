"""What a sweep says in words."""

import numpy as np

from clusterscore.errors import counted, number
from clusterscore.measures.catalogue import MEASURES
from clusterscore.stats.interval import limits
from clusterscore.verbs import presenting
from clusterscore.verbs.details import ONLY_JUDGED, subject
from clusterscore.verbs.sweep.curve import Sweep
from clusterscore.verbs.sweep.truths import JudgedPairs


def threshold(curve: Sweep, cut: int) -> str:
    """The shortest number that gives this very cut."""
    exact = float(curve.threshold[cut])
    direction = 1 if curve._is_tree else -1  # in which the cuts get coarser
    coarser = curve.threshold[cut - 1] if cut else exact + direction * (abs(exact) / 1000 or 1e-4)
    for digits in range(4, 17):
        step = 10.0 ** (np.floor(np.log10(abs(exact) or 1)) + 1 - digits)
        nearest = float(f"{exact:.{digits}g}")
        for rounded in nearest, float(f"{nearest + direction * step:.{digits}g}"):
            if direction * exact <= direction * rounded < direction * coarser:
                return f"{rounded:.{digits}g}"
    return f"{exact:.4g}" if curve.tied[cut] else repr(exact)


def headline(curve: Sweep) -> str:
    cuts = (
        f"{counted(len(curve.k), 'cut')} of a tree"
        if curve._is_tree
        else counted(len(curve.k), "threshold")
    )
    if isinstance(curve._truth, JudgedPairs):
        return f"{cuts}, scored on {counted(curve.n, 'judged pair')}"
    classes = curve._truth.selection.summary.classes.count
    return (
        f"{subject(curve.origin)}{cuts}, scored on {counted(curve.n, 'item')} in "
        f"{counted(classes, 'class' if curve._has_purity else 'sampled class')}"
    )


@presenting.summary.register(Sweep)
def summary(curve: Sweep) -> str:
    sentences = [_answer(curve)]
    if not curve._is_about_k or curve.at_least:
        sentences.append(_precision_and_recall(curve))
    if isinstance(curve._truth, JudgedPairs):
        sentences.append(ONLY_JUDGED)
    sentences.append(
        "This cut was chosen on these labels, so expect slightly lower scores on new data."
    )
    if curve.dendrogram_purity is not None:
        sentences.append(
            f"Dendrogram purity, which scores the whole tree, is {number(curve.dendrogram_purity)}."
        )
    return " ".join(sentences)


def _answer(curve: Sweep) -> str:
    where = f"k = {curve.best_k:,}"
    if not curve._is_tree:
        where = (
            f"the threshold {threshold(curve, curve.best)}, which gives "
            f"{counted(curve.best_k, 'cluster')}"
        )
    elif curve.best_threshold is not None:
        where += f" (height {threshold(curve, curve.best)})"
    what = MEASURES[curve.by].title
    if curve.at_least:
        bounds = " and ".join(
            f"{MEASURES[name].in_prose} of at least {x:g}" for name, x in curve.at_least.items()
        )
        what = f"Among the cuts with {bounds}, {MEASURES[curve.by].in_prose}"
    if isinstance(curve._truth, JudgedPairs):
        what += " of the judged pairs"
    if not curve[curve.by].any():
        return f"{what} is 0 at every cut, so no cut is better than {where}."
    return f"{what} is highest ({number(curve[curve.by][curve.best], 4)}) at {where}."


def _precision_and_recall(curve: Sweep) -> str:
    precision, recall = (
        number(curve[name][curve.best], 4) for name in ("pair_precision", "pair_recall")
    )
    if curve._has_purity:
        return f"At that cut, pair precision is {precision} and pair recall is {recall}."
    kind = (
        "the judged pairs have"
        if isinstance(curve._truth, JudgedPairs)
        else "the whole clustering has an estimated"
    )
    return (
        f"At that cut, {kind} precision {precision} (95% confidence interval "
        f"{limits(curve.interval('pair_precision'))}) and recall {recall} "
        f"({limits(curve.interval('pair_recall'))})."
    )
