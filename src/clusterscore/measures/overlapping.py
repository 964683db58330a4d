"""Measures of overlapping groups, and their catalogue."""

from math import inf

import numpy as np

from clusterscore.chance import permuted
from clusterscore.errors import InputError
from clusterscore.measures import bcubed
from clusterscore.measures.catalogue import WHOLE, Family, Measure
from clusterscore.measures.ratio import ratio
from clusterscore.table.groups import Groups
from clusterscore.table.labels import Floats, Ints
from clusterscore.table.overlaps import Overlaps, Side
from clusterscore.table.shared_groups import SharedGroups
from clusterscore.table.summary import once, stable_sum

USUAL_WORK, MAX_WORK = 2 * 10**9, 10**11  # pairs visited: for default output, and at all


@once
def shared_groups(cover: Overlaps) -> SharedGroups:
    return SharedGroups.of(cover)


def _pairs(cover: Overlaps) -> SharedGroups:
    pairs = shared_groups(cover)
    if pairs.work > MAX_WORK or pairs.codes > 10**8:
        raise InputError(
            f"Omega and B-cubed would have to visit about {pairs.work:.0e} pairs of items, which "
            f"is above the limit of {MAX_WORK:.0e}.",
            "Use onmi or average_f1, or score a sample of the items.",
        )
    return pairs


def omega(cover: Overlaps) -> float:
    """(o - e) / (1 - e), in whole numbers of pairs."""
    pairs = _pairs(cover)
    table = pairs.histogram().round().astype(np.int64).reshape(-1, pairs.base)
    total = int(table.sum())
    agreeing = int(table.trace())
    margins = zip(table.sum(axis=1).tolist(), table.sum(axis=0).tolist(), strict=False)
    expected = sum(t * c for t, c in margins)
    return float(ratio(agreeing * total - expected, total**2 - expected, 1.0))


@once
def means(cover: Overlaps) -> bcubed.Means:
    pairs = _pairs(cover)
    t, c = pairs.t_and_c
    both = np.minimum(t, c)
    right, in_cluster, found, in_class = pairs.sums(
        [both / c.clip(1), c.clip(0, 1), both / t.clip(1), t.clip(0, 1)]
    )

    def mean(shares: Floats, others: Floats) -> float:
        counts = others > 0.5  # an item in no group of this side has no score
        total = stable_sum((pairs.items * shares)[counts] / others[counts])
        return total / float(pairs.items[counts].sum())

    return bcubed.Means(mean(right, in_cluster), mean(found, in_class))


@once
def _information(cover: Overlaps) -> list[tuple[Floats, Floats]]:
    """For the classes and then the clusters: each group's g and its H."""
    n = cover.n
    both = cover.counts
    a, b = cover.margins

    shares = np.arange(n + 1) / n
    h = -shares * np.log(np.where(shares > 0, shares, 1))  # of each number of items
    entropy = h + h[::-1]
    on = h[both] + h[n - a - b + both]
    off = h[a - both] + h[b - both]
    gains = np.where(on > off, entropy[a] + entropy[b] - on - off, 0)
    return [(side.largest(gains), entropy[side.sizes]) for side in (cover.classes, cover.clusters)]


def onmi(cover: Overlaps) -> float:
    gains, entropies = zip(*_information(cover), strict=True)
    return float(ratio(sum(map(stable_sum, gains)) / 2, max(map(stable_sum, entropies)), 0.0))


def onmi_lfk(cover: Overlaps) -> float:
    return sum(stable_sum(ratio(g, h, 0.0)) / len(g) for g, h in _information(cover)) / 2


def average_f1(cover: Overlaps) -> float:
    return (
        sum(stable_sum(x.largest(cover.f1)) / len(x) for x in (cover.classes, cover.clusters)) / 2
    )


def _in_majority(groups: Groups, cover: Overlaps) -> float:
    return int(groups.largest(cover.counts).sum()) / int(groups.sizes.sum())


