"""Any container of labels to integer codes, each by the quickest exact route that it offers."""

import struct
from collections.abc import Callable, Iterable, Sequence, Set
from contextlib import suppress
from typing import Any

import numpy as np

from clusterscore.errors import InputError, option
from clusterscore.table.labels import (
    Array,
    Coded,
    Ints,
    hashes,
    not_flat,
    not_whole,
    objects,
    ranks,
)
from clusterscore.table.tally import run_starts
from clusterscore.table.threads import BLOCK, blocks, in_threads

GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # multiplying by it spreads nearby numbers apart


def library(value: object) -> str:
    """Where a value's type comes from, found without importing anything."""
    known = ("pandas", "polars", "pyarrow", "narwhals", "dask", "pyspark", "duckdb")
    roots = (kind.__module__.partition(".")[0].lstrip("_") for kind in type(value).__mro__)
    return next((root for root in roots if root in known), "")


def as_values(column: Any) -> list[Any]:
    """Any library's column as Python values."""
    method = next((m for m in ("to_pylist", "to_list", "tolist") if hasattr(column, m)), None)
    return list(getattr(column, method)() if method else column)


def code(values: Any) -> Coded:
    if isinstance(values, np.ndarray):
        return _from_array(values)
    if isinstance(values, Coded):
        return values
    if isinstance(values, list | tuple):
        return _from_list(values)
    source = library(values)
    if source in ("dask", "pyspark", "duckdb") or hasattr(values, "collect"):
        raise InputError(f"Pass a lazy frame as {option('data')}, and name its two columns.")
    if hasattr(values, "columns"):
        if len(values.columns) != 1:
            raise not_flat(list(values.columns))
        return code(values.column(0) if source == "pyarrow" else values[values.columns[0]])
    if source in _BY_LIBRARY:
        return _BY_LIBRARY[source](values)
    if hasattr(values, "__array__"):
        try:
            return _from_array(np.asarray(values))
        except (TypeError, RuntimeError) as error:  # a tensor on a GPU, or with a gradient
            raise InputError(f"The labels cannot be read as an array: {error}") from None
    if isinstance(values, str | bytes | Set) or not isinstance(values, Iterable):
        raise InputError(
            f"Labels must be a sequence or a dict, not a {type(values).__name__}.",
            f"If this names a column, also pass its frame or file as {option('data')}.",
        )
    return _from_list(list(values))


def _from_list(values: list[Any] | tuple[Any, ...]) -> Coded:
    first = next((x for x in values if not (isinstance(x, float) and x != x)), None)  # past NaNs
    with suppress(struct.error, TypeError, OverflowError):  # struct refuses what it cannot hold
        if isinstance(first, int | np.integer) and not isinstance(first, bool):
            return _from_integers(packed(values, "q"))
        if type(first) is float:  # NumPy's own may stand beside masked ones
            floats = packed(values, "d")
            if max(-np.fmin.reduce(floats), np.fmax.reduce(floats)) < 2**53:  # or an int may round
                return _from_floats(floats)
    try:
        return code_objects(values)
    except TypeError:
        if any(value is np.ma.masked for value in values):
            return _from_list([None if value is np.ma.masked else value for value in values])
        if all(isinstance(value, list | np.ndarray) and len(value) == 1 for value in values):
            return _from_list([value[0] for value in values])
        raise not_flat(next((v for v in values if v.__hash__ is None), first)) from None


def code_objects(values: Sequence[Any]) -> Coded:
    """Code values by equality. A dict of very many would not stay in cache, so those are sorted."""
    if len(values) > BLOCK and len(set(sample := values[::64])) > len(sample) * 0.8:
        cells = objects(values)
        codes, example = _by_hash(hashes(values))
        others = np.flatnonzero(example[codes] != np.arange(len(codes)))
        with suppress(TypeError):  # pandas' NA has no truth value
            if (cells[example[codes[others]]] == cells[others]).all():
                return Coded(codes, cells[example])
    return Coded.of(values)


