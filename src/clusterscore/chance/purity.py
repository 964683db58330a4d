"""Expected purity, without sampling. docs/reference/methods.md has the method and its bounds.

A random cluster of size a holds hypergeometric class counts. Independent counts
X_j ~ Binomial(b_j, p), given that they sum to a, have that same law for any p. So

    F(m) = P(no class count exceeds m) = P(every X_j <= m and sum = a) / P(sum = a),

and each probability is a Fourier coefficient of a product over the classes.
"""

import math
from collections.abc import Sequence

import numpy as np

from clusterscore.chance.numerics import condense, stirling_rest, surprise
from clusterscore.table.labels import Array, Floats, Ints
from clusterscore.table.summary import Profile

ANGLES = 14  # at a time: the first lot covers the characteristic function's central peak


def expected_misplaced(clusters: Profile, classes: Profile) -> float:
    """The mean share of items outside their cluster's majority: 1 - expected purity."""
    return expected_misplaced_of_each([clusters], classes)[0]


def expected_misplaced_of_each(clusterings: Sequence[Profile], classes: Profile) -> list[float]:
    """The same for several clusterings of the same classes, in little more time than for one."""
    n = int(classes[0] @ classes[1])
    minority = (n - int(classes[0][-1])) / n
    # Relative to the minority, so that adjusted purity keeps its digits under a dominant class.
    tolerance = (1e-11 if n <= 10_000 else 1e-7) * minority
    b, times = (np.asarray(x, float) for x in classes)
    stand_ins = [_stand_ins(*clusters, n) for clusters in clusterings]
    a = np.unique(np.concatenate([sizes for sizes, _ in stand_ins]))
    if not minority or not len(a):
        return [0.0] * len(clusterings)
    share = np.full(len(a), minority)  # right wherever the largest class is sure to lead
    # One p serves all the sizes within three standard deviations of its own.
    batch = 2 * math.sqrt(n) * np.arcsin(np.sqrt(a / n)) // 6
    for sizes in np.split(np.arange(len(a)), np.flatnonzero(np.diff(batch)) + 1):
        if (misplaced := _misplaced(a[sizes], b, times, n, tolerance)) is not None:
            share[sizes] = np.clip(misplaced / a[sizes], 0, minority)
    return [float(items @ share[np.searchsorted(a, sizes)]) / n for sizes, items in stand_ins]


