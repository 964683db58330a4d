"""Rows of probabilities, each of which stands for its most likely cluster."""

import numpy as np

from clusterscore.errors import InputError, examples
from clusterscore.table.labels import Array

TOLERANCE = 0.05  # saved probabilities are often rounded to two places


def are_shares(array: Array) -> bool:
    """Whether the last axis holds numbers from 0 that sum to 1, as one-hot rows do too."""
    if array.ndim < 2 or array.shape[-1] < 2 or array.dtype.kind not in "biuf" or not array.size:
        return False
    rows = array.reshape(-1, array.shape[-1])
    return all(
        x.min() >= 0 and np.abs(x.sum(axis=1) - 1).max() <= TOLERANCE for x in (rows[:1], rows)
    )


def reading(clusters: int) -> str:
    return f"each item in the most likely of {clusters:,} groups"


def not_shares(title: str, matrix: Array) -> InputError:
    row = matrix[np.nan_to_num(np.abs(matrix.sum(axis=1) - 1), nan=np.inf).argmax()]
    return InputError(
        f"{title} is a matrix of fractions, but its rows are not probabilities that sum to 1.",
        f"One row starts with {examples(row.round(4).tolist())}, and sums to {row.sum():.3g}.",
        "If the entries are scores, pass matrix.argmax(axis=1). If they are distances, pass "
        "matrix.argmin(axis=1).",
    )
