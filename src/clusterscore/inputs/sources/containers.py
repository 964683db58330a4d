"""Containers that hold labels in some other shape than one for each row."""

from collections.abc import Hashable, Iterable, Mapping

import numpy as np

from clusterscore.errors import InputError, quoted
from clusterscore.inputs.options import Given
from clusterscore.inputs.sources.ids import IdFaults
from clusterscore.rules import shares
from clusterscore.table.labels import Array


def from_groups(
    groups: Iterable[Iterable[Hashable]] | Mapping[Hashable, Iterable[Hashable]],
) -> dict[Hashable, Hashable]:
    """Turn lists of members into {id: group}. Groups are numbered, or keep a dict's keys.

    >>> from_groups([["a", "b"], ["c"]])
    {'a': 0, 'b': 0, 'c': 1}
    """
    groups = getattr(groups, "communities", groups)  # cdlib's results
    labels: dict[Hashable, Hashable] = {}
    repeated = {}
    for label, members in groups.items() if isinstance(groups, Mapping) else enumerate(groups):
        for member in checked_members(members):
            if member in labels:
                repeated[member] = True
            labels[member] = label
    IdFaults(0, len(repeated), list(repeated)).check("the groups")
    return labels


def checked_members(members: Iterable[Hashable]) -> Iterable[Hashable]:
    if isinstance(members, str | bytes) or not isinstance(members, Iterable):
        raise InputError(f"Each group must be a collection of ids, not {quoted(members)}.")
    return members


def as_labels(given: Given) -> Given:
    """The results of cdlib and igraph as the labels that they stand for."""
    if isinstance(given, np.ndarray | list | dict) or hasattr(given, "__array__"):
        return given
    if hasattr(given, "communities"):
        return from_groups(given)
    return getattr(given, "membership", given)


def flattened(
    truth: Given, weights: Given, preds: dict[str, Given]
) -> tuple[Given, Given, dict[str, Given]]:
    """Label maps of one shape, such as segmented images, as one label for each pixel."""
    shape = tuple(getattr(truth, "shape", ())) if not hasattr(truth, "columns") else ()
    is_map = len(shape) > 2 or (len(shape) == 2 and shape[1] > 1)
    if not is_map or not preds or any(getattr(x, "shape", ()) != shape for x in preds.values()):
        return truth, weights, preds
    if any(shares.are_shares(np.asarray(x)) for x in (truth, *preds.values())):
        return truth, weights, preds
    if getattr(weights, "shape", ()) == shape:
        weights = _flat(weights)
    return _flat(truth), weights, {name: _flat(labels) for name, labels in preds.items()}


def _flat(array: Given) -> Array:
    return np.ravel(array if isinstance(array, np.ndarray) else np.asarray(array))
