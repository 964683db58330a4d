"""The forms that are read into memory: NumPy arrays, h5ad, and one group a line."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from clusterscore.errors import InputError, missing_extra
from clusterscore.files.file import Column, File
from clusterscore.files.lines import Text
from clusterscore.files.opened import Opened, reading_as
from clusterscore.files.text import head_lines
from clusterscore.files.workspace import Workspace
from clusterscore.table.labels import Coded, objects


def open_npy(source: File, path: str, *_: object) -> Opened:
    with reading_as(source, "a NumPy array (pickled objects are never loaded)"):
        array = np.lib.format.open_memmap(path, "r").view(np.ndarray)
    if array.dtype.names and array.ndim == 1:
        fields = list(array.dtype.names)
        return Opened(source, "NumPy array", fields, load=lambda i: array[fields[i]])
    if array.ndim not in (1, 2) or not array.size:
        raise InputError(f"{source.title} has the shape {array.shape}, not rows of labels.")
    matrix = array.reshape(len(array), -1)
    names = [str(i + 1) for i in range(matrix.shape[1])]
    return Opened(source, "NumPy array", names, load=lambda i: matrix[:, i])


def open_h5ad(source: File, path: str, _: Sequence[Column], space: Workspace) -> Opened:
    try:
        import h5py
    except ImportError:
        raise missing_extra("Reading .h5ad", "h5ad") from None

    def column(node: Any) -> Any:
        if isinstance(node, h5py.Dataset) and "categories" in node.attrs:  # before anndata 0.8
            return Coded.nullable(node[()], column(node.file[node.attrs["categories"]]).tolist())
        if isinstance(node, h5py.Dataset):
            return (node.asstr() if h5py.check_string_dtype(node.dtype) else node)[()]
        if "codes" in node:
            return Coded.nullable(node["codes"][()], column(node["categories"]).tolist())
        return np.ma.array(column(node["values"]), mask=node["mask"][()])

    def load(i: int) -> Any:
        with reading_as(source, "the obs table of an .h5ad file"):
            return column(obs[names[i]])

    with reading_as(source, "the obs table of an .h5ad file"):
        obs = space.enter_context(h5py.File(path, "r"))["obs"]
        names = list(dict.fromkeys([obs.attrs["_index"], *obs.attrs["column-order"]]))
    return Opened(source, "obs table", names, load=load)


def open_groups(text: Text) -> Opened:
    members: list[str] = []
    sizes = []
    sep = text.source.sep
    if sep and not any(sep in line for line in head_lines(text)):  # it is meant for the other file
        sep = None
    for line in text.lines():
        if line.startswith(("# ", "##")):
            continue
        group = list(filter(None, map(str.strip, line.split(sep if sep != " " else None))))
        members += group
        sizes += [len(group)] * bool(group)
    if not members:
        raise InputError(f"{text.source.title} is empty.")
    columns = objects(members), np.repeat(np.arange(1, len(sizes) + 1), sizes)
    source = replace(text.source, id=("member",))
    return Opened(source, "one group a line", ["member", "group"], load=columns.__getitem__)
