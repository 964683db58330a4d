"""Clopper-Pearson limits for a share of n trials, where the successes need not be whole.

They are quantiles of a beta distribution. SciPy has them, but takes longer to import than the
default report takes to run.
"""

import math

import numpy as np

POINTS = 4001


def low(share: float, n: float, level: float) -> float:
    if share * n < 1e-3:  # the limit is below 1e-300
        return 0.0
    return _beta_quantile((1 - level) / 2, share * n, (1 - min(share, 1)) * n + 1)


def high(share: float, n: float, level: float) -> float:
    return 1 - low(1 - share, n, level)


def effective_trials(share: float, variance: float, worst: float) -> float:
    """How many equal trials would know a share as well as a weighted sample does.

    `worst` is the sum of the squared weights. It bounds the variance, which keeps a sample that
    shows no error from looking certain.
    """
    return max(1 / worst, share * (1 - share) / (variance + 2 * worst**2))


def _beta_quantile(probability: float, a: float, b: float) -> float:
    """By integrating the density of the log odds, on a grid that is finest at their mode."""
    if a > b:
        return 1 - _beta_quantile(1 - probability, b, a)
    scale = min(math.sqrt(1 / a + 1 / b), 1)
    reach = math.asinh(40 / min(a, 1))
    steps = np.linspace(-reach, reach, POINTS)
    shifts = np.minimum(scale * np.sinh(steps), 200)
    log_density = a * shifts - (a + b) * np.log1p(a / (a + b) * np.expm1(shifts))
    mass = np.exp(log_density) * np.cosh(steps)
    below = mass.cumsum() - mass / 2
    odds = a / b * math.exp(scale * math.sinh(np.interp(probability * mass.sum(), below, steps)))
    return odds / (1 + odds)
