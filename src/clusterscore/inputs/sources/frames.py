"""The few things that each lazy engine does its own way. All else goes through narwhals."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import narwhals as nw
import numpy as np

from clusterscore.errors import InputError
from clusterscore.files.opened import Cells
from clusterscore.files.workspace import Workspace, fetch_columns, share_connection
from clusterscore.inputs.options import Given
from clusterscore.inputs.sources.coding import as_values, library

Frame: TypeAlias = nw.LazyFrame[Any]

MAX_FETCHED = 50_000_000  # rows or cells that one machine is asked to hold
FEW = 1 << 20  # so few that they are fetched without being counted first


def names_of(native: Given) -> Sequence[str]:
    """Every column's name. A schema would drop one that is repeated."""
    columns = native.collect_schema().names() if library(native) == "polars" else native.columns
    return list(columns)


def by_position(native: Given, places: Mapping[str, int]) -> Frame:
    """Columns under new names. Their own may repeat, differ only in case, or read as patterns.

    Text loses its collation, under which an engine would group 'a' with 'A'.
    """
    match library(native):
        case "duckdb":
            cells = [
                f"#{i} COLLATE C" if str(kind).startswith("VARCHAR") else f"#{i}"
                for i, kind in enumerate(native.types, 1)
            ]
            native = native.project(", ".join(f"{cells[i]} AS {x}" for x, i in places.items()))
        case "pyspark":
            native = native.toDF(*(f"c{i}" for i in range(len(native.columns))))
            cells = [
                f"collate({name}, 'UTF8_BINARY')" if "collate" in kind.lower() else name
                for name, kind in native.dtypes
            ]
            native = native.selectExpr(*(f"{cells[i]} AS {x}" for x, i in places.items()))
        case "dask":
            columns = {x: native[native.columns[i]] for x, i in places.items()}
            native = native.assign(**columns)[list(places)]
        case _:
            frame: Frame = nw.from_native(native)
            names = frame.collect_schema().names()
            frame = frame.rename({name: f"c{i}" for i, name in enumerate(names)})
            return frame.select(**{x: f"c{i}" for x, i in places.items()})
    selected: Frame = nw.from_native(native)
    return selected


def share_engine(frames: Sequence[Frame]) -> bool:
    first, *others = frames
    if any(frame.implementation is not first.implementation for frame in others):
        return False
    if first.implementation.is_duckdb():
        return all(share_connection(first.to_native(), frame.to_native()) for frame in others)
    return True


def with_gaps_allowed(frame: Frame) -> Frame:
    """Dask would turn integers into floats to hold a join's gaps, and so round 64-bit labels."""
    native = frame.to_native()
    if library(native) != "dask":
        return frame
    nullable = {"i": "Int64", "u": "UInt64", "b": "boolean"}
    kinds = {name: nullable[x.kind] for name, x in native.dtypes.items() if x.kind in nullable}
    converted: Frame = nw.from_native(native.astype(kinds))
    return converted


def nan_as_null(name: str) -> nw.Expr:
    return nw.when(~nw.col(name).is_nan()).then(nw.col(name)).alias(name)


def counted_by(frame: Frame, keys: Sequence[str]) -> Frame:
    """Each distinct row, with its count as `n`."""
    if frame.implementation.is_polars():  # its own count wraps round at 2^32
        return frame.with_columns(n=nw.lit(1, nw.Int64)).group_by(keys).agg(nw.col("n").sum())
    return frame.group_by(keys).agg(n=nw.len())


def kept(frame: Frame, space: Workspace) -> Frame:
    """Run a query once, and keep its rows inside its engine for the queries that follow."""
    native = frame.to_native()
    match library(native):
        case "duckdb":
            native = space.hold(native)
        case "polars":
            native = native.collect(engine="streaming").lazy()
        case "dask":
            native = native.persist()
        case "pyspark":
            native = native.localCheckpoint()
    held: Frame = nw.from_native(native)
    return held


def collect(frame: Frame) -> list[Cells]:
    if frame.implementation.is_duckdb():  # narwhals would need pyarrow
        return fetch_columns(frame.to_native())
    options = {"engine": "streaming"} if frame.implementation.is_polars() else {}
    return [column.to_native() for column in frame.collect(**options).iter_columns()]  # type: ignore[arg-type]


def totals(frame: Frame, *terms: nw.Expr) -> list[int]:
    """The sum of each term over the rows."""
    named = {f"term{i}": term.cast(nw.Int64) for i, term in enumerate(terms)}
    sums = frame.with_columns(**named).select(nw.col(name).sum() for name in named)
    return [int(np.nan_to_num(as_values(column)[0] or 0)) for column in collect(sums)]


def length(frame: Frame) -> int:
    return totals(frame, nw.lit(1))[0]


def first(frame: Frame, most: int) -> list[Any]:
    """The first values of a frame's first column."""
    return as_values(collect(frame.head(most))[0])


def fetch_if_few(frame: Frame, most: int) -> list[Cells] | None:
    columns = collect(frame.head(most + 1))
    return columns if len(columns[0]) <= most else None


def fetch(frame: Frame, what: str, advice: str = "") -> list[Cells]:
    """Collect a frame, once it is known to fit."""
    if (columns := fetch_if_few(frame, min(FEW, MAX_FETCHED))) is not None:
        return columns
    if (n := length(frame)) > MAX_FETCHED:
        raise InputError(
            f"There are {n:,} {what}, which is above the limit of {MAX_FETCHED:,} for one "
            "machine's memory.",
            advice,
        )
    return collect(frame)
