"""Which rows count: missing, ignored and noise labels, resolved on a table's cells."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from clusterscore.errors import InputError, counted, examples, option
from clusterscore.table.counted import Table
from clusterscore.table.labels import Array, Coded, Ints, Mask, as_number, is_none, plain

Policy: TypeAlias = Literal["cluster", "singletons", "drop"]


class _Default(int):
    """A -1 that the user did not type, and so is not told about when it matches nothing."""


NOISE = _Default(-1)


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
class Selection:
    """A counted table, with the rules' verdict on each of its cells."""

    counted: Table
    known: Mask  # cells with a truth label
    loose: Mask  # of those, cells with noise or nothing for a cluster
    policy: Policy | None
    unmatched: list[tuple[str, object]]  # option values that match no label

    @property
    def kept(self) -> Mask:
        return self.known & ~self.loose if self.policy == "drop" else self.known

    @property
    def coverage(self) -> Coverage:
        read, counts = self.counted.n, self.counted.counts
        known, unassigned = int(counts @ self.known), int(counts @ self.loose)
        dropped = unassigned if self.policy == "drop" else 0
        return Coverage(read, known - dropped, read - known, dropped, unassigned)

    @property
    def noise_by_default(self) -> bool:
        """Whether noise is one cluster only because no policy was chosen."""
        return self.policy is None and bool(self.loose.any())

    def under(self, policy: Policy) -> "Selection":
        return replace(self, policy=policy)

    def resolve(self) -> tuple[Table, Ints]:
        """The table to score, and the cell of it that each counted cell went to (-1 for none)."""
        table, kept = self.counted, self.kept
        if not kept.any():
            raise self._nothing_left()
        if kept.all() and not self.loose.any():
            return table, np.arange(len(kept))
        i, j, counts = table.classes.of_cell[kept], table.clusters.of_cell[kept], table.counts[kept]
        loose, labels = self.loose[kept], table.clusters.labels
        if self.policy == "singletons":  # a nameless cluster for each class, copied below
            j = np.where(loose, len(labels) + i, j)
            labels = np.append(labels, np.full(len(table.classes.labels), None))
        elif loose.any():
            j = np.where(loose, j[loose].min(), j)
        width = len(table.classes.labels)
        keys = j * width + i
        order = np.argsort(keys, kind="stable")  # quick, as only the loose cells moved
        is_first = np.diff(keys[order], prepend=-1) > 0
        cell_of = np.full(len(kept), -1)
        cell_of[np.flatnonzero(kept)[order]] = is_first.cumsum() - 1
        counts, first = np.add.reduceat(counts[order], np.flatnonzero(is_first)), order[is_first]
        alone = loose[first] & (self.policy == "singletons")
        truth, pred = Coded(i[first], table.classes.labels), Coded(j[first], labels)
        scored = Table.from_cells(truth, pred, np.where(alone, 1, counts))
        if alone.any():
            copies = np.ones(len(scored.clusters.sizes), np.int64)
            copies[scored.clusters.of_cell[alone]] = counts[alone]
            scored = scored.with_copies(copies)
        return scored.sealed(weighted=table.weighted), cell_of

    def _nothing_left(self) -> InputError:
        rows = self.coverage
        if not rows.read:
            return InputError("The input is empty: there are no rows to score.")
        return InputError(
            f"Nothing is left to score: of {counted(rows.read, 'row')}, {rows.no_truth:,} have no "
            f"truth label and {rows.dropped:,} were dropped as noise or unassigned."
        )


def select(table: Table, ignore: Any, noise: Any, unassigned: Policy | None) -> Selection:
    if unassigned not in (None, *get_args(Policy)):
        raise InputError(
            f"{option('unassigned', unassigned)} is not one of 'cluster', 'singletons' and 'drop'."
        )
    table.require_counted()
    classes, clusters = table.classes, table.clusters
    ignored, not_ignored = _among(classes.labels, ignore)
    noisy, not_noise = _among(clusters.labels, noise)
    known = ~(ignored | is_none(classes.labels))[classes.of_cell]
    absent = is_none(clusters.labels)
    if unassigned is None and (lacking := known & absent[clusters.of_cell]).any():
        raise InputError(
            f"The cluster label is missing for {int(table.counts @ lacking):,} of "
            f"{counted(table.n, 'row')} (an empty label, or an id that only the truth has), in the "
            f"classes {examples(classes.labels[classes.of_cell[lacking]].tolist())}. "
            f"The choice can change which method wins: use {option('unassigned', 'cluster')} "
            f"(one extra cluster), {option('unassigned', 'singletons')} (a cluster each) or "
            f"{option('unassigned', 'drop')}."
        )
    unmatched = [("ignore", value) for value in not_ignored]
    unmatched += [("noise", value) for value in not_noise if value is not NOISE]
    loose = known & (noisy | absent)[clusters.of_cell]
    return Selection(table, known, loose, unassigned, unmatched)


def as_list(values: Any) -> list[Any]:
    """An option that takes None, one value or several."""
    if values is None:
        return []
    several = isinstance(values, Iterable) and not isinstance(values, str | bytes)
    scalars = np.number | np.str_
    return [x.item() if isinstance(x, scalars) else x for x in (values if several else [values])]


def _key(value: Any) -> Any:
    """Values match as numbers when both read as numbers, so that -1 finds '-1.0'."""
    if (number := as_number(value)) is not None:
        return number
    label = plain(value)
    return str(label) if isinstance(label, bool) else label


def _among(labels: Array, values: Any) -> tuple[Mask, list[object]]:
    """Which labels are among the values, and which values match no label."""
    wanted = {key: value for value in as_list(values) if (key := _key(value)) is not None}
    numbers = [key for key in wanted if isinstance(key, Decimal)]
    if not wanted:
        return np.zeros(len(labels), bool), []
    if labels.dtype != object:
        found = np.isin(labels, [int(x) for x in numbers if abs(x) < 2**63 and x == int(x)])
    else:
        # Parsing every label would cost more than the scoring, so look at its first character.
        starts = tuple("-\u2212" if max(numbers, default=-1) < 0 else "-\u2212+.0123456789")

        def is_wanted(x: Any) -> bool:
            has_other_key = x.startswith(starts) if type(x) is str else type(x) is bool
            return x in wanted or (has_other_key and _key(x) in wanted)

        found = np.fromiter(map(is_wanted, labels.tolist()), bool, len(labels))
    matched = {key for x in labels[found].tolist() for key in (x, _key(x))}
    return found, [value for key, value in wanted.items() if key not in matched]
