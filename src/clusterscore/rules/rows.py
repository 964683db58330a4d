"""Which rows count: what missing, ignored and noise labels mean, and what is refused."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from clusterscore.errors import InputError, counted, examples, option, quoted
from clusterscore.table.labels import (
    MISSING_TEXTS,
    Array,
    Floats,
    Ints,
    Label,
    Mask,
    as_number,
    is_none,
    plain,
)

Policy: TypeAlias = Literal["cluster", "singletons", "drop"]
Sample: TypeAlias = Literal["rows", "classes", "classes_by_size"]

UNSET = ...  # of `ignore` and `noise`, for which None means "no label"
LOWEST_NOISE = -3  # HDBSCAN gives -2 to infinite input and -3 to missing input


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
    clusters: int = 0  # not counting noise
    unlabelled_clusters: int = 0  # those with no truth label on any row
    hidden: int = 0  # rows with no truth label in the other clusters
    unit: str = "row"  # "item" where weights are counts, and a row stands for many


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
                raise InputError(f"{option(name, value)} is not one of {examples(get_args(kind))}.")
        for name in "ignore", "noise":  # an iterator could be read only once
            if getattr(self, name) is not UNSET:
                object.__setattr__(self, name, as_list(getattr(self, name)))

    @property
    def samples_classes(self) -> bool:
        return self.sample in ("classes", "classes_by_size")

    def unknown(self, classes: Array) -> Mask:
        """Which truth labels mean that the class is not known."""
        if self.ignore is not UNSET:
            return is_none(classes) | _among(classes, self.ignore)
        missing = is_none(classes)
        negative, values = _negatives(classes)
        suspects = self._missing_texts(classes)
        if set(values[:2].tolist()) == {-1} and len(classes) - missing.sum() - len(values) >= 3:
            suspects += classes[negative].tolist()
        if suspects:
            raise InputError(
                f"The truth label {quoted(suspects[0])} often means 'unknown', and scoring it as a "
                f"class would change every score. To leave its rows out, use "
                f"{option('ignore', suspects[0])}. To keep it, use {option('ignore', None)}."
            )
        return missing

    def noisy(self, clusters: Array) -> Mask:
        """Which cluster labels are noise."""
        if self.noise is not UNSET:
            return _among(clusters, self.noise)
        if self.unassigned and (suspects := self._missing_texts(clusters)):
            raise InputError(
                f"The cluster label {quoted(suspects[0])} often means 'none'. If it does here, use "
                f"{option('noise', suspects[0])}. If it is a cluster, use {option('noise', -1)}."
            )
        negative, values = _negatives(clusters)
        noise = [-1] if values.min(initial=0) < LOWEST_NOISE else range(LOWEST_NOISE, 0)
        found = np.zeros(len(clusters), bool)
        found[negative] = np.isin(values, noise) if len(values) else False
        return found

    def _missing_texts(self, labels: Array) -> list[str]:
        if labels.dtype != object or self.na_is_set:
            return []
        return sorted({"", *MISSING_TEXTS}.intersection(labels.tolist()))

    def unmatched(self, classes: Array, clusters: Array) -> list[tuple[str, object]]:
        """The values of `ignore` and `noise` that match no label."""
        found = []
        for keyword, labels in ("ignore", classes), ("noise", clusters):
            if (values := getattr(self, keyword)) is not UNSET:
                matches = labels[_among(labels, values)].tolist()
                keys = {None, *matches, *map(_key, matches)}
                found += [(keyword, value) for value in values if _key(value) not in keys]
        return found

    def coverage(self, census: Census) -> Coverage:
        dropped = census.empty + (census.unassigned if self.unassigned == "drop" else 0)
        scored = census.read - census.no_truth - dropped
        return Coverage(census.read, scored, census.no_truth, dropped, census.unassigned)

    def check(self, census: Census) -> None:
        """Refuse rows that cannot be scored, or not without a choice that is the user's."""
        rows = self.coverage(census)
        if not rows.read:
            raise InputError("The input is empty: there are no rows to score.")
        if not rows.scored:
            raise InputError(
                f"Nothing is left to score: of {counted(rows.read, census.unit)}, "
                f"{rows.no_truth:,} have no truth label and {rows.dropped:,} were dropped as "
                "noise, unassigned or empty."
            )
        if census.no_cluster and self.unassigned is None:
            raise InputError(
                f"The cluster label is missing for {census.no_cluster:,} of "
                f"{counted(rows.read, census.unit)} (an empty label, or an id that only the truth "
                f"has), in the classes {examples(census.no_cluster_classes)}. The choice can "
                f"change which method wins: use {option('unassigned', 'cluster')} (one extra "
                f"cluster), {option('unassigned', 'singletons')} (a cluster each) or "
                f"{option('unassigned', 'drop')}."
            )
        is_sparse = census.unlabelled_clusters > census.clusters / 2
        if is_sparse and census.hidden and self.sample is None:
            raise InputError(
                f"The truth looks like a sample: {census.unlabelled_clusters:,} of "
                f"{census.clusters:,} clusters have no labelled row, and the others hold "
                f"{counted(census.hidden, 'unlabelled row')}. If whole classes were labelled, "
                f"those rows are wrong merges: use {option('sample', 'classes')}, or "
                f"{option('sample', 'classes_by_size')} if the classes were found by drawing "
                f"rows. If single rows were labelled, use {option('sample', 'rows')} to leave the "
                "rest out."
            )


def as_list(values: Any) -> list[Any]:
    """An option that takes None, one value or several."""
    if values is None:
        return []
    several = isinstance(values, Iterable) and not isinstance(values, str | bytes)
    scalars = np.number | np.str_
    return [x.item() if isinstance(x, scalars) else x for x in (values if several else [values])]


def _negatives(labels: Array) -> tuple[Ints, Floats]:
    """The places and values of the labels that are negative numbers, also as text."""
    if labels.dtype != object:
        places = np.flatnonzero(labels < 0)
        return places, labels[places].astype(float)
    listed = labels.tolist()
    # Parsing every label would cost more than the scoring, so look at its first character.
    signed = [
        i for i, x in enumerate(listed) if (x[:1] in "-\u2212" if type(x) is str else x and x < 0)
    ]
    values = np.array([as_number(listed[i]) or 0 for i in signed], float)
    return np.array(signed, np.int64)[values < 0], values[values < 0]


def _key(value: object) -> object:
    """Values match as numbers when both read as numbers, so that -1 finds '-1.0'."""
    if (number := as_number(value)) is not None:
        return number
    label = plain(value)
    return str(label) if isinstance(label, bool) else label


def _among(labels: Array, values: list[object]) -> Mask:
    wanted = set(map(_key, values)) - {None}
    numbers = [key for key in wanted if isinstance(key, Decimal)]
    if not wanted:
        return np.zeros(len(labels), bool)
    if labels.dtype != object:
        return np.isin(labels, [int(x) for x in numbers if abs(x) < 2**63 and x == int(x)])
    starts = tuple("-\u2212" if max(numbers, default=-1) < 0 else "-\u2212+.0123456789")

    def is_wanted(label: Label) -> bool:
        has_other_key = label.startswith(starts) if type(label) is str else type(label) is bool
        return label in wanted or (has_other_key and _key(label) in wanted)

    return np.fromiter(map(is_wanted, labels.tolist()), bool, len(labels))
