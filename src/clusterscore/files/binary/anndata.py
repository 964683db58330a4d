"""The table of cells in an AnnData or MuData store."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from clusterscore.errors import missing_extra
from clusterscore.files.file import File
from clusterscore.files.opened import Cells, Opened, reading_as
from clusterscore.files.workspace import Workspace
from clusterscore.rules.cells import as_text
from clusterscore.table.labels import Coded

OBS = "the obs table of an AnnData store"

ZARR_MARKS = (".zgroup", "zarr.json")
Loader: TypeAlias = Callable[[], Cells]


def open_hdf5(file: File, path: str, _: object, space: Workspace) -> Opened:
    try:
        import h5py
    except ImportError:
        raise missing_extra("Reading .h5ad and .h5mu", "h5ad") from None
    with reading_as(file, OBS):
        return _opened(file, space.enter_context(h5py.File(path, "r")))


def is_zarr(folder: str) -> bool:
    return any(os.path.exists(os.path.join(folder, mark)) for mark in ZARR_MARKS)


def open_zarr(file: File, path: str, root: str = "") -> Opened:
    """`path` is a folder, or a zip archive that holds the store at `root`."""
    try:
        import zarr
    except ImportError:
        raise missing_extra("Reading a zarr store", "zarr") from None
    with reading_as(file, OBS):
        path = os.path.realpath(path)
        store = path if os.path.isdir(path) else zarr.storage.ZipStore(path, mode="r")
        # Consolidated metadata may list an array elsewhere whose type zarr does not know.
        return _opened(file, zarr.open_group(store, mode="r", path=root, use_consolidated=False))


def _opened(file: File, store: Any) -> Opened:
    """MuData shows each modality's columns as 'rna:leiden', but stores them apart."""
    columns = _columns(store)
    index = next(iter(columns.values()))
    for name in store["mod"] if "mod" in store else ():
        (_, own_index), *others = _columns(store["mod"][name]).items()
        columns |= {f"{name}:{x}": partial(_aligned, load, own_index, index) for x, load in others}
    loaders = list(columns.values())

    def load(places: Sequence[int]) -> list[Cells]:
        with reading_as(file, OBS):
            return [loaders[place]() for place in places]

    return Opened(file, "obs table", list(columns), load, row_names=0)


def _columns(store: Any) -> dict[str, Loader]:
    """What loads each column of `obs`, starting with its index."""
    obs = store["obs"]
    if hasattr(obs, "dtype"):  # before anndata 0.7 it is one array, with its categories elsewhere
        return {name: partial(_field, store, name) for name in obs.dtype.names}
    names = map(as_text, [obs.attrs["_index"], *obs.attrs["column-order"]])
    return {name: partial(_column, store, name) for name in names}


def _field(store: Any, name: str) -> Cells:
    values = store["obs"][...][name]
    key = f"uns/{name}_categories"
    return Coded.nullable(values, store[key][...].tolist()) if key in store else values


def _column(store: Any, name: str) -> Cells:
    return _decoded(store["obs"][name], store)


def _aligned(load: Loader, own_index: Loader, index: Loader) -> Cells:
    """A modality may have only some of the cells, and in an order of its own."""
    cells = load()
    column = cells if isinstance(cells, Coded) else Coded.of(cells.tolist())
    code_of = dict(zip(own_index().tolist(), column.index.tolist(), strict=True))
    codes = np.array([code_of.get(cell, -1) for cell in index().tolist()])
    return Coded.nullable(codes, column.labels.tolist())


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
