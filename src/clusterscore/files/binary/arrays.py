"""Saved arrays: NumPy's, and the table of cells in an AnnData or MuData store."""

import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from clusterscore.errors import InputError, missing_extra
from clusterscore.files.file import File
from clusterscore.files.opened import Cells, Opened, reading_as
from clusterscore.files.workspace import Workspace
from clusterscore.rules.cells import as_text
from clusterscore.table.labels import Coded

OBS = "the obs table of an AnnData store"


def open_npy(file: File, path: str, *_: object) -> Opened:
    with reading_as(file, "a NumPy array (pickled objects are never loaded)"):
        array = np.lib.format.open_memmap(path, "r").view(np.ndarray)
    if array.dtype.names and array.ndim == 1:
        fields = list(array.dtype.names)
        return Opened.of_columns(file, "NumPy array", fields, [array[name] for name in fields])
    if not array.ndim or not array.size:
        raise InputError(f"{file.title} has the shape {array.shape}, not rows of labels.")
    columns = array.reshape(len(array), -1).T
    names = [str(i + 1) for i in range(len(columns))]
    opened = Opened.of_columns(file, "NumPy array", names, list(columns))
    return replace(opened, array=array, has_names=False)


def open_hdf5(file: File, path: str, _: object, space: Workspace) -> Opened:
    try:
        import h5py
    except ImportError:
        raise missing_extra("Reading .h5ad and .h5mu", "h5ad") from None
    with reading_as(file, OBS):
        return _obs(file, space.enter_context(h5py.File(path, "r")))


def is_zarr(folder: str) -> bool:
    return any(os.path.exists(os.path.join(folder, mark)) for mark in (".zgroup", "zarr.json"))


def open_zarr(file: File) -> Opened:
    try:
        import zarr
    except ImportError:
        raise missing_extra("Reading a zarr store", "zarr") from None
    with reading_as(file, OBS):
        return _obs(file, zarr.open_group(os.path.realpath(file.path), mode="r"))


def _obs(file: File, store: Any) -> Opened:
    obs = store["obs"]
    column: Callable[[str], Cells]
    if hasattr(obs, "dtype"):  # before anndata 0.7 it is one array, with its categories elsewhere
        names = list(obs.dtype.names)
        records = obs[...]

        def column(name: str) -> Cells:
            key = f"uns/{name}_categories"
            return (
                Coded.nullable(records[name], store[key][...].tolist())
                if key in store
                else records[name]
            )

    else:
        names = list(dict.fromkeys(map(as_text, [obs.attrs["_index"], *obs.attrs["column-order"]])))

        def column(name: str) -> Cells:
            return _decoded(obs[name], store)

    def load(place: int) -> Cells:
        with reading_as(file, OBS):
            return column(names[place])

    return Opened(file, "obs table", names, lambda places: [*map(load, places)], row_names=0)


def _decoded(node: Any, store: Any) -> Cells:
    if not hasattr(node, "dtype"):
        if "codes" in node:
            return Coded.nullable(node["codes"][...], _decoded(node["categories"], store).tolist())
        return np.ma.array(node["values"][...], mask=node["mask"][...])
    if "categories" in node.attrs:  # before anndata 0.8: a reference, or in zarr a path
        where = node.attrs["categories"]
        categories = store["obs"][where] if isinstance(where, str) else store[where]
        return Coded.nullable(node[...], categories[...].tolist())
    return node[...]
