"""Measures built on entropy, in nats."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from clusterscore.chance.information import expected_conditional_entropies
from clusterscore.measures.ratio import Value, ratio
from clusterscore.table.counted import Groups, Table, once
from clusterscore.table.labels import Floats, Ints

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


def log_ratio(whole: Ints | int, part: Ints) -> Floats:
    """ln(whole / part), which keeps its digits when the part is nearly the whole."""
    return np.log1p((whole - part) / part)


@once
def observed(table: Table) -> Entropies:
    def entropy(groups: Groups) -> float:
        sizes, counts = groups.profile
        return float((sizes * counts * log_ratio(table.n, sizes)).sum()) / table.n

    mixing, splitting = (table.mean(log_ratio(sizes, table.counts)) for sizes in table.margins)
    return Entropies(entropy(table.classes), entropy(table.clusters), mixing, splitting)


@once
def expected(table: Table) -> Entropies:
    h = observed(table)
    if table.trivial:
        return h
    mixing, splitting = expected_conditional_entropies(
        table.clusters.profile, table.classes.profile
    )
    return Entropies(h.classes, h.clusters, mixing, splitting)


def growth(x: Ints | int) -> Floats:
    """x ln x - (x - 1) ln(x - 1)."""
    rest: Floats = np.log(x) + (x - 1) * np.log1p(1 / np.maximum(x - 1, 1))
    return rest


def without_one(table: Table) -> Entropies:
    """For each cell, the entropies when one of its items is taken out."""
    h, n = observed(table), table.n
    cell, (cluster, klass), everything = growth(table.counts), map(growth, table.margins), growth(n)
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
    x, y = homogeneity(h), completeness(h)
    return ratio((1 + beta) * x * y, beta * x + y, 0.0)


def vi(h: Entropies) -> Value:
    return h.mixing + h.splitting


def observed_and_expected(table: Table) -> tuple[Entropies, Entropies]:
    return observed(table), expected(table)


def without_one_at_fixed_chance(table: Table) -> tuple[Entropies, Entropies]:
    h, chance = without_one(table), mi(expected(table))
    return h, Entropies(h.classes, h.clusters, h.classes - chance, h.clusters - chance)


def ami(both: tuple[Entropies, Entropies], mean: str = "arithmetic") -> Value:
    """(I - EI) / (mean H - EI), in conditional entropies, where nothing large cancels.

    For the arithmetic mean this is 1 - VI / E[VI].
    """
    h, e = both
    gain = np.where(e.mixing < e.splitting, e.mixing - h.mixing, e.splitting - h.splitting)
    if mean == "geometric":  # it falls short of the arithmetic mean by half this square
        gap = ratio(e.mixing - e.splitting, h.classes**0.5 + h.clusters**0.5, 0.0)
        return ratio(gain, (vi(e) - gap**2) / 2 if h.classes * h.clusters else 0, 0.0)
    return ratio(gain, MEANS[mean](e.mixing, e.splitting), 0.0)
