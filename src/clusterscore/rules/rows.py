"""Which rows count: what missing, ignored and noise labels mean, and what is refused."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from clusterscore.errors import InputError, counted, examples, option
from clusterscore.rules import marks, sampling
from clusterscore.rules.sampling import Labelling
from clusterscore.table.labels import (
    Array,
    Label,
    Mask,
    is_none,
)

Policy: TypeAlias = Literal["cluster", "singletons", "drop"]
Sample: TypeAlias = Literal["rows", "within_clusters", "classes", "classes_by_size"]


class Unset(Enum):
    """The default of `ignore` and `noise`, for which None means that no label is special."""

    USUAL = "usual"

    def __repr__(self) -> str:
        return "<the usual labels>"


UNSET = Unset.USUAL


@dataclass(frozen=True)
class Coverage:
    """Where every row went: read = scored + no_truth + dropped.

    `unassigned` counts the rows that have a truth label but noise or nothing for a cluster.
    """

    read: int
    scored: int
    no_truth: int
    dropped: int
    unassigned: int


@dataclass(frozen=True)
class Census:
    """What the rules need to know of the rows. NumPy and an engine each take one."""

    read: int
    no_truth: int
    unassigned: int
    empty: int = 0  # rows of size 0
    no_cluster: int = 0  # rows with a truth label and no cluster label at all
    no_cluster_classes: tuple[Label, ...] = ()  # a few of their classes
    labelling: Labelling | None = None  # of the clusters but for noise, if a row is unlabelled
    unit: str = "row"  # "item" where weights are counts, and a row stands for many

    @property
    def hidden(self) -> int:
        """The unlabelled rows that share a cluster with a labelled one."""
        return self.labelling.hidden if self.labelling else 0


@dataclass(frozen=True)
class Rules:
    ignore: Any = UNSET
    noise: Any = UNSET
    unassigned: Policy | None = None
    sample: Sample | None = None
    na_is_set: bool = False  # then a text such as "NA" that is still a label was meant as one

    def __post_init__(self) -> None:
        for name, kind in ("unassigned", Policy), ("sample", Sample):
            if (value := getattr(self, name)) not in (None, *get_args(kind)):
                raise InputError(
                    f"{option(name, value)} is not one of {examples(get_args(kind), 9)}."
                )
        for name in "ignore", "noise":  # an iterator could be read only once
            if getattr(self, name) is not UNSET:
                object.__setattr__(self, name, as_list(getattr(self, name)))

    @property
    def samples_classes(self) -> bool:
        return self.sample in ("classes", "classes_by_size")

    @property
    def estimates(self) -> bool:
        """Whether the labelled rows are to stand for the whole clustering."""
        return self.sample not in (None, "rows")

    def suspects(self, labels: Array) -> Mask:
        """The labels that `unknown` or `noisy` could pick out."""
        named = [x for values in (self.ignore, self.noise) if values is not UNSET for x in values]
        return marks.suspects(labels) | marks.among(labels, named)

    def unknown(self, classes: Array) -> Mask:
        """Which of one dataset's truth labels mean that the class is not known."""
        if self.ignore is not UNSET:
            return is_none(classes) | marks.among(classes, self.ignore)
        marks.refuse_doubtful_classes(classes, markers_are_labels=self.na_is_set)
        return is_none(classes)

    def noisy(self, clusters: Array) -> Mask:
        """Which of one dataset's cluster labels are noise."""
        if self.noise is not UNSET:
            return marks.among(clusters, self.noise)
        if self.unassigned and not self.na_is_set:
            marks.refuse_doubtful_clusters(clusters)
        return marks.usual_noise(clusters)

    def no_cluster(self, clusters: Array) -> Mask:
        """Which of one dataset's cluster labels are noise or missing."""
        return self.noisy(clusters) | is_none(clusters)

    def unmatched(self, classes: Array, clusters: Array) -> list[tuple[str, object]]:
        """The values of `ignore` and `noise` that match no label."""
        found = []
        for keyword, labels in ("ignore", classes), ("noise", clusters):
            if (values := getattr(self, keyword)) is not UNSET:
                found += [(keyword, value) for value in marks.unmatched(labels, values)]
        return found

    def coverage(self, census: Census) -> Coverage:
        dropped = census.empty + (census.unassigned if self.unassigned == "drop" else 0)
        scored = census.read - census.no_truth - dropped
        return Coverage(census.read, scored, census.no_truth, dropped, census.unassigned)

    def check(self, census: Census) -> None:
        """Refuse a dataset that cannot be scored, or not without a choice that is the user's."""
        rows = self.coverage(census)
        if not rows.read:
            raise InputError("The input is empty: there are no rows to score.")
        if rows.no_truth == rows.read:
            raise InputError(
                f"Nothing is left to score, because none of the {counted(rows.read, census.unit)} "
                "has a ground-truth label.",
                "Check that the column of classes is filled in, and that you named the right one.",
            )
        if not rows.scored and not census.unassigned:
            raise InputError("Nothing is left to score: every labelled row has a weight of 0.")
        if not rows.scored:
            raise InputError(
                "Nothing is left to score, because every labelled row was dropped.",
                f"To score the rows that have no cluster, use "
                f"{option('unassigned', 'singletons')}.",
            )
        if census.no_cluster and self.unassigned is None:
            classes = [label for label in census.no_cluster_classes if label is not None]
            raise InputError(
                f"The cluster label is missing for {census.no_cluster:,} of "
                f"{counted(rows.read, census.unit)}, and the scores depend on what is done with "
                "them.",
                f"In the ground truth, they are labelled {examples(classes)}." if classes else "",
                f"To give each its own cluster, use {option('unassigned', 'singletons')}.",
                "To put them together in one extra cluster, use "
                f"{option('unassigned', 'cluster')}.",
                f"To leave them out, use {option('unassigned', 'drop')}.",
            )
        if census.labelling and self.sample is None:
            sampling.check(census.labelling)


def as_list(values: Any) -> list[Any]:
    """An option that takes None, one value or several."""
    if values is None:
        return []
    several = isinstance(values, Iterable) and not isinstance(values, str | bytes)
    scalars = np.number | np.str_
    return [x.item() if isinstance(x, scalars) else x for x in (values if several else [values])]
