"""Labels that mark an item as having no class or no cluster."""

from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal

import numpy as np

from clusterscore.errors import InputError, examples, option, quoted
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

LOWEST_NOISE = -3  # HDBSCAN gives -2 to infinite input and -3 to missing input
FEWEST_OTHERS = 3  # beside fewer classes, -1 is likely to be one, as in a truth of -1 and +1
LOWEST_MARK = -9999


def _in_any_case(*words: str) -> frozenset[str]:
    forms = (str.lower, str.upper, str.title, str.capitalize)
    return frozenset(form(word) for word in words for form in forms)


MARKERS = frozenset(["", *MISSING_TEXTS])  # what a text file would read as missing
UNKNOWN = _in_any_case(
    *("unknown", "unassigned", "unlabelled", "unlabeled", "unannotated", "unclassified"),
    *("undetermined", "not assigned", "no label", "none"),
)
OUTLIERS = UNKNOWN | _in_any_case("noise", "outlier", "outliers", "unclustered", "unbinned")
WORDS = MARKERS | OUTLIERS
MINUS = "-\u2212"


def suspects(labels: Array) -> Mask:
    """The labels that a default below could pick out. Of the rest, only their number matters."""
    found = is_none(labels) | _are_in(WORDS, labels)
    found[_negatives(labels)[0]] = True
    return found


def refuse_doubtful_classes(classes: Array, markers_are_labels: bool) -> None:
    """Refuse a truth label that often means "unknown". `classes` are one dataset's labels."""
    words = UNKNOWN if markers_are_labels else UNKNOWN | MARKERS
    doubtful = sorted(classes[_are_in(words, classes)].tolist())
    negative, values = _negatives(classes)
    others = len(classes) - is_none(classes).sum() - len(negative)
    if _is_lone_mark(values) and others >= (FEWEST_OTHERS if values[0] >= LOWEST_NOISE else 1):
        doubtful += classes[negative].tolist()
    if doubtful:
        raise InputError(
            f"The ground truth has the label {quoted(doubtful[0])}, which often means that the "
            "class is not known. "
            "Scoring it as a class would change every score.",
            "To leave out "
            f"{'its rows' if len(doubtful) == 1 else f'the rows of {examples(doubtful, 6)}'}, use "
            f"{option('ignore', doubtful if doubtful[1:] else doubtful[0])}.",
            f"If it is a real class, use {option('ignore', None)}.",
        )


def refuse_doubtful_clusters(clusters: Array) -> None:
    if doubtful := sorted(clusters[_are_in(MARKERS, clusters)].tolist()):
        noise = doubtful + clusters[usual_noise(clusters)].tolist()
        raise InputError(
            f"The cluster label {quoted(doubtful[0])} often means that an item has no cluster.",
            f"If it does here, use {option('noise', noise if noise[1:] else noise[0])}.",
            f"If it is a real cluster, use {option('noise', -1)}, so that only -1 marks outliers.",
        )


def usual_noise(clusters: Array) -> Mask:
    """Which of one dataset's cluster labels mark outliers, when the user has named none."""
    found = _are_in(OUTLIERS, clusters)
    negative, values = _negatives(clusters)
    if _is_lone_mark(values):
        found[negative] = True
    elif len(values):
        is_own_numbering = values.min() < LOWEST_NOISE
        found[negative] = np.isin(values, [-1] if is_own_numbering else range(LOWEST_NOISE, 0))
    return found


def _is_lone_mark(negatives: Floats) -> bool:
    """Whether there is one negative label, such as -1 or PyTorch's -100. A lower one is a hash."""
    return len(set(negatives)) == 1 and negatives[0] >= LOWEST_MARK and negatives[0] % 1 == 0


def _are_in(words: frozenset[str], labels: Array) -> Mask:
    if labels.dtype != object or words.isdisjoint(values := labels.tolist()):
        return np.zeros(len(labels), bool)
    return np.fromiter(map(words.__contains__, values), bool, len(values))


def _negatives(labels: Array) -> tuple[Ints, Floats]:
    """The places and values of the labels that are negative numbers, also as text."""
    if labels.dtype != object:
        places = np.flatnonzero(labels < 0)
        return places, labels[places].astype(float)
    listed = labels.tolist()
    # Parsing every label would cost more than the scoring, so look at its first character.
    with suppress(TypeError):  # some labels are numbers
        joined = "\0" + "\0".join(filter(None, listed))
        if not any(f"\0{minus}" in joined for minus in MINUS):
            return np.zeros(0, np.int64), np.zeros(0)
    signed = [
        i for i, x in enumerate(listed) if (x[:1] in MINUS if type(x) is str else x and x < 0)
    ]
    values = np.array([as_number(listed[i]) or 0 for i in signed], float)
    return np.array(signed, np.int64)[values < 0], values[values < 0]


def _key(value: object) -> object:
    """Values match as numbers when both read as numbers, so that -1 finds '-1.0'."""
    if (number := as_number(value)) is not None:
        return number
    label = plain(value)
    return str(label) if isinstance(label, bool) else label


def among(labels: Array, values: Sequence[object]) -> Mask:
    """Which labels the user named."""
    wanted = set(map(_key, values)) - {None}
    numbers = [key for key in wanted if isinstance(key, Decimal)]
    if not wanted:
        return np.zeros(len(labels), bool)
    if labels.dtype != object:
        return np.isin(labels, [int(x) for x in numbers if abs(x) < 2**63 and x == int(x)])
    starts = tuple(MINUS if max(numbers, default=-1) < 0 else MINUS + "+.0123456789")

    def is_wanted(label: Label) -> bool:
        has_other_key = label.startswith(starts) if type(label) is str else type(label) is bool
        return label in wanted or (has_other_key and _key(label) in wanted)

    return np.fromiter(map(is_wanted, labels.tolist()), bool, len(labels))


def unmatched(labels: Array, values: Sequence[object]) -> list[object]:
    """The values that name no label."""
    matches = labels[among(labels, values)].tolist()
    keys = {None, *matches, *map(_key, matches)}
    return [value for value in values if _key(value) not in keys]
