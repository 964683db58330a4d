"""Labels that are made of several columns, such as a path in a taxonomy."""

from collections.abc import Callable, Sequence

import numpy as np

from clusterscore.table.groups import tidied
from clusterscore.table.labels import Array, Coded, Mask, objects

JOINT = " / "


def joined(parts: Sequence[Coded], is_mark: Callable[[Array], Mask]) -> Coded:
    """One label for each combination. A part that marks "no group" stands for the whole label."""
    parts = [tidied(part) for part in parts]
    codes = np.zeros(len(parts[0]), np.int64)
    for part in parts:
        _, example, codes = np.unique(
            codes * len(part.labels) + part.codes, return_index=True, return_inverse=True
        )
    columns = [part[example].values.tolist() for part in parts]
    texts = ([str(x).replace(JOINT, " \\/ ") for x in column] for column in columns)
    labels = objects([*map(JOINT.join, zip(*texts, strict=True))])
    for part, column in zip(parts, columns, strict=True):
        for i in np.flatnonzero(is_mark(part.labels)[part.codes[example]]).tolist():
            labels[i] = None if column[i] is None else str(column[i])
    return Coded(codes, labels)