def _stand_ins(sizes: Ints, counts: Ints, n: int) -> tuple[Floats, Floats]:
    """The cluster sizes to compute for, and the items that each stands for."""
    a, copies = sizes[sizes > 1].astype(float), counts[sizes > 1].astype(float)  # one item is pure
    if len(a) and a[-1] > 2**14:
        smooth = (a > 2**14) & (a < n / 8)
        a, copies = condense(a, copies, np.where(smooth, np.log(a) // 0.5, np.nan), nodes=3)
    return a.round(), a * copies


def _misplaced(a: Floats, b: Floats, times: Floats, n: int, tolerance: float) -> Floats | None:
    """E[a - the largest class count] for nearby sizes a; None if the largest class decides it."""
    centre = (a[0] + a[-1]) / 2
    p = centre / n
    q = (n - centre) / n
    allowed = tolerance * a[0]  # in items
    negligible = tolerance / 1000  # a probability, with room for the conditioning

    # The largest count lies in [low, high], and only the classes that can pass `low` contend.
    reach = _reach(b * p * q, math.log(times.sum() / negligible))
    low = max(0, math.floor(b[-1] * p - reach[-1]))
    high = min(b[-1], b[-1] * p + reach[-1])
    contends = np.minimum(b, b * p + reach) > low
    if not q or times[contends].sum() == 1 or reach[-1] < allowed:
        return None
    pooled = b[~contends] @ times[~contends]
    b = b[contends]
    times = times[contends]
    spread = math.sqrt(b[-1] * p * q)
    is_wide = spread * allowed > 1
    if times.sum() == 2 and not is_wide and pooled * p * q < 10:
        return _misplaced_between_two(a, b[0], b[-1], pooled, p, q, reach[-1])
    if n > 10_000 and len(b) > 24:
        # A class's tail changes by a factor of at most exp(reach / q) for each e-fold of its size.
        panel = np.cumsum(np.diff(np.log(b), prepend=math.log(b[0])) * reach[contends]) / q // 12
        b, times = condense(b, times, panel, nodes=6)

    # Everything is smooth in m on the scale of the counts' spread, so a wide one is strided.
    step = max(1, int(spread / 8)) if is_wide else 1
    m = np.arange(low, high + step + 1, step, dtype=float)
    mass = _binomial(m, b[:, None], p, q)
    tails = _above(mass, step)
    log_cdf = times @ np.log1p(-tails.clip(0, 1 - 1e-16))
    first = max(0, int(np.argmax(log_cdf > math.log(negligible))) - 4)
    last = len(m) - int(np.argmax(log_cdf[::-1] < -negligible)) + 4
    contends = times * np.abs(tails[:, first]) > negligible / len(b)
    pooled += b[~contends] @ times[~contends]
    m = m[first:last]
    mass = mass[contends, first:last]
    b = b[contends]
    times = times[contends]

    points = int(11 * math.sqrt(n * p * q) + 25) | 1
    largest = np.zeros(len(a))
    probability = np.zeros(len(a))
    for start in range(0, points // 2 + 1, ANGLES):
        theta = 2 * np.pi / points * np.arange(start, min(start + ANGLES, points // 2 + 1))
        unit = _log_characteristic(theta, p, q)
        # Each class's characteristic function, cut off at m: axes are angle, class and m.
        turn = np.exp(1j * np.outer(theta, m - m[0]))[:, None, :]
        origin = np.exp(1j * np.outer(theta, m[0] - b * p))[:, :, None]
        cut = np.exp(np.outer(unit, b))[:, :, None] - origin * _above(mass * turn, step)
        below = _product(cut, times) * np.exp(pooled * unit)[:, None]
        whole = np.exp(n * unit)
        # E[max] is the sum of 1 - F(m) over all m, and F is 0 before the window.
        beyond = step * (whole[:, None] - below).sum(axis=1) - (step - 1) / 2 * whole
        phase = np.exp(-1j * np.outer(a - centre, theta)) * np.where(theta > 0, 2, 1)
        largest += (phase * beyond).real.sum(axis=1)
        probability += (phase * whole).real.sum(axis=1)
        # Past the central peak lies only the ripple of ties between a few equal classes.
        if step > 1 or np.abs(below[-1]).sum() * theta[-1] ** 2 < 4 * allowed:
            break
    misplaced: Floats = a - m[0] - largest / probability
    return misplaced


def _misplaced_between_two(
    a: Floats, first: float, second: float, pooled: float, p: float, q: float, reach: float
) -> Floats:
    """Two close classes tie so often that every angle would count. A plain sum is quicker."""

    def window(size: float, reach: float) -> tuple[Floats, Floats]:
        x = np.arange(max(0, (size * p - reach) // 1), min(size, (size * p + reach) // 1) + 1)
        return x, _binomial(x, np.array([size]), p, q)

    x, x_mass = window(first, reach)
    y, y_mass = window(second, reach)
    rest = np.zeros(1)
    rest_mass = np.ones(1)
    if pooled:
        rest, rest_mass = window(pooled, _reach(np.array([pooled * p * q]), 40)[0])
    wanted = np.unique(a[:, None] - rest)  # of the two counts together
    y_of = (wanted[:, None] - x - y[0]).astype(np.int64)
    joint = x_mass * np.where((y_of >= 0) & (y_of < len(y)), y_mass.take(y_of, mode="clip"), 0)
    place = np.searchsorted(wanted, a[:, None] - rest)
    largest = (joint * np.maximum(x, wanted[:, None] - x)).sum(axis=1)[place] @ rest_mass
    misplaced: Floats = a - largest / (joint.sum(axis=1)[place] @ rest_mass)
    return misplaced


def _reach(variance: Floats, log_odds: float) -> Floats:
    """How far a count can stray from its mean, except at these odds against (Bennett's bound)."""
    variance = variance + 1e-12
    reach = log_odds / 3 + np.sqrt(log_odds**2 / 9 + 2 * log_odds * variance)  # Bernstein's
    for _ in range(2):  # Newton's steps stay on the safe side
        reach = (reach + log_odds) / np.log1p(reach / variance) - variance
    return np.asarray(reach + 1)


def _binomial(x: Floats, trials: Floats, p: float, q: float) -> Floats:
    rest = trials - x
    log_mass = stirling_rest(trials) - surprise(x, trials * p) - surprise(rest.clip(0), trials * q)
    return np.exp(np.where(rest >= 0, log_mass, -np.inf))


def _above(terms: Array, step: int) -> Array:
    """The sum over all whole numbers above each point, from terms `step` apart."""
    total: Array = terms[..., ::-1].cumsum(axis=-1)[..., ::-1] - terms
    if step == 1:
        return total
    slope = np.gradient(terms, axis=-1)  # Euler-Maclaurin, by central differences
    bend = np.diff(slope, 2, prepend=0, append=0)
    correction = (step - 1 / step) / 12 * (slope - bend / 6) - (step - 1 / step**3) / 720 * bend
    return np.asarray(step * total + (step - 1) / 2 * terms + correction)


def _log_characteristic(theta: Array, p: float, q: float) -> Array:
    """ln E exp(i theta (X - p)) for one trial, accurate enough to be multiplied by 2^53."""
    modulus = np.log1p(-4 * p * q * np.sin(theta / 2) ** 2) / 2
    angle = np.arctan2(p * np.sin(theta), q + p * np.cos(theta)) - p * theta
    return np.asarray(modulus + 1j * angle)


def _product(factors: Array, powers: Floats) -> Array:
    """The product along axis 1, each factor to its power. Logarithms are dear, so few take one."""
    single = powers == 1
    rest = factors[:, ~single]
    powers = powers[~single, None]
    modulus = (powers * np.log(np.abs(rest) + 1e-300)).sum(axis=1)
    angle = (powers * np.angle(rest)).sum(axis=1)
    return np.asarray(factors[:, single].prod(axis=1) * np.exp(modulus + 1j * angle))
