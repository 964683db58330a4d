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


def looks_like_classes(clusters: Value, unlabelled_clusters: Value, hidden: Value) -> Value:
    """Whether whole classes may have been labelled, in which case hidden rows are wrong merges."""
    return (unlabelled_clusters > clusters / 2) & (hidden > 0)


def check(labelling: Labelling) -> None:
    """Refuse a ground truth that looks like a sample, as the user has not said how it was drawn."""
    counts = labelling.clusters, labelling.unlabelled_clusters, labelling.hidden
    if looks_like_classes(*counts):
        raise unstated_sample(*counts)


def unstated_sample(clusters: int, unlabelled_clusters: int, hidden: int) -> InputError:
    return InputError(
        "The ground truth looks like a sample, and the scores depend on how it was drawn.",
        f"{unlabelled_clusters:,} of {clusters:,} clusters have no labelled row, and the other "
        f"clusters hold {counted(hidden, 'unlabelled row')}.",
        f"If whole classes were labelled, use {option('sample', 'classes')}, or "
        f"{option('sample', 'classes_by_size')} if the classes were found by drawing rows.",
        f"To score only the labelled rows, use {option('sample', 'rows')}.",
    )
