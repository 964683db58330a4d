"""Precision and recall among pairs that were judged to match or not."""

import numpy as np

from clusterscore.measures.pairs import Pairs
from clusterscore.stats import binomial
from clusterscore.stats.interval import Interval
from clusterscore.table.labels import Array, Floats, Mask

NAMES = ("pair_precision", "pair_recall", "pair_f1")
COVERS = "It holds for pairs that are chosen as the judged ones were, and not for all pairs."


def counted_pairs(is_match: Mask, together: Mask) -> Pairs:
    return Pairs(
        int((is_match & together).sum()), int(together.sum()), int(is_match.sum()), len(is_match)
    )


def interval(name: str, x: Pairs, level: float) -> Interval:
    """F1 is 2J / (1 + J), where J is the true positives' share of all but the true negatives."""
    trials = {
        "pair_precision": x.in_cluster,
        "pair_recall": x.in_class,
        "pair_f1": x.in_cluster + x.in_class - x.in_both,
    }[name]
    if not trials:
        return Interval(0.0, 1.0, level, COVERS)
    low = binomial.low(x.in_both / trials, trials, level)
    high = binomial.high(x.in_both / trials, trials, level)
    if name == "pair_f1":
        return Interval(2 * low / (1 + low), 2 * high / (1 + high), level, COVERS)
    return Interval(low, high, level, COVERS)


def influence(name: str, is_match: Mask, together: Mask) -> Floats:
    """How much each pair moves a score, which is a ratio of two sums over the pairs."""
    y = is_match & together
    terms: dict[str, Array] = {
        "pair_precision": together,
        "pair_recall": is_match,
        "pair_f1": 0.5 * together + 0.5 * is_match,
    }
    x = terms[name]
    if not x.any():
        return np.zeros(len(x))
    return np.asarray((y - y.sum() / x.sum() * x) / x.mean(), float)
