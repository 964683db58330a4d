"""How well a method's runs agree with each other."""

from itertools import combinations

import numpy as np

from clusterscore import progress
from clusterscore.inputs.per import datasets_of, has_any_label, marked_rows
from clusterscore.inputs.rows import Rows
from clusterscore.measures import pairs
from clusterscore.measures.ratio import ratio
from clusterscore.rules.rows import Rules
from clusterscore.table.groups import tidied
from clusterscore.table.labels import Coded, Floats, Mask
from clusterscore.table.tally import tally


def mean_ari(rows: Rows, rules: Rules) -> Floats:
    """On each dataset, the mean ARI between two of the runs, with noise as `unassigned` says."""
    rows = rows[rows.has_weight]
    datasets = datasets_of(rows)
    runs = [_settled(run, rules, datasets) for run in rows.preds]
    has_run = [has_any_label(run, datasets) for run in rows.preds]

    def together(kept: Mask, *columns: Coded) -> Floats:
        """Each dataset's pairs of kept rows that agree in all the columns."""
        weights = rows.times
        if not kept.all():
            weights = kept * (1 if weights is None else weights)
        dataset, *_, n = tally(datasets, *columns, weights=weights)
        return np.asarray(np.bincount(dataset, n * (n - 1.0) / 2, len(datasets.labels)), float)

    own = [together(has_cluster, run) for run, has_cluster in runs]
    total = np.bincount(datasets.codes, rows.times).astype(float)
    total *= (total - 1) / 2
    sums = np.zeros(len(total))
    counts = np.zeros(len(total))
    for i, j in progress.track([*combinations(range(len(runs)), 2)], "Comparing runs"):
        first, in_first = runs[i]
        second, in_second = runs[j]
        both = in_first & in_second
        found = pairs.Pairs(together(both, first, second), own[i], own[j], total)
        if rules.unassigned == "drop":
            found = pairs.Pairs(
                found.in_both,
                together(both, first),
                together(both, second),
                together(both, datasets),
            )
        sums += pairs.ari(found) * (has_run[i] & has_run[j])
        counts += has_run[i] & has_run[j]
    return np.asarray(ratio(sums, counts, np.nan), float)


def _settled(run: Coded, rules: Rules, datasets: Coded) -> tuple[Coded, Mask]:
    """A run's clusters, and which rows can pair with others in them."""
    run = tidied(run)
    every = np.ones(len(run), bool)
    if rules.unassigned is None:
        return run, every
    unassigned = marked_rows(rules, rules.no_cluster, run, datasets)
    if rules.unassigned == "cluster":
        extra = len(run.labels)
        return Coded(np.where(unassigned, extra, run.codes), np.arange(extra + 1)), every
    return run, ~unassigned
