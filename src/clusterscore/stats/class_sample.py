"""Estimates from a truth that is a sample of whole classes, after Binette et al.

Each measure is a ratio of two sums over the classes, of terms y and x.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from clusterscore.measures import bcubed
from clusterscore.measures.bcubed import Means
from clusterscore.measures.ratio import ratio
from clusterscore.rules.sampling import Labelling
from clusterscore.stats import binomial
from clusterscore.stats.interval import Interval
from clusterscore.table.labels import Array, Floats, Ints
from clusterscore.table.scored import Scored
from clusterscore.table.summary import Value

RATIOS = ("pair_precision", "pair_recall", "pair_f1", "bcubed_precision", "bcubed_recall")
NAMES = (*RATIOS, "bcubed_f1")

COVERS = "It allows for the choice of the classes that were labelled, but not for wrong labels."
FEWEST_FOR_A_RATE = 30  # sampled classes, to tell from them how many rows were drawn
HEAVY = 0.01  # of all pairs: a cluster this large can move a score by itself


@dataclass(frozen=True)
class Estimate:
    value: Value
    influence: Floats  # each class's residual over the mean x; along the last axis
    shares: Floats  # each class's share of the sum of x

    @property
    def se(self) -> float | None:
        return standard_error(self.influence)


def standard_error(influence: Floats) -> float | None:
    m = len(influence)
    return float(np.sqrt((influence**2).sum() / (m * (m - 1)))) if m > 1 else None


def interval(
    name: str, found: Mapping[str, Estimate], labelling: Labelling | None, level: float
) -> Interval:
    """Binomial limits, widened for the large clusters that the sample did not reach."""
    if name == "bcubed_f1":
        sides = [
            interval(x, found, labelling, level) for x in ("bcubed_precision", "bcubed_recall")
        ]
        means = Means(
            np.array([sides[0].low, sides[0].high]), np.array([sides[1].low, sides[1].high])
        )
        low, high = bcubed.f1(means).tolist()
        return Interval(low, high, level, COVERS)
    estimate = found[name]
    share = float(estimate.value)
    if estimate.se is None or not (worst := float((estimate.shares**2).sum())):
        return Interval(0.0, 1.0, level, COVERS)
    n = binomial.effective_trials(share, estimate.se**2, worst)
    unseen = 0.0
    if labelling:
        unseen = _unseen(labelling, len(estimate.shares), of_pairs=name.startswith("pair"))
    low = (1 - unseen) * binomial.low(share, n, level)
    high = (1 - unseen) * binomial.high(share, n, level) + unseen
    return Interval(low, high, level, COVERS)


def _unseen(labelling: Labelling, sampled_classes: int, of_pairs: bool) -> float:
    """The share of the pairs, or of the rows, in unlabelled clusters that the sample cannot stand
    for: those that are larger than any labelled one, or that outweigh a sampled class.
    """
    sizes = labelling.sizes
    amounts = sizes * (sizes - 1.0) if of_pairs else sizes
    shares = ratio(amounts, labelling.times @ amounts, 0.0)
    is_reached = labelling.labelled > 0
    is_larger = sizes > sizes[is_reached].max(initial=0)
    is_heavy = ~is_reached & (shares > max(HEAVY, 1 / sampled_classes))
    return float(labelling.times @ (shares * (is_larger | is_heavy)))


def _chances_by_size(b: Floats, rows: int) -> Floats:
    """Each class's chance, up to a factor, of being found when some of the `rows` are drawn.

    A class that is drawn twice is labelled once, so its chance is 1 - exp(-rate b), and not in
    proportion to b. The rate is the one at which the weighted sample adds up to all the rows.
    """
    if len(b) < FEWEST_FOR_A_RATE:
        return b
    low = len(b) / rows
    high = 40.0  # at which every chance is 1
    for _ in range(40):
        rate = np.sqrt(low * high)
        chances: Floats = -np.expm1(-rate * b)
        if (b / chances).sum() > rows:
            low = rate
        else:
            high = rate
    return chances


def of_table(table: Scored, drawn_from: int | None) -> dict[str, Estimate]:
    order = np.argsort(table.classes.of_cell, kind="stable")
    items = table.amounts * table.cell_copies
    n = table.amounts[order]
    a = table.margins[0][order]
    return estimates(table.classes.of_cell[order], items[order], n, a, drawn_from)


def estimates(
    classes: Ints, items: Ints, n: Array, a: Array, drawn_from: int | None
) -> dict[str, Estimate]:
    """From lots of alike `items`, ordered by class, that are in cells of n and clusters of a.

    `a` includes unlabelled rows. `n` and `a` may have a row for each of several clusterings.
    If the classes were found by drawing rows, `drawn_from` is the number of all rows.
    """
    starts = np.flatnonzero(np.diff(classes, prepend=-1))
    b = np.add.reduceat(items, starts).astype(float)
    weight = 1 / _chances_by_size(b, drawn_from) if drawn_from else np.ones(len(b))

    def by_class(per_item: Array) -> Floats:
        totals: Floats = np.add.reduceat(per_item * items.astype(float), starts, axis=-1) * weight
        return totals

    in_both = by_class((n - 1) / 2)
    in_cluster = by_class((a - 1) / 2)
    in_class = b * (b - 1) / 2 * weight
    precision = _ratio(by_class(n / a), b * weight)
    recall = _ratio(by_class(n) / b, b * weight)
    return {
        "pair_precision": _ratio(in_both, in_cluster),
        "pair_recall": _ratio(in_both, in_class),
        "pair_f1": _ratio(in_both, (in_cluster + in_class) / 2),
        "bcubed_precision": precision,
        "bcubed_recall": recall,
        "bcubed_f1": _harmonic_mean(precision, recall),
    }


def _ratio(y: Floats, x: Floats) -> Estimate:
    """The ratio of means, less its first-order bias."""
    x = np.broadcast_to(x, y.shape)
    m = y.shape[-1]
    mean_x = x.mean(axis=-1, keepdims=True)
    r = ratio(y.mean(axis=-1, keepdims=True), mean_x, 1.0)
    scale = np.where(mean_x > 0, mean_x, 1)
    influence = (y - r * x) / scale
    bias = (x / scale * influence).sum(axis=-1) / max(m * (m - 1), 1)
    return Estimate(np.clip(r[..., 0] + bias, 0, 1), influence, x / (scale * m))


def _harmonic_mean(precision: Estimate, recall: Estimate) -> Estimate:
    p = precision.value[..., None]
    r = recall.value[..., None]
    influence = 2 * (r**2 * precision.influence + p**2 * recall.influence) / (p + r) ** 2
    return Estimate((2 * p * r / (p + r))[..., 0], influence, precision.shares)
