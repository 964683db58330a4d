"""When a ground truth is only a sample, so that its labelled rows cannot stand for the rest."""

from dataclasses import dataclass

import numpy as np

from clusterscore.errors import InputError, counted, option
from clusterscore.table.labels import Ints
from clusterscore.table.summary import Value


@dataclass(frozen=True, eq=False)
class Labelling:
    """How the labelled rows fall among the clusters: `times` clusters have each pair of counts."""

    sizes: Ints
    labelled: Ints
    times: Ints

    @property
    def clusters(self) -> int:
        return int(self.times.sum())

    @property
    def unlabelled_clusters(self) -> int:
        return int(self.times @ (self.labelled == 0))

    @property
    def hidden(self) -> int:
        """The unlabelled rows that share a cluster with a labelled one."""
        return int(self.times @ np.where(self.labelled > 0, self.sizes - self.labelled, 0))

    @property
    def is_uneven(self) -> bool:
        """Whether most rows are unlabelled, and some clusters far more often than chance allows.

        This chi-squared test stays valid when a cluster expects few labelled rows.
        """
        share = int(self.times @ self.labelled) / max(int(self.times @ self.sizes), 1)
        if share >= 0.5:
            return False
        expected = share * self.sizes
        excess = ((self.labelled - expected) ** 2 - self.labelled * (1 - share)) / (expected + 1)
        spread = np.sqrt(self.times @ (2 * (expected / (expected + 1)) ** 2))
        return bool(self.times @ excess > 5 * spread + 10)


def looks_like_classes(clusters: Value, unlabelled_clusters: Value, hidden: Value) -> Value:
    """Whether whole classes may have been labelled, in which case hidden rows are wrong merges."""
    return (unlabelled_clusters > clusters / 2) & (hidden > 0)


def check(labelling: Labelling) -> None:
    """Refuse a ground truth that looks like a sample, as the user has not said how it was drawn."""
    counts = labelling.clusters, labelling.unlabelled_clusters, labelling.hidden
    if looks_like_classes(*counts):
        raise unstated_sample(*counts)
    if labelling.is_uneven:
        shares = labelling.labelled / labelling.sizes
        least, most = (np.lexsort((-labelling.sizes, x))[0] for x in (shares, -shares))
        raise _unstated(
            f"One cluster has labels for {labelling.labelled[most]:,} of its "
            f"{labelling.sizes[most]:,} rows, and another for {labelling.labelled[least]:,} of "
            f"{labelling.sizes[least]:,}."
        )


def unstated_sample(clusters: int, unlabelled_clusters: int, hidden: int) -> InputError:
    return _unstated(
        f"{unlabelled_clusters:,} of {clusters:,} clusters have no labelled row, and the other "
        f"clusters hold {counted(hidden, 'unlabelled row')}."
    )


def _unstated(evidence: str) -> InputError:
    return InputError(
        "The ground truth looks like a sample, and the scores depend on how it was drawn.",
        evidence,
        "If rows were picked at random from the clusters, use "
        f"{option('sample', 'within_clusters')}.",
        f"If whole classes were labelled, use {option('sample', 'classes')}, or "
        f"{option('sample', 'classes_by_size')} if you picked random rows and then labelled their "
        "whole classes.",
        f"To score only the labelled rows, use {option('sample', 'rows')}.",
    )


def refuse_within_clusters(sample: object, verb: str) -> None:
    if sample == "within_clusters":
        raise InputError(
            f"{verb} cannot use {option('sample', sample)}, because rows that were drawn from the "
            "clusters of one clustering cannot be used to score another.",
            "To score several clusterings on one sample, draw its rows uniformly and use "
            f"{option('sample', 'rows')}.",
        )
