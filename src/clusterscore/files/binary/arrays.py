"""Saved arrays: those of NumPy, MATLAB and Arrow. No pickled object is ever loaded."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from clusterscore.errors import InputError, examples, missing_extra, quoted
from clusterscore.files.file import ColumnName, File
from clusterscore.files.opened import Cells, Opened, reading_as
from clusterscore.files.workspace import Workspace
from clusterscore.table.labels import Array


def open_npy(file: File, path: str, *_: object) -> Opened:
    with reading_as(file, "a NumPy array (pickled objects are never loaded)"):
        array = np.lib.format.open_memmap(path, "r").view(np.ndarray)
    if array.dtype.names and array.ndim == 1:
        fields = list(array.dtype.names)
        return Opened.of_columns(file, "NumPy array", fields, [array[name] for name in fields])
    if not array.ndim or not array.size:
        raise InputError(
            f"{file.title} holds an array of shape {array.shape}, which cannot be read as labels.",
            "Save an array with one label for each item.",
        )
    if array.ndim == 2 and len(array) == 1:  # a row vector
        array = array[0]
    columns = array.reshape(len(array), -1).T
    names = [str(i + 1) for i in range(len(columns))]
    opened = Opened.of_columns(file, "NumPy array", names, list(columns))
    return replace(opened, array=array, has_names=False)


def open_npz(file: File, path: str, wanted: Sequence[ColumnName], space: Workspace) -> Opened:
    with reading_as(file, "an npz archive"):
        archive = space.enter_context(np.load(path, allow_pickle=False))
    return _of_named(file, "NumPy arrays", list(archive), archive.__getitem__)


def open_mat(file: File, path: str, *_: object) -> Opened:
    from scipy.io import loadmat, whosmat

    def load(name: str) -> Array:
        return np.asarray(
            loadmat(path, appendmat=False, variable_names=[name], squeeze_me=True)[name]
        )

    with reading_as(file, "a MATLAB file"):
        names = [name for name, _, _ in whosmat(path, appendmat=False)]
    return _of_named(file, "MATLAB variables", names, load)


def _of_named(file: File, how: str, names: list[str], get: Callable[[str], Array]) -> Opened:
    """Each array is a column. Only those asked for are read, as the others may be features."""

    def column(name: str) -> Array:
        with reading_as(file, how):
            array = np.atleast_1d(get(name).squeeze())
        if array.ndim == 1:
            return array
        raise InputError(
            f"{quoted(name)} in {file.title} has the shape {array.shape}, but labels need one "
            "value for each item.",
            "Name an array that holds one label for each item. If this is a matrix of "
            "probabilities, save it by itself as .npy.",
        )

    def load(places: Sequence[int]) -> list[Cells]:
        columns = [column(names[place]) for place in places]
        if len(lengths := set(map(len, columns))) > 1:
            raise InputError(
                f"The arrays {examples(names[place] for place in places)} in {file.title} cannot "
                "be paired.",
                f"Their lengths are {examples(sorted(lengths))}.",
                "Name arrays that have one value for each of the same items.",
            )
        return columns

    return Opened(file, how, names, load)


def open_feather(file: File, path: str, *_: object) -> Opened:
    try:
        from pyarrow import feather
    except ImportError:
        raise missing_extra("Reading Feather and Arrow files", "arrow") from None
    with reading_as(file, "Feather"):
        table = feather.read_table(path, memory_map=True)
    names = [re.sub(r"^__index_level_\d+__$", "", name) for name in table.column_names]
    return Opened(file, "Feather", names, lambda places: [table.column(i) for i in places])
