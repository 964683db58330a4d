from math import log

import numpy as np
import oracles
import pytest

from clusterscore.measures.catalogue import MEASURES


def skewed(n, groups, seed):
    rng, shares = np.random.default_rng(seed), np.arange(1, groups + 1) ** -0.7
    shares /= shares.sum()
    cells = 0.7 * np.diag(shares) + 0.3 * np.outer(shares, shares)
    return rng.multinomial(n, cells.ravel()).reshape(cells.shape)


def near_singletons(n):
    counts = np.eye(n, dtype=int)
    counts[0, 1], counts[5, 4], counts[7, 7] = 1, 1, 2
    return counts


TABLES = {
    "small": [[4, 2], [1, 3]],
    "strided": [[3000, 900], [1100, 5000]],
    "giant cell": [[10**9, 1], [1, 1]],
    "giant cluster": [[10**12, 70, 0], [90, 3, 1], [5, 0, 2]],
    "stand-in sizes": skewed(9000, 60, 0),
    "near singletons": near_singletons(1000),
}


@pytest.mark.parametrize("counts", TABLES.values(), ids=TABLES)
def test_ami_equals_sixty_digit_arithmetic(counts):
    table = oracles.from_counts(counts)._selection.summary
    for mean, value in oracles.ami(counts).items():
        assert abs(MEASURES["ami"].score(table, mean=mean) - value) < 1e-12, mean


@pytest.mark.parametrize("cell", [10**7, 10**11, 2**49])
def test_expected_mi_reaches_its_chi_squared_limit(cell):
    report = oracles.from_counts(np.diag([cell] * 4) + np.eye(4, k=1, dtype=int))
    assert abs(report.chance("mi") - 9 / (2 * report.n)) < 1e-13
    assert report.mi == pytest.approx(log(4), abs=1e-5)
