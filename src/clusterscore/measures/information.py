"""Measures built on entropy, in nats."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from clusterscore.chance.information import expected_conditional_entropies
from clusterscore.measures.ratio import ratio
from clusterscore.table.labels import Array, Floats, Ints
from clusterscore.table.summary import Histogram, Summary, Value, once
from clusterscore.table.threads import BLOCK, side_by_side

MEANS: dict[str, Callable[[Value, Value], Value]] = {
    "arithmetic": lambda x, y: (x + y) / 2,
    "geometric": lambda x, y: (x * y) ** 0.5,
    "min": np.minimum,
    "max": np.maximum,
}


@dataclass(frozen=True, slots=True)
class Entropies:
    classes: Value
    clusters: Value
    mixing: Value  # H(class | cluster)
    splitting: Value  # H(cluster | class)


def log_ratio(whole: Value, part: Array) -> Floats:
    """ln(whole / part), which keeps its digits when the part is nearly the whole."""
    logs: Floats = np.log1p((whole - part) / part)
    return logs


@once
def observed(table: Summary) -> Entropies:
    def entropy(groups: Histogram) -> Value:
        if groups.table is None:  # one term for each distinct size
            groups = Histogram(*groups.profile)
        n = groups.weight
        sizes = groups.sizes
        return groups.total(sizes * log_ratio(groups.spread(n), sizes)) / n

    mixing, splitting = (
        table.mean(log_ratio(sizes, table.cells.sizes)) for sizes in table.details.margins
    )
    return Entropies(entropy(table.classes), entropy(table.clusters), mixing, splitting)


def expected(table: Summary) -> Entropies:
    if table.trivial:
        return observed(table)
    is_large = len(table.cells.sizes) > BLOCK // 2 and _by_chance not in table.memo
    steps: list[Callable[[Summary], Value]] = [observed, _by_chance]
    h, (mixing, splitting) = side_by_side(lambda find: find(table), steps, is_large)
    return Entropies(h.classes, h.clusters, mixing, splitting)


@once
def _by_chance(table: Summary) -> Value:
    return expected_conditional_entropies(table.clusters.profile, table.classes.profile)


def growth(x: Ints | int) -> Floats:
    """x ln x - (x - 1) ln(x - 1)."""
    rest: Floats = np.log(x) + (x - 1) * np.log1p(1 / np.maximum(x - 1, 1))
    return rest


def without_one(table: Summary) -> Entropies:
    """For each cell, the entropies when one of its items is taken out."""
    h = observed(table)
    n = table.n
    cell = growth(table.cells.sizes)
    cluster, klass = map(growth, table.details.margins)
    everything = growth(n)
    return Entropies(
        (n * h.classes - everything + klass) / (n - 1),
        (n * h.clusters - everything + cluster) / (n - 1),
        (n * h.mixing - cluster + cell) / (n - 1),
        (n * h.splitting - klass + cell) / (n - 1),
    )


def mi(h: Entropies) -> Value:
    """Either difference gives it; the one between smaller numbers loses fewer digits."""
    return np.where(h.classes < h.clusters, h.classes - h.mixing, h.clusters - h.splitting).clip(0)


def homogeneity(h: Entropies) -> Value:
    return np.maximum(1 - ratio(h.mixing, h.classes, 0.0), 0)


def completeness(h: Entropies) -> Value:
    return np.maximum(1 - ratio(h.splitting, h.clusters, 0.0), 0)


def nmi(h: Entropies, mean: str = "arithmetic") -> Value:
    return ratio(mi(h), MEANS[mean](h.classes, h.clusters), 0.0)


def v_measure(h: Entropies, beta: float = 1.0) -> Value:
    x = homogeneity(h)
    y = completeness(h)
    return ratio((1 + beta) * x * y, beta * x + y, 0.0)


def vi(h: Entropies) -> Value:
    return h.mixing + h.splitting