def purity(cover: Overlaps) -> float:
    return _in_majority(cover.clusters, cover)


def inverse_purity(cover: Overlaps) -> float:
    return _in_majority(cover.classes, cover)


def floor(cover: Overlaps) -> float:
    """The purity of one cluster of every item."""
    return int(cover.truth.sizes.max()) / cover.n


def shuffled_purities(cover: Overlaps) -> dict[str, Floats]:
    """Purity and inverse purity, with memberships permuted among the items."""
    truth = Side(cover.truth.members[_by_groups(cover.truth)], cover.truth.labels)
    order = _by_groups(cover.pred)

    def deal(rng: "np.random.Generator") -> dict[str, Floats]:
        pred = Side(cover.pred.members[rng.permutation(order)], cover.pred.labels)
        dealt = Overlaps(truth, pred, cover.ids)
        return {x.__name__: np.array([x(dealt)]) for x in (purity, inverse_purity)}

    memberships = cover.truth.members.nnz + cover.pred.members.nnz
    return permuted.until_precise(deal, memberships, ["purity", "inverse_purity"], most=2_000)[0]


def _by_groups(side: Side) -> Ints:
    """The items in order of a hash of their groups, so that the order of the rows changes
    nothing.
    """
    keys = np.random.default_rng(0).integers(2**64, size=len(side.labels), dtype=np.uint64)
    order: Ints = np.argsort(side.members.astype(np.uint64) @ keys)
    return order


BCUBED = Family(means)

# fmt: off
OVERLAP_MEASURES = {measure.name: measure for measure in [
    Measure("purity", "Purity", WHOLE, purity,
            "The share of the clusters' members that are in the class that their cluster fits "
            "best.",
            "Σ_i max_j n_ij / Σ_i a_i", "after Zhao and Karypis 2001"),
    Measure("inverse_purity", "Inverse purity", WHOLE, inverse_purity,
            "The share of the classes' members that are in their class's main cluster.",
            "Σ_j max_i n_ij / Σ_j b_j", "after Amigó et al. 2009"),
    Measure("omega", "Omega", WHOLE, omega,
            "Agreement on how many groups each pair shares: 0 by chance, 1 when perfect.",
            "(o - e) / (1 - e)", "Collins and Dent 1988", low=-inf),
    Measure("onmi", "Overlapping NMI", WHOLE, onmi,
            "The information that groups share with their best matches, over that of the richer "
            "side.",
            "(Σ_classes g + Σ_clusters g) / 2 / max(Σ_classes H, Σ_clusters H)",
            "McDaid et al. 2011"),
    Measure("onmi_lfk", "Overlapping NMI (LFK)", WHOLE, onmi_lfk,
            "Overlapping NMI in which small groups weigh as much as large ones.",
            "(mean_classes g / H + mean_clusters g / H) / 2", "Lancichinetti et al. 2009"),
    Measure("average_f1", "Average F1", WHOLE, average_f1,
            "How well each class is matched by some cluster, and each cluster by some class.",
            "(mean_j max_i F_ij + mean_i max_j F_ij) / 2", "Yang and Leskovec 2013"),
    Measure("bcubed_precision", "B-cubed precision", BCUBED, bcubed.precision,
            "For the average item, how far those that share its clusters share its classes.",
            "mean_x mean_(y: c > 0) min(c, t) / c", "Amigó et al. 2009"),
    Measure("bcubed_recall", "B-cubed recall", BCUBED, bcubed.recall,
            "For the average item, how far those that share its classes share its clusters.",
            "mean_x mean_(y: t > 0) min(c, t) / t", "Amigó et al. 2009"),
    Measure("bcubed_f1", "B-cubed F1", BCUBED, bcubed.f1,
            "The harmonic mean of B-cubed precision and recall.",
            "2 precision recall / (precision + recall)", "Amigó et al. 2009"),
]}
# fmt: on
PAIR_MEASURES = ("omega", "bcubed_precision", "bcubed_recall", "bcubed_f1")
