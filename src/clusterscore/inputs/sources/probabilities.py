"""A matrix of probabilities, in memory or in a file, as a source of labels."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from clusterscore.files.opened import Cells
from clusterscore.inputs.options import Given
from clusterscore.inputs.sources.coding import library
from clusterscore.inputs.sources.containers import as_labels
from clusterscore.inputs.sources.file_source import FileSource
from clusterscore.inputs.sources.source import Container
from clusterscore.rules import shares
from clusterscore.table.labels import Coded, Floats, as_number, objects

MOST_LEADING = 4  # columns, such as an id and a class, that may stand before the probabilities

MOST_LIKELY = "most likely"  # the name of the column that replaces them


def container_of(title: str, given: Given) -> Container:
    """The user's labels, or the most likely cluster of each of their rows."""
    is_nested = (
        isinstance(given, list) and len(given) > 1 and isinstance(given[0], list | np.ndarray)
    )
    shape = getattr(given, "shape", ())
    is_matrix = len(shape) == 2 and min(shape) > 1 and library(given) not in ("dask", "duckdb")
    if not (is_nested or is_matrix):
        return Container(title, as_labels(given))
    try:
        matrix = np.asarray(given.toarray() if hasattr(given, "toarray") else given, float)
    except (TypeError, ValueError):
        return Container(title, given)
    if not shares.are_shares(matrix):
        if matrix.ndim == 2 and matrix.shape[1] > 1 and (matrix % 1 > 0).any():
            raise shares.not_shares(title, matrix)
        return Container(title, given)
    names = getattr(given, "column_names", None) or getattr(
        given, "columns", range(matrix.shape[1])
    )
    source = Container(title, Coded(matrix.argmax(axis=1), objects(list(names))))
    source.index = given.index if library(given) == "pandas" else None
    source.how = shares.reading(matrix.shape[1])
    return source


def with_most_likely(source: FileSource) -> FileSource:
    """The file with its last columns as one column of labels, if they are probabilities."""
    width = len(source.names)
    if width < 2 or source.own_ids or source.opened.is_table_of_counts:
        return source
    if not all(as_number(cell) is not None for cell in source.head([width - 1])[0]):
        return source
    head = _as_numbers(source.head(range(width)))
    for first in range(min(MOST_LEADING + 1, width - 1)):
        own = head[:, first:]
        if shares.are_shares(own) and (own.shape[1] > 2 or (own % 1 > 0).any()):
            return _reduced(source, first)
    return source


def _as_numbers(columns: Sequence[Cells]) -> Floats:
    """A matrix with NaN for each column that is not all numbers."""
    matrix = np.full((len(columns[0]), len(columns)), np.nan)
    for i, cells in enumerate(columns):
        with suppress(TypeError, ValueError):
            matrix[:, i] = np.asarray(cells, float)
    return matrix


def _reduced(source: FileSource, first: int) -> FileSource:
    opened = source.opened
    columns = source.load(range(len(source.names)))
    matrix = _as_numbers(columns[first:])
    if not shares.are_shares(matrix):
        raise shares.not_shares(source.title, matrix)
    groups = opened.names[first:] if opened.has_names else range(matrix.shape[1])
    # MALLET numbers its rows, and then names them.
    start = 1 if first == 2 and not opened.has_names else 0
    names = [*opened.names[start:first], MOST_LIKELY]
    kept = [*columns[start:first], Coded(matrix.argmax(axis=1), objects(list(groups)))]
    how = f"{opened.how}, {shares.reading(matrix.shape[1])}"
    labels = replace(opened, how=how, names=names, load=lambda places: [kept[i] for i in places])
    return FileSource(replace(labels, query=None, array=None, otherwise=()), source.spellings)