def packed(values: Sequence[Any], kind: str) -> Array:
    return np.frombuffer(struct.Struct(f"{len(values)}{kind}").pack(*values), kind)


def _from_array(values: Array) -> Coded:
    if values.ndim == 2 and 1 in values.shape:
        values = np.ravel(values)
    if values.ndim != 1 or values.dtype.names:
        raise not_flat(values.tolist() if values.ndim == 0 else values[:1].tolist())
    if type(values) is not np.ndarray and np.ma.isMaskedArray(values):
        missing = np.ma.getmaskarray(values)
        return with_gaps(_from_array(np.ma.getdata(values)[~missing]), missing)
    if not values.dtype.isnative:
        values = values.astype(values.dtype.newbyteorder("="))
    match values.dtype.kind:
        case "i" | "u":
            return _from_integers(values)
        case "b":
            return Coded(values, objects([False, True]))
        case "f":
            return _from_floats(values)
        case "U" | "S" if len(values) > 1000:
            return _from_fixed_text(values)
        case "M" | "m":
            distinct, codes = _factorise(values.view(np.int64))
            return Coded(codes, objects(distinct.view(values.dtype)))
    return _from_list(values.tolist())


def with_gaps(present: Coded, missing: Array) -> Coded:
    """Spread a column over the rows that are not missing."""
    if not missing.any():
        return present
    codes = np.full(len(missing), -1)
    codes[~missing] = present.index
    return Coded.nullable(codes, present.labels.tolist())


def _from_integers(values: Array) -> Coded:
    low, high = _extremes(values) if len(values) else (0, 0)
    if high - low < 2 * len(values) + 1024 and high < 2**63 - 1:
        return Coded(values, np.arange(low, high + 1), low)
    distinct, codes = _factorise(values)
    return Coded(codes, distinct.astype(np.int64 if high < 2**63 else object))


def _extremes(values: Array) -> tuple[int, int]:
    if len(values) <= BLOCK:
        return int(values.min()), int(values.max())
    found = in_threads(lambda rows: [_extremes(values[b]) for b in blocks(rows)], len(values))
    lows, highs = zip(*(pair for share in found for pair in share), strict=True)
    return min(lows), max(highs)


def _from_floats(values: Array) -> Coded:
    with np.errstate(invalid="ignore"):
        whole = values.astype(np.int32)
    if (whole == values).all() and values.dtype != np.float16:
        return _from_integers(whole)
    if (missing := np.isnan(values)).any():
        return with_gaps(_from_floats(values[~missing]), missing)
    if (odd := (values != np.floor(values)) | np.isinf(values)).any():
        raise not_whole(values[odd][:4].tolist())
    if int(np.abs(values).max(initial=0)) < 2**63:
        return _from_integers(values.astype(np.int64))
    return Coded.of(values.tolist())


def _factorise(values: Array) -> tuple[Array, Ints]:
    """Distinct integers in order, and each value's place: a sort and a hash, with no argsort."""
    ordered = np.sort(values)
    distinct = ordered[run_starts(ordered)]
    bits = len(distinct).bit_length() + (5 if len(distinct) < 10_000 else 2)

    def slot(keys: Array) -> Ints:
        hashed = np.multiply(keys, GOLDEN, dtype=np.uint64, casting="unsafe")
        return np.right_shift(hashed, 64 - bits, out=hashed).view(np.int64)

    place = np.zeros(1 << bits, np.int32 if bits < 32 else np.int64)
    place[slot(distinct)] = np.arange(len(distinct))
    codes = np.empty(len(values), np.int64)

    def look_up(rows: range) -> None:
        for block in blocks(rows):
            keys = values[block]
            found = codes[block]
            found[:] = place.take(slot(keys))
            lost = np.flatnonzero(distinct.take(found) != keys)  # their slot went to another
            lost = lost[np.argsort(keys[lost])]
            found[lost] = np.searchsorted(distinct, keys[lost])

    in_threads(look_up, len(values))
    return distinct, codes


