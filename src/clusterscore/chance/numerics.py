"""Two tools that keep the expectations exact and quick. See docs/reference/methods.md."""

import math

import numpy as np

from clusterscore.table.labels import Array, Floats


def stirling_rest(x: Floats) -> Floats:
    """ln x! - (x ln x - x): the small part, which log-gamma would round away."""
    big = np.maximum(x, 24)
    r = 1 / big
    r2 = r * r
    rest: Floats = np.log(2 * np.pi * big) / 2 + r * (
        1 / 12 - r2 * (1 / 360 - r2 * (1 / 1260 - r2 / 1680))
    )
    small = x < 24
    rest[small] = _SMALL_RESTS[x[small].astype(int)]
    if (between := small & (x != np.floor(x))).any():  # a stand-in size need not be whole
        rest[between] = list(map(_small_rest, x[between].tolist()))
    return rest


def _small_rest(x: float) -> float:
    return math.lgamma(x + 1) - x * math.log(x or 1) + x


_SMALL_RESTS = np.array([_small_rest(x) for x in range(24)])


def surprise(x: Floats, mean: Floats) -> Floats:
    """-ln of a Poisson probability, less (mean - x), a term that cancels in every use here.

    Binomial and hypergeometric probabilities are ratios of these. This is the saddle-point form
    of Loader (2000), which keeps its digits for counts up to 2^53.
    """
    result: Floats = x * np.log1p(np.maximum((x - mean) / mean, -1 + 2**-53)) + stirling_rest(x)
    return result


def condense(sizes: Floats, counts: Floats, panel: Array, nodes: int) -> tuple[Floats, Floats]:
    """Let a few sizes stand for many, in any sum of a function that is smooth in log size.

    Sizes go upwards. A crowded run of sizes with the same `panel` number is replaced by its own
    Gauss rule, exact for polynomials of degree 2 * nodes - 1. NaN keeps a size as it is.
    """
    edges = np.flatnonzero(np.diff(panel, prepend=np.nan, append=np.nan) != 0)
    crowded = np.flatnonzero(np.diff(edges) > 2 * nodes)
    keep = np.ones(len(sizes), bool)
    parts = []
    for start, stop in zip(edges[crowded], edges[crowded + 1], strict=True):
        keep[start:stop] = False
        x = np.log(sizes[start:stop] / sizes[start])
        items = sizes[start:stop] * counts[start:stop]
        half = x[-1] / 2
        # Golub and Welsch (1969): the nodes are the eigenvalues of x in the orthonormal basis.
        powers = np.vander(x / half - 1, nodes, increasing=True)
        basis = np.linalg.qr(np.sqrt(items)[:, None] * powers)[0]
        roots, vectors = np.linalg.eigh(basis.T @ (x[:, None] * basis))
        stand_ins = sizes[start] * np.exp(roots)
        parts.append((stand_ins, items.sum() * vectors[0] ** 2 / stand_ins))
    sizes, counts = map(np.concatenate, zip((sizes[keep], counts[keep]), *parts, strict=True))
    order = np.argsort(sizes)
    return sizes[order], counts[order]
