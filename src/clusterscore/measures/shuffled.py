"""Chance where weights are sizes: the mean over shuffles of the clusters among whole items."""

from dataclasses import dataclass

import numpy as np

from clusterscore.chance import permuted
from clusterscore.measures import majority
from clusterscore.table.labels import Floats
from clusterscore.table.stack import of_sized_items
from clusterscore.table.summary import Summary, once

BATCH = 1 << 17  # items dealt at a time


@dataclass(frozen=True)
class Shuffles:
    means: dict[str, float]  # by measure
    count: int
    error: float  # the largest standard error among the main means


@once
def of(table: Summary) -> Shuffles:
    from clusterscore.measures.catalogue import MEASURES  # its chance levels come from here

    scored = table.details.whole()
    assert scored.items
    classes = scored.classes.of_cell[scored.items.cell]
    clusters = scored.clusters.of_cell[scored.items.cell]
    sizes = scored.items.size
    measures = [x for x in MEASURES.values() if x.chance_from and x.stacks]
    at_a_time = min(max(BATCH // len(sizes), 1), 500)

    def deal(rng: "np.random.Generator") -> dict[str, Floats]:
        dealt = rng.permuted(np.tile(clusters, (at_a_time, 1)), axis=1)
        stack = of_sized_items(classes, dealt, sizes).summarise()
        scores = {x.name: x.function(x.family.observed(stack)) for x in measures}
        return scores | {"misplaced": majority.misplaced(stack)}

    watched = ["purity", "inverse_purity", "nmi"]
    scores, error = permuted.until_precise(deal, len(sizes), watched)
    means = {name: float(values.mean()) for name, values in scores.items()}
    return Shuffles(means, len(scores["purity"]), error)