def _by_hash(digests: Array) -> tuple[Ints, Ints]:
    """Each row's code, and the first row of each code. The caller must check that no hashes
    collided.
    """
    distinct, codes = _factorise(digests)
    example = np.empty(len(distinct), np.int64)
    example[codes[::-1]] = np.arange(len(codes))[::-1]
    order = np.argsort(example)  # labels in row order read faster
    return ranks(order).take(codes), example.take(order)


def _from_fixed_text(values: Array) -> Coded:
    """Hash each string as a row of integers."""
    unit = next(size for size in (8, 4, 2, 1) if values.itemsize % size == 0)
    words = np.ascontiguousarray(values).view(f"u{unit}").reshape(len(values), -1)
    factors = np.full(words.shape[1], GOLDEN).cumprod()
    digests = np.empty(len(values), np.uint64)

    def digest(rows: range) -> None:
        for block in blocks(rows):
            digests[block] = np.einsum("ij,j->i", words[block], factors)

    in_threads(digest, len(values))
    codes, example = _by_hash(digests)
    known = words[example]

    def agree(rows: range) -> bool:
        return all((known.take(codes[block], 0) == words[block]).all() for block in blocks(rows))

    if all(in_threads(agree, len(values))):
        return Coded(codes, values[example].astype(object))
    return Coded.of(values.tolist())


def _from_pandas(values: Any) -> Coded:
    if isinstance(values.dtype, np.dtype) or getattr(values.dtype, "storage", "") == "python":
        return _from_array(np.asarray(values))  # pandas' own hashing cuts text at a NUL
    values = getattr(values, "array", values)
    is_categorical = hasattr(values, "codes")
    codes, labels = (values.codes, values.categories) if is_categorical else values.factorize()
    return Coded.nullable(codes, labels.to_numpy(object))


def _from_polars(values: Any) -> Coded:
    import polars as pl

    values = values.alias("labels")  # Polars reads some names as patterns
    if values.dtype.is_nested() or str(values.dtype) in ("Object", "Int128", "UInt128", "Null"):
        return _from_list(values.to_list())
    if values.dtype in (pl.String, pl.Categorical, pl.Enum):
        coded = values
        if values.dtype == pl.String:  # categories of its own, not Polars' global ones
            own = [pl.Categories.random()] if hasattr(pl, "Categories") else []
            coded = values.cast(pl.Categorical(*own))
        labels = coded.unique().drop_nulls()
        place = np.full(int(labels.to_physical().max() or 0) + 2, -1)
        place[labels.to_physical().to_numpy()] = np.arange(len(labels))
        codes = coded.to_physical().cast(pl.Int64).fill_null(-1).to_numpy()
        return Coded.nullable(place[codes], labels.to_list())
    return with_gaps(_from_array(values.drop_nulls().to_numpy()), values.is_null().to_numpy())


def _from_arrow(values: Any) -> Coded:
    import pyarrow as pa

    if pa.types.is_nested(values.type) or pa.types.is_null(values.type):
        return _from_list(values.to_pylist())
    is_number = pa.types.is_integer(values.type) or pa.types.is_floating(values.type)
    if is_number and not values.null_count:
        return _from_array(values.to_numpy())
    coded = values.dictionary_encode()
    if isinstance(coded, pa.ChunkedArray):
        coded = coded.unify_dictionaries().combine_chunks()
    codes = coded.indices.cast(pa.int64()).fill_null(-1).to_numpy()
    return Coded.nullable(codes, coded.dictionary.to_pylist())


_BY_LIBRARY: dict[str, Callable[[Any], Coded]] = {
    "pandas": _from_pandas,
    "polars": _from_polars,
    "pyarrow": _from_arrow,
    "narwhals": lambda series: code(series.to_native()),
}
