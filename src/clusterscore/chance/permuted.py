"""Chance levels that have no formula, from seeded random permutations."""

from collections.abc import Callable, Sequence

import numpy as np

from clusterscore import progress
from clusterscore.table.labels import Floats

ERROR = 0.001  # the standard error at which to stop
FEWEST, MOST = 8, 20_000  # permutations
TRUSTED = 30  # permutations from which their standard error can be believed
BUDGET = 8 * 10**6  # items dealt in all, unless the fewest permutations take more


def until_precise(
    deal: "Callable[[np.random.Generator], dict[str, Floats]]",
    items: int,
    watched: Sequence[str],
    most: int = MOST,
) -> tuple[dict[str, Floats], float]:
    """Scores under many permutations, and the largest standard error of the `watched` means.

    Each call of `deal` permutes the `items` once or more, and gives the scores by name.
    """
    most = min(most, max(FEWEST, BUDGET // items))
    rng = np.random.default_rng(0)
    batches = []
    done = 0
    error = np.inf
    with progress.stage("Shuffling", lambda: done / most):
        while done < most and error > ERROR:
            batches.append(deal(rng))
            done += len(batches[-1][watched[0]])
            if done >= min(most, TRUSTED):
                spreads = (_joined(batches, name).std(ddof=1) for name in watched)
                error = max(spreads) / np.sqrt(done)
    return {name: _joined(batches, name) for name in batches[0]}, float(error)


def _joined(batches: list[dict[str, Floats]], name: str) -> Floats:
    return np.concatenate([batch[name] for batch in batches])
