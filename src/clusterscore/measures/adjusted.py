"""Scores rescaled so that chance is 0 and a perfect match is 1."""

import numpy as np

from clusterscore.measures import information, majority, shuffled
from clusterscore.measures.information import Entropies
from clusterscore.measures.ratio import ratio
from clusterscore.table.summary import Summary, Value


def purity(table: Summary) -> float:
    """(purity - chance) / (1 - chance), from the shares misplaced, which may both be tiny."""
    if table.trivial:
        return 0.0
    if table.items:
        by_chance = shuffled.of(table).means["misplaced"]
    else:
        by_chance = majority.misplaced_by_chance(table)
    return float(1 - ratio(majority.misplaced(table), by_chance, 1.0))


def entropies(table: Summary) -> tuple[Entropies, Entropies]:
    """As observed, and as expected by chance."""
    if table.trivial or not table.items:
        expected = information.expected(table)
        return information.observed(table), expected
    h = information.observed(table)
    # With sizes a shuffle changes the clusters' entropy too, so it is NMI that is averaged.
    chance = shuffled.of(table).means["nmi"]
    return h, _sharing(h, chance * (h.classes + h.clusters) / 2)


def entropies_without_one(table: Summary) -> tuple[Entropies, Entropies]:
    """For each cell, with one of its items taken out and the chance level held fixed."""
    h = information.without_one(table)
    return h, _sharing(h, information.mi(information.expected(table)))


def _sharing(h: Entropies, mi: Value) -> Entropies:
    return Entropies(h.classes, h.clusters, h.classes - mi, h.clusters - mi)


def ami(both: tuple[Entropies, Entropies], mean: str = "arithmetic") -> Value:
    """(I - EI) / (mean H - EI), in conditional entropies, where nothing large cancels.

    For the arithmetic mean this is 1 - VI / E[VI].
    """
    h, e = both
    gain = np.where(e.mixing < e.splitting, e.mixing - h.mixing, e.splitting - h.splitting)
    if mean == "geometric":  # it falls short of the arithmetic mean by half this square
        gap = ratio(e.mixing - e.splitting, h.classes**0.5 + h.clusters**0.5, 0.0)
        room = (information.vi(e) - gap**2) / 2 if h.classes * h.clusters else 0
        return ratio(gain, room, 0.0)
    return ratio(gain, information.MEANS[mean](e.mixing, e.splitting), 0.0)
